// java: 21+
// flags: --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED -XX:ReservedCodeCacheSize=2500k -XX:BaselineThreshold=1
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.util.function.IntUnaryOperator;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

/** Frames in the heap keep their code and their classes, and see broken assumptions. */
public class FrozenCode {
    public static final ContinuationScope SCOPE = new ContinuationScope("scope");

    static class Shape {
        int sides() { return 3; }
    }

    static class Square extends Shape {
        @Override int sides() { return 4; }

        static Shape make() { return new Square(); }
    }

    static Shape shape = new Shape();

    static int count(int depth) {
        int[] before = {shape.sides()};
        if (depth > 0) return count(depth - 1) + before[0] * shape.sides();
        Continuation.yield(SCOPE);
        return 0;
    }

    static void deoptimization() {
        int[] total = {0};
        var continuation = new Continuation(SCOPE, () -> {
            for (;;) total[0] = count(40);
        });
        for (int i = 0; i < 1000; i++) continuation.run();
        System.out.println("before " + total[0]);
        shape = Square.make();
        System.gc();
        continuation.run();
        System.out.println("across " + total[0]);
    }

    public static Runnable guest;
    public static int stays;

    /** Once it is optimized, nothing in its frame refers to its class. */
    public static class Guest implements Runnable {
        static final int[] OWN = {0};

        @Override public void run() {
            Continuation.yield(SCOPE);
            stays = ++OWN[0];
        }
    }

    static WeakReference<Class<?>> invite() throws Exception {
        try (InputStream in = FrozenCode.class.getResourceAsStream("FrozenCode$Guest.class")) {
            Class<?> type = MethodHandles.lookup().defineHiddenClass(in.readAllBytes(), true).lookupClass();
            guest = (Runnable) type.getConstructor().newInstance();
            return new WeakReference<>(type);
        }
    }

    static void unloading() throws Exception {
        WeakReference<Class<?>> type = invite();
        var continuation = new Continuation(SCOPE, () -> {
            for (;;) {
                if (guest != null) guest.run();
                else Continuation.yield(SCOPE);
            }
        });
        for (int i = 0; i < 20_000; i++) continuation.run();
        guest = null;
        System.gc();
        System.out.println("kept " + !type.refersTo(null));
        continuation.run();
        System.out.println("stays " + stays);

        var dropped = new WeakReference<>(continuation);
        continuation = null;
        System.gc();
        // A compilation that is under way holds its classes.
        for (int i = 0; i < 500 && !type.refersTo(null); i++) {
            Thread.sleep(10);
            System.gc();
        }
        System.out.println("dropped " + dropped.refersTo(null) + " with its classes " + type.refersTo(null));
    }

    static void flushing() throws Exception {
        int[] total = {0};
        var continuation = new Continuation(SCOPE, () -> {
            for (;;) total[0] = count(5);
        });
        for (int i = 0; i < 300; i++) continuation.run();
        Forge forge = new Forge();
        for (int i = 0; i < 60; i++) {
            IntUnaryOperator bulky = FullCodeCache.bulky(forge, i);
            for (int call = 1; call <= 3; call++) bulky.applyAsInt(call);
        }
        continuation.run();
        System.out.println("after a flush " + total[0]);
    }

    public static void main(String[] args) throws Exception {
        deoptimization();
        unloading();
        flushing();
    }
}
