// flags: -XX:+ExplicitGCInvokesConcurrent -Xmx128m -XX:MaxGCPauseMillis=1
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;

/**
 * Cycles unload classes over several pauses. Meanwhile the program goes on through the call site that
 * has seen them, and adds to the hierarchy that holds them. Interned strings stay themselves.
 */
public class DyingClasses {
    static final int ROUNDS = 4, CLASSES = 300;
    static volatile boolean isDone;

    abstract static class Shape {
        abstract int corners();
    }

    static class Square extends Shape {
        int corners() {
            return 4;
        }
    }

    static int count(Shape shape) {
        int corners = 0;
        for (int i = 0; i < 50; i++) corners += shape.corners();
        return corners;
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes;
        try (InputStream in = DyingClasses.class.getResourceAsStream("DyingClasses$Square.class")) {
            bytes = in.readAllBytes();
        }
        Thread collector = new Thread(() -> {
            while (!isDone) System.gc();
        });
        collector.start();
        long corners = 0;
        String[] names = new String[CLASSES];
        int lost = 0;
        for (int round = 0; round < ROUNDS; round++) {
            for (int i = 0; i < CLASSES; i++) {
                Class<?> square = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
                corners += count((Shape) square.getDeclaredConstructor().newInstance());
                String name = new StringBuilder("square ").append(i).toString().intern();
                if (round != 0 && names[i] != name) lost++;
                names[i] = name;
            }
        }
        isDone = true;
        collector.join();
        System.gc();
        System.gc();
        long unloaded = ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount();
        System.out.println(corners + " corners, " + lost + " names lost, " + (unloaded >= (ROUNDS - 1) * CLASSES));
    }
}
