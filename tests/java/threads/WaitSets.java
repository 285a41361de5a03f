import java.util.ArrayDeque;
import java.util.concurrent.atomic.AtomicLong;

/** The rules of wait, notify and interrupt (JLS 17.2). */
public class WaitSets {
    static final Object LOCK = new Object();

    static Thread waiter(String name) throws InterruptedException {
        return Crew.await(Crew.start(() -> {
            synchronized (LOCK) {
                String outcome = "notified";
                synchronized (LOCK) {
                    try {
                        LOCK.wait();
                    } catch (InterruptedException e) {
                        outcome = "interrupted";
                    }
                }
                System.out.println(name + " " + outcome + ", holds " + Thread.holdsLock(LOCK)
                        + ", flag " + Thread.interrupted());
            }
        }), Thread.State.WAITING);
    }

    static void passThroughOneSlot() throws InterruptedException {
        ArrayDeque<Integer> slot = new ArrayDeque<>();
        AtomicLong sum = new AtomicLong();
        Crew.together(4, number -> {
            boolean gives = number < 2;
            for (int i = 0; i < 300; i++) {
                synchronized (slot) {
                    while (slot.isEmpty() != gives) slot.wait(number % 2);
                    if (gives) slot.add(i);
                    else sum.addAndGet(slot.remove());
                    if (i == 100) System.gc();
                    slot.notifyAll();
                }
            }
        });
        System.out.println(sum);
    }

    public static void main(String[] args) throws Exception {
        Thread first = waiter("first");
        Thread second = waiter("second");
        synchronized (LOCK) {
            first.interrupt();
            Crew.await(first, Thread.State.BLOCKED);
        }
        first.join();
        synchronized (LOCK) {
            LOCK.notify();
            System.out.println(second.getState());
            second.interrupt();
            System.gc();
        }
        second.join();

        Thread blocked;
        synchronized (LOCK) {
            blocked = Crew.await(Crew.start(() -> {
                synchronized (LOCK) {
                    System.out.println("entered, flag " + Thread.interrupted());
                }
            }), Thread.State.BLOCKED);
            blocked.interrupt();
            Thread.currentThread().interrupt();
            try {
                LOCK.wait(Long.MAX_VALUE);
            } catch (InterruptedException e) {
                Thread.interrupted();
            }
        }
        blocked.join();

        synchronized (LOCK) {
            long start = System.nanoTime();
            LOCK.wait(20);
            System.out.println("waited long enough: " + (System.nanoTime() - start >= 20_000_000));
        }
        for (Crew.Job misuse : new Crew.Job[] {LOCK::wait, LOCK::notify, () -> LOCK.wait(-1)}) {
            try {
                misuse.run();
            } catch (RuntimeException e) {
                System.out.println(e);
            }
        }
        passThroughOneSlot();
    }
}
