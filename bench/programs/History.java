// drawn: page-history -Xmn2m -- 31
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

/**
 * Fills in half a minute what the inspector keeps of an hour: all slices of time, the list of
 * collections, and a profile, that of lock waits, up to its limits. It ends with its input.
 */
public class History {
    static final int LOCKS = 4, THREADS = 32, DEPTH = 40;
    static volatile Object sink;

    static void north(Object lock, int depth) {
        wander(lock, depth);
    }

    static void south(Object lock, int depth) {
        wander(lock, depth);
    }

    static void east(Object lock, int depth) {
        wander(lock, depth);
    }

    static void west(Object lock, int depth) {
        wander(lock, depth);
    }

    static void wander(Object lock, int depth) {
        switch (depth == 0 ? -1 : ThreadLocalRandom.current().nextInt(4)) {
            case 0 -> north(lock, depth - 1);
            case 1 -> south(lock, depth - 1);
            case 2 -> east(lock, depth - 1);
            case 3 -> west(lock, depth - 1);
            default -> {
                synchronized (lock) {
                    LockSupport.parkNanos(200_000);
                }
                sink = new byte[4096];
                LockSupport.parkNanos(200_000);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        long end = System.nanoTime() + Long.parseLong(args[0]) * 1_000_000_000;
        Object[] locks = new Object[LOCKS];
        java.util.Arrays.setAll(locks, i -> new Object());
        Thread[] threads = new Thread[THREADS];
        for (int i = 0; i < THREADS; i++) {
            Object lock = locks[i % LOCKS];
            threads[i] = new Thread(() -> {
                while (System.nanoTime() < end) wander(lock, DEPTH / 2);
            });
            threads[i].start();
        }
        for (Thread thread : threads) thread.join();
        System.out.println("ready");
        System.in.readAllBytes();
    }
}
