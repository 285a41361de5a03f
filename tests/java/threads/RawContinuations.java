// java: 21+
// flags: --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

/** The continuations under virtual threads, with no scheduler. */
public class RawContinuations {
    static final ContinuationScope OUTER = new ContinuationScope("outer");
    static final ContinuationScope INNER = new ContinuationScope("inner");

    record Link(int number, Link next) {}

    /** Each frame keeps a value of each kind across the yields. */
    static long descend(int depth, Link chain, long wide, int period) {
        Link own = new Link(depth, chain);
        double half = depth / 2.0;
        if (depth % period == 0) Continuation.yield(OUTER);
        long below = depth == 0 ? 0 : descend(depth - 1, own, wide + 1, period);
        if (depth % period == 1) Continuation.yield(OUTER);
        if (own.next() != chain || own.number() != half * 2) throw new AssertionError(depth);
        return below + wide;
    }

    /** So that no two runs find the stack at the same address. */
    static void runBelow(int frames, Continuation continuation) {
        if (frames > 0) runBelow(frames - 1, continuation);
        else continuation.run();
    }

    static int finish(Runnable body, int runsPerCollection) {
        var continuation = new Continuation(OUTER, body);
        int runs = 0;
        while (!continuation.isDone()) {
            runBelow(runs % 7, continuation);
            if (++runs % runsPerCollection == 0) System.gc();
        }
        return runs;
    }

    static void depths() {
        for (int period : new int[] {2, 17, 400, 5000}) {
            long[] sum = {0};
            int runs = finish(() -> sum[0] = descend(1500, null, 1L << 40, period), period < 20 ? 700 : 3);
            System.out.println("every " + period + ": " + sum[0] + " in " + runs + " runs");
        }
    }

    static int throwBelow(int depth) {
        if (depth == 0) {
            Continuation.yield(OUTER);
            throw new IllegalArgumentException();
        }
        return throwBelow(depth - 1) + 1;
    }

    static void exceptions() {
        finish(() -> {
            try {
                throwBelow(300);
            } catch (IllegalArgumentException e) {
                Continuation.yield(OUTER);
                System.out.println("caught above " + Arrays.stream(e.getStackTrace())
                        .filter(frame -> frame.getMethodName().equals("throwBelow")).count());
            }
        }, 100);
        var continuation = new Continuation(OUTER, () -> throwBelow(2));
        continuation.run();
        try {
            continuation.run();
        } catch (IllegalArgumentException e) {
            System.out.println(names(e.getStackTrace()) + " done " + continuation.isDone());
        }
    }

    static List<String> names(StackTraceElement[] frames) {
        return Arrays.stream(frames).map(frame -> frame.getMethodName().replaceAll("\\$.*", "")).toList();
    }

    static void nested() {
        List<String> steps = new ArrayList<>();
        var outer = new Continuation(OUTER, () -> {
            var inner = new Continuation(INNER, () -> {
                steps.add("a");
                Continuation.yield(INNER);
                steps.add("c" + descend(1, null, 0, 9));
            });
            inner.run();
            steps.add("b");
            inner.run();
            steps.add("d");
        });
        outer.run();
        System.out.println(names(outer.getStackTrace()));
        while (!outer.isDone()) {
            steps.add("out");
            System.gc();
            outer.run();
        }
        System.out.println(steps);
    }

    static void tryToYield() {
        System.out.print(Continuation.isPinned(OUTER) + " ");
        try {
            Continuation.yield(OUTER);
            System.out.println("yielded");
        } catch (IllegalStateException e) {
            System.out.println(e.getMessage());
        }
    }

    static class Initializer {
        static {
            tryToYield();
        }
    }

    static void pins() {
        finish(() -> {
            Continuation.pin();
            Continuation.pin();
            Continuation.unpin();
            tryToYield();
            Continuation.unpin();
            tryToYield();
            new Initializer();
            try {
                Continuation.unpin();
            } catch (IllegalStateException e) {
                System.out.println("unbalanced");
            }
        }, 100);
        synchronized (OUTER) {
            finish(RawContinuations::tryToYield, 100);
        }
    }

    static Thread runner;

    static boolean followsItsThread(boolean yields) {
        Thread before = Thread.currentThread();
        if (yields) Continuation.yield(OUTER);
        return before != null && Thread.currentThread() == runner;
    }

    static void migration() throws InterruptedException {
        int[] wrong = {0};
        var continuation = new Continuation(OUTER, () -> {
            for (int i = 0; i < 60_000; i++) {
                if (!followsItsThread(i % 10 == 0)) wrong[0]++;
            }
        });
        while (!continuation.isDone()) {
            runner = new Thread(() -> {
                for (int i = 0; i < 200 && !continuation.isDone(); i++) continuation.run();
            });
            runner.start();
            runner.join();
        }
        System.out.println("wrong threads " + wrong[0]);
    }

    public static void main(String[] args) throws Exception {
        depths();
        exceptions();
        nested();
        pins();
        migration();
    }
}
