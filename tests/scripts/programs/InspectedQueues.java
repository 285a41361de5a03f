import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.ReentrantLock;

/** From Java 21: virtual threads that wait for a lock and for a monitor, and also sleep. */
public class InspectedQueues {
    static final ReentrantLock lock = new ReentrantLock(true), busy = new ReentrantLock(true);
    static long waitedNanos;

    static void rest() {
        try {
            Thread.sleep(2);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static void atLock() {
        long start = System.nanoTime();
        lock.lock();
        waitedNanos += System.nanoTime() - start;
        rest();
        lock.unlock();
    }

    static synchronized void atMonitor() {
        rest();
    }

    static void inBurst() {
        busy.lock();
        Thread.yield();
        busy.unlock();
    }

    static void visit(int turns, Runnable... places) throws Exception {
        ExecutorService threads =
                (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        for (int i = 0; i < 8; i++) {
            Runnable place = places[i % places.length];
            threads.execute(() -> {
                for (int turn = 0; turn < turns; turn++) place.run();
            });
        }
        ((AutoCloseable) threads).close();
    }

    public static void main(String[] args) throws Exception {
        visit(10_000, InspectedQueues::inBurst);
        visit(60, InspectedQueues::atLock, InspectedQueues::atMonitor);
        System.out.println("waited " + waitedNanos / 1000);
    }
}
