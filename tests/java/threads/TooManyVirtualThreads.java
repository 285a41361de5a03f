// java: 21+
// flags: -Xmx16m --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

/** Stacks and threads fill the heap, and the program goes on. */
public class TooManyVirtualThreads {
    static final ContinuationScope SCOPE = new ContinuationScope("scope");

    static byte[] ballast;
    static volatile boolean areAllStarted, wasRefused;

    static int below(int depth, Runnable body) {
        if (depth > 0) return below(depth - 1, body) + 1;
        body.run();
        return 0;
    }

    static void noRoomForFrames() {
        int[] refusals = {0};
        List<Continuation> kept = new ArrayList<>(1000);
        Runnable pause = () -> {
            try {
                Continuation.yield(SCOPE);
            } catch (OutOfMemoryError e) {
                refusals[0]++;
            }
        };
        for (int i = 0; i < 400; i++) kept.add(new Continuation(SCOPE, () -> below(8000, pause)));
        int started = 0;
        while (refusals[0] == 0) kept.get(started++).run();
        int resumed = 0;
        for (int i = 0; i < started; i++) {
            if (kept.get(i).isDone()) continue;
            kept.get(i).run();
            resumed++;
        }
        System.out.println("refused " + (started - resumed));
    }

    /** A thread that kept its carrier for lack of room would stop those ahead of it at the latch. */
    static void noRoomForThreads() throws InterruptedException {
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {});
        CountDownLatch go = new CountDownLatch(1);
        Runnable waiter = () -> {
            try {
                go.await();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        };
        Thread first = Thread.startVirtualThread(waiter);
        Crew.await(first, Thread.State.WAITING);
        ballast = new byte[3 << 20];
        try {
            for (;;) Thread.startVirtualThread(() -> below(200, waiter));
        } catch (OutOfMemoryError e) {
            ballast = null;
        }
        go.countDown();
        first.join();
        Thread.startVirtualThread(() -> System.out.println("went on")).join();
    }

    /** Only their frames fill the heap, so it is they who must get the error. */
    static void noRoomToPark() throws InterruptedException {
        Runnable waiter = () -> {
            while (!areAllStarted) Thread.onSpinWait();
            try {
                while (!wasRefused) LockSupport.park();
            } catch (OutOfMemoryError e) {
                wasRefused = true;
            }
        };
        ballast = new byte[3 << 20];
        Thread[] threads = new Thread[800];
        for (int i = 0; i < threads.length; i++) threads[i] = Thread.startVirtualThread(() -> below(wasRefused ? 0 : 8000, waiter));
        LockSupport.parkNanos(1);
        areAllStarted = true;
        while (!wasRefused) LockSupport.parkNanos(1_000_000);
        ballast = null;
        for (Thread thread : threads) LockSupport.unpark(thread);
        for (Thread thread : threads) thread.join();
        System.out.println("refused to park");
    }

    public static void main(String[] args) throws Exception {
        noRoomForFrames();
        noRoomToPark();
        noRoomForThreads();
    }
}
