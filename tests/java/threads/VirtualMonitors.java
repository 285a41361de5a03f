// java: 25+
// flags: -Djdk.virtualThreadScheduler.parallelism=1 -Djdk.virtualThreadScheduler.maxPoolSize=1 --add-opens=java.base/java.lang=ALL-UNNAMED
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;

/** With one carrier, a virtual thread that kept it at a monitor would stop all the others. */
public class VirtualMonitors {
    static Thread start(Crew.Job job) {
        return Thread.startVirtualThread(() -> {
            try {
                job.run();
            } catch (Exception e) {
                e.printStackTrace();
                System.exit(1);
            }
        });
    }

    static void joinAll(List<Thread> threads) throws InterruptedException {
        for (Thread thread : threads) thread.join();
    }

    static class Counter {
        long count;

        synchronized void add(boolean yields) {
            long seen = count;
            if (yields) Thread.yield();
            count = seen + 1;
        }

        /** Its values are in registers where it blocks. */
        double addAmongValues(int turn, String text, double real) {
            long wide = turn * 3L << 33;
            int[] fresh = {turn};
            double more = real * 1.5;
            synchronized (this) {
                add(turn % 4 == 0);
            }
            return more + text.length() + (wide >> 33) - 3 * fresh[0];
        }
    }

    static void exclusion() throws InterruptedException {
        var counter = new Counter();
        Crew.Job job = () -> {
            for (int turn = 0; turn < 1000; turn++) {
                if (counter.addAmongValues(turn, "abc", 2) != 6) throw new IllegalStateException();
                counter.add(turn % 16 == 0);
            }
        };
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 8; i++) threads.add(i < 6 ? start(job) : Crew.start(job));
        joinAll(threads);
        System.out.println("count " + counter.count);
    }

    static void lockBelow(int depth, Object[] locks, Runnable body) {
        synchronized (locks[depth % locks.length]) {
            if (depth > 0) lockBelow(depth - 1, locks, body);
            else body.run();
        }
    }

    static void heldWhileParked() throws InterruptedException {
        Object[] locks = {new Object(), new Object(), new Object()};
        Thread owner = start(() -> {
            try {
                lockBelow(700, locks, () -> {
                    LockSupport.park();
                    System.out.println("owner holds " + Thread.holdsLock(locks[1]));
                    throw new IllegalStateException();
                });
            } catch (IllegalStateException e) {
                System.out.println("after a throw " + Thread.holdsLock(locks[1]));
            }
        });
        Crew.await(owner, Thread.State.WAITING);
        Thread rival = start(() -> {
            System.out.println("rival holds " + Thread.holdsLock(locks[1]));
            lockBelow(2, locks, () -> {});
        });
        Crew.await(rival, Thread.State.BLOCKED);
        System.out.println("blocked in " + rival.getStackTrace()[0].getMethodName());
        System.gc();
        LockSupport.unpark(owner);
        joinAll(List.of(owner, rival));
    }

    static Thread startWaiter(Object monitor, long millis) {
        return start(() -> {
            synchronized (monitor) {
                synchronized (monitor) {
                    try {
                        monitor.wait(millis);
                        System.out.print("returned");
                    } catch (InterruptedException e) {
                        System.out.print("threw from " + e.getStackTrace()[0].getMethodName());
                    }
                }
                System.out.println(", holds " + Thread.holdsLock(monitor) + ", flag " + Thread.interrupted());
            }
        });
    }

    static void waits() throws InterruptedException {
        Object monitor = new Object();
        startWaiter(monitor, 5).join();

        Thread waiter = Crew.await(startWaiter(monitor, 0), Thread.State.WAITING);
        System.out.println("waits in " + waiter.getStackTrace()[0].getMethodName());
        synchronized (monitor) {
            waiter.interrupt();
            Crew.await(waiter, Thread.State.BLOCKED);
        }
        waiter.join();

        waiter = Crew.await(startWaiter(monitor, 1_000_000), Thread.State.TIMED_WAITING);
        synchronized (monitor) {
            monitor.notify();
            System.out.println("notified " + waiter.getState());
            waiter.interrupt();
        }
        waiter.join();

        start(() -> {
            try {
                monitor.wait();
            } catch (IllegalMonitorStateException e) {
                System.out.println(e.getMessage());
            }
        }).join();
    }

    static int turn;

    static void mixedWaiters() throws InterruptedException {
        Object table = new Object();
        List<Thread> threads = new ArrayList<>();
        for (int seat = 0; seat < 12; seat++) {
            int own = seat;
            Crew.Job job = () -> {
                for (int round = 0; round < 20; round++) {
                    synchronized (table) {
                        while (turn % 12 != own) table.wait(own % 2);
                        turn++;
                        table.notifyAll();
                    }
                }
            };
            threads.add(seat % 3 == 0 ? Crew.start(job) : start(job));
        }
        joinAll(threads);
        System.out.println("turns " + turn);
    }

    static void manyMonitors() throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        List<Object> monitors = new ArrayList<>();
        for (int i = 0; i < 2000; i++) {
            Object monitor = new Object();
            monitors.add(monitor);
            threads.add(start(() -> {
                synchronized (monitor) { monitor.wait(); }
            }));
        }
        for (Thread thread : threads) Crew.await(thread, Thread.State.WAITING);
        for (Object monitor : monitors) synchronized (monitor) { monitor.notify(); }
        joinAll(threads);
        System.out.println("all woken");
    }

    static final Object SHARED = new Object();

    static class Initializer {
        static {
            synchronized (SHARED) {
                System.out.println("entered while pinned");
            }
        }
    }

    /** The older waiter cannot get a carrier until the pinned one is through. */
    static void pinnedBehindUnmounted() throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        synchronized (SHARED) {
            threads.add(Crew.await(start(() -> lockBelow(0, new Object[] {SHARED}, () -> {})), Thread.State.BLOCKED));
            threads.add(Crew.await(start(() -> new Initializer()), Thread.State.BLOCKED));
        }
        joinAll(threads);
    }

    static void carriersOwnLock() throws Exception {
        var constructor = Thread.ofVirtual().getClass().getDeclaredConstructor(Executor.class);
        constructor.setAccessible(true);
        Thread.Builder onCaller = constructor.newInstance((Executor) Runnable::run);
        Thread thread;
        synchronized (SHARED) {
            thread = onCaller.start(() -> {
                System.out.println("holds its carrier's " + Thread.holdsLock(SHARED));
                synchronized (SHARED) { System.out.println("entered after it"); }
            });
            System.out.println(thread.getState() + ", carrier holds " + Thread.holdsLock(SHARED));
        }
        thread.join();
    }

    public static void main(String[] args) throws Exception {
        exclusion();
        heldWhileParked();
        waits();
        mixedWaiters();
        manyMonitors();
        pinnedBehindUnmounted();
        carriersOwnLock();
    }
}
