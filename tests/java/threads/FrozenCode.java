// java: 21+
// flags: --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED -XX:ReservedCodeCacheSize=3m
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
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

    public static class Guest {
        public static void stay() {
            int sum = 0;
            for (int i = 0; i < 3000; i++) sum += i;
            if (Continuation.getCurrentContinuation(SCOPE) == null) return;
            Continuation.yield(SCOPE);
            System.out.println("guest " + sum);
        }
    }

    static WeakReference<Class<?>> guest;

    /** Only the frame of `stay` refers to the class. */
    static void visit(byte[] bytes) {
        try {
            var lookup = MethodHandles.lookup().defineHiddenClass(bytes, true);
            guest = new WeakReference<>(lookup.lookupClass());
            lookup.lookupClass().getMethod("stay").invoke(null);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static void unloading(byte[] bytes) {
        var continuation = new Continuation(SCOPE, () -> visit(bytes));
        continuation.run();
        WeakReference<Class<?>> frozen = guest;
        System.gc();
        System.out.println("kept " + !frozen.refersTo(null));
        continuation.run();

        continuation = new Continuation(SCOPE, () -> visit(bytes));
        continuation.run();
        var dropped = new WeakReference<>(continuation);
        continuation = null;
        System.gc();
        System.out.println("dropped " + dropped.refersTo(null));
    }

    public static class Filler implements Runnable {
        static long state;

        static void mix() {
            long x = state;
            for (int i = 0; i < 80; i++) {
                x += String.valueOf(x).length() + Long.toHexString(x).length() + Long.signum(x);
                x += Math.floorMod(x, 7) + Math.floorDiv(x, 9) + Long.bitCount(x) + Long.hashCode(x);
            }
            state = x;
        }

        @Override public void run() { mix(); }
    }

    static void flushing(byte[] filler) throws ReflectiveOperationException {
        int[] total = {0};
        var continuation = new Continuation(SCOPE, () -> {
            for (;;) total[0] = count(5);
        });
        for (int i = 0; i < 300; i++) continuation.run();
        for (int i = 0; i < 2500; i++) {
            Class<?> type = MethodHandles.lookup().defineHiddenClass(filler, true).lookupClass();
            ((Runnable) type.getConstructor().newInstance()).run();
        }
        continuation.run();
        System.out.println("after a flush " + total[0]);
    }

    static byte[] bytesOf(String name) throws Exception {
        try (InputStream in = FrozenCode.class.getResourceAsStream("FrozenCode$" + name + ".class")) {
            return in.readAllBytes();
        }
    }

    public static void main(String[] args) throws Exception {
        deoptimization();
        unloading(bytesOf("Guest"));
        flushing(bytesOf("Filler"));
    }
}
