import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** Spends 70% of its work in `most` and 30% in `least`, by its own processor clock. */
public class InspectedSplit {
    static final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    static long seed = 1;

    static void spin(long millis) {
        long end = threads.getCurrentThreadCpuTime() + millis * 1_000_000;
        while (threads.getCurrentThreadCpuTime() < end) {
            for (int i = 0; i < 100_000; i++) seed = (seed ^ seed >>> 7) * 31;
        }
    }

    static void most() {
        spin(700);
    }

    static void least() {
        spin(300);
    }

    public static void main(String[] args) {
        most();
        least();
        // From Java 21 an exit looks for a logger, which would be a part of main's time.
        new Thread(() -> System.exit(3)).start();
    }
}
