import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.ReentrantLock;

/** From Java 21: virtual threads that wait for a lock and for a monitor, and also sleep. */
public class InspectedQueues {
    static final ReentrantLock lock = new ReentrantLock();

    static void rest() {
        try {
            Thread.sleep(2);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static void atLock() {
        lock.lock();
        rest();
        lock.unlock();
    }

    static synchronized void atMonitor() {
        rest();
    }

    public static void main(String[] args) throws Exception {
        ExecutorService threads =
                (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        for (int i = 0; i < 8; i++) {
            Runnable visit = i % 2 == 0 ? InspectedQueues::atLock : InspectedQueues::atMonitor;
            threads.execute(() -> {
                for (int turn = 0; turn < 40; turn++) visit.run();
            });
        }
        ((AutoCloseable) threads).close();
    }
}
