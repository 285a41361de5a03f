// java: 21+
// flags: -Djdk.trackAllThreads=false -Djdk.virtualThreadScheduler.parallelism=2
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** What a virtual thread's stack shows, how deep it gets, and when it goes. */
public class VirtualStacks {
    static volatile boolean spins, mayGoOn;

    static List<String> names(Stream<StackTraceElement> frames) {
        return frames.map(frame -> frame.getMethodName().replaceAll("\\$.*", "")).toList();
    }

    static List<String> names(StackTraceElement[] frames) { return names(Arrays.stream(frames)); }

    static void below(int depth, Runnable body) {
        if (depth > 0) below(depth - 1, body);
        else body.run();
    }

    static void ownTraces() throws InterruptedException {
        Thread.startVirtualThread(() -> {
            below(1, () -> {
                Thread.yield();
                System.out.println("thrown " + names(new Throwable().getStackTrace()));
                System.out.println("walked " + StackWalker.getInstance().walk(
                        frames -> names(frames.map(StackWalker.StackFrame::toStackTraceElement))));
            });
            below(500, () -> {
                Thread.yield();
                System.out.println("deep " + StackWalker.getInstance().walk(Stream::count));
            });
        }).join();
    }

    static void spin() {
        spins = true;
        while (!mayGoOn) {}
    }

    static void othersTraces() throws InterruptedException {
        Thread thread = Thread.startVirtualThread(() -> below(200, () -> {
            LockSupport.park();
            spin();
        }));
        Crew.await(thread, Thread.State.WAITING);
        List<String> parked = names(thread.getStackTrace());
        System.out.println("parked in " + parked.get(0) + " below " + parked.stream().filter("below"::equals).count());
        LockSupport.unpark(thread);
        while (!spins) Thread.sleep(1);
        List<String> running = names(thread.getStackTrace());
        System.out.println("running in " + running.subList(0, 3) + " of " + running.size());
        Thread.getAllStackTraces().forEach((carrier, frames) -> {
            List<String> own = names(frames);
            if (own.contains("runContinuation")) System.out.println("its carrier shows it: " + own.contains("spin"));
        });
        mayGoOn = true;
        thread.join();
        System.out.println("ended " + thread.getStackTrace().length);
    }

    static void tracesWhileSwitching() throws InterruptedException {
        mayGoOn = false;
        spins = false;
        Thread thread = Thread.startVirtualThread(() -> below(30, () -> {
            spins = true;
            while (!mayGoOn) below(3, Thread::yield);
        }));
        while (!spins) Thread.sleep(1);
        int incomplete = 0;
        for (int i = 0; i < 200; i++) {
            if (names(thread.getStackTrace()).stream().filter("below"::equals).count() < 31) incomplete++;
        }
        mayGoOn = true;
        thread.join();
        System.out.println("incomplete " + incomplete);
    }

    static int endless(int depth) { return endless(depth + 1) + 1; }

    static void overflow() throws InterruptedException {
        Thread.startVirtualThread(() -> {
            for (int i = 0; i < 2; i++) {
                try {
                    below(100, () -> {
                        Thread.yield();
                        endless(0);
                    });
                } catch (StackOverflowError e) {
                    Thread.yield();
                    System.out.println("overflowed");
                }
            }
        }).join();
    }

    static void unreachable() throws InterruptedException {
        var held = new AtomicReference<WeakReference<Object>>();
        Thread thread = Thread.startVirtualThread(() -> {
            Object local = new Object();
            held.set(new WeakReference<>(local));
            LockSupport.park();
            System.out.println(local);
        });
        Crew.await(thread, Thread.State.WAITING);
        System.gc();
        System.out.println("held by its frame " + !held.get().refersTo(null));
        LockSupport.getBlocker(thread);
        thread = null;
        // Its carrier may not have let go of it yet.
        while (!held.get().refersTo(null)) {
            Thread.sleep(1);
            System.gc();
        }
        System.out.println("collected");
    }

    public static void main(String[] args) throws Exception {
        ownTraces();
        othersTraces();
        tracesWhileSwitching();
        overflow();
        unreachable();
    }
}
