// java: 21+
// flags: -Xmx16m --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

/** Stacks and threads fill the heap, and the program goes on. */
public class TooManyVirtualThreads {
    static final ContinuationScope SCOPE = new ContinuationScope("scope");

    static byte[] ballast;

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

    public static void main(String[] args) throws Exception {
        noRoomForFrames();
        noRoomForThreads();
    }
}
