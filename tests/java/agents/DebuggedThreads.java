// flags: -agentlib:debug_agent -Xbatch
import java.util.*;

/** What an agent does to another thread, which is suspended in whatever tier it happens to run. */
public class DebuggedThreads {
    static final List<String> seen = Collections.synchronizedList(new ArrayList<>());
    static volatile long turns;

    static final class Pair {
        int left, right;
    }

    static final class Gate {}

    static int spin(int limit, double unused) {
        while (turns++ < limit || limit == Integer.MAX_VALUE) {}
        return 1;
    }

    /** The optimizer need neither allocate `pair`, nor keep `label` or `big`. */
    static String around(int limit, String label, long big) {
        Pair pair = new Pair();
        pair.left = 11;
        pair.right = label.length();
        int extra = (int) big;
        int spun = spin(limit, 2.5);
        return limit == 0 ? null : describe(spun, pair.left, pair.right, extra);
    }

    static String describe(int spun, int left, int right, int extra) {
        return "spun " + spun + ", pair " + left + " " + right + ", extra " + extra;
    }

    static Thread start(Runnable body) {
        Thread thread = new Thread(body);
        thread.setUncaughtExceptionHandler((dying, e) -> System.out.println("died of " + e));
        thread.start();
        return thread;
    }

    static volatile boolean isWarm;

    static Thread suspendedInSpin() {
        isWarm = false;
        Thread thread = start(() -> {
            for (int i = 0; i < 20_000; i++) around(i % 64 == 0 ? 1 : 0, "warm", i);
            turns = 0;
            isWarm = true;
            System.out.println(around(Integer.MAX_VALUE, "label", 1L << 40 | 9));
        });
        Agent.await(() -> isWarm && turns > 100_000);
        Agent.suspend(thread, true);
        return thread;
    }

    static void locals() throws Exception {
        Thread thread = suspendedInSpin();
        System.out.println(Agent.frames(thread).subList(0, 2) + " state " + Integer.toHexString(Agent.state(thread)));
        System.out.println(Agent.get(thread, 0, "unused") + " " + Agent.get(thread, 1, "label") + " " + Agent.get(thread, 1, "big"));
        Pair pair = (Pair) Agent.get(thread, 1, "pair");
        System.gc();
        System.out.println("pair " + pair.left + " " + pair.right + " " + (pair == Agent.get(thread, 1, "pair")));
        pair.left = 22;
        Agent.set(thread, 1, "extra", 33);
        Agent.set(thread, 0, "limit", 5);
        System.out.println("extra " + Agent.get(thread, 1, "extra"));
        System.out.println(Agent.errorOf(() -> Agent.set(thread, 1, "extra", 1.5)));
        System.out.println(Agent.errorOf(() -> Agent.set(thread, 1, "label", new Gate())));
        System.out.println(Agent.errorOf(() -> Agent.get(thread, 1, "spun")));
        System.out.println(Agent.errorOf(() -> Agent.get(thread, 50, "spun")));
        System.out.println(Agent.errorOf(() -> Agent.suspend(thread, true)));
        Agent.suspend(thread, false);
        thread.join();
        System.out.println(Agent.errorOf(() -> Agent.suspend(thread, true)));
    }

    static void diversions() throws Exception {
        Thread returning = suspendedInSpin();
        Agent.returnEarly(returning, 44);
        Agent.suspend(returning, false);
        returning.join();

        Thread popped = suspendedInSpin();
        Agent.set(popped, 0, "limit", 5);
        Agent.pop(popped);
        Agent.suspend(popped, false);
        popped.join();

        Thread stopped = suspendedInSpin();
        Agent.stop(stopped, new UnsupportedOperationException("stopped"));
        Agent.suspend(stopped, false);
        stopped.join();
    }

    static int pass(Gate gate) {
        int before = 1;
        synchronized (gate) {
            before++;
        }
        return before;
    }

    static synchronized int passLocked(Gate gate) {
        return pass(gate);
    }

    static Thread blockedAt(Gate gate) {
        Thread thread = start(() -> passLocked(gate));
        Agent.await(() -> thread.getState() == Thread.State.BLOCKED);
        return thread;
    }

    /** A frame that waits in the VM meets a breakpoint that is set meanwhile. */
    static void monitors() throws Exception {
        Gate gate = new Gate();
        Agent.listener = (event, place, detail) -> {
            if (detail == null || detail == gate) seen.add(event + " " + place);
            return Agent.GO_ON;
        };
        int[] events = {Agent.BREAKPOINT, Agent.CONTENDED, Agent.ENTERED, Agent.WAIT, Agent.WAITED};
        for (int event : events) Agent.enable(event, null, true);
        for (int calls : new int[] {100, 20_000}) {
            for (int i = 0; i < calls; i++) passLocked(gate);
            Thread thread;
            synchronized (gate) {
                thread = blockedAt(gate);
                System.out.println(Agent.monitors(thread));
                Agent.breakpoint(Agent.method(DebuggedThreads.class, "pass"), 2, true);
            }
            thread.join();
            Agent.breakpoint(Agent.method(DebuggedThreads.class, "pass"), 2, false);
        }
        synchronized (gate) {
            gate.wait(1);
        }
        for (int event : events) Agent.enable(event, null, false);
        System.out.println(seen);
    }

    /** The optimizer need neither allocate `pair` nor lock it. */
    static int lockLocal(Gate gate, int limit) {
        Pair pair = new Pair();
        synchronized (pair) {
            synchronized (gate) {
                pair.left = spin(limit, 0);
            }
        }
        return pair.left;
    }

    static void eliminatedLock() throws Exception {
        isWarm = false;
        Gate gate = new Gate();
        Thread thread = start(() -> {
            for (int i = 0; i < 20_000; i++) lockLocal(gate, (int) turns + i % 3);
            turns = 0;
            isWarm = true;
            System.out.println("left " + lockLocal(gate, Integer.MAX_VALUE));
        });
        Agent.await(() -> isWarm && turns > 100_000);
        Agent.suspend(thread, true);
        System.out.println(Agent.monitors(thread));
        Agent.returnEarly(thread, 8);
        Agent.suspend(thread, false);
        thread.join();
    }

    static void suspendedHeir() throws Exception {
        Gate gate = new Gate();
        Thread first, second;
        synchronized (gate) {
            first = blockedAt(gate);
            second = start(() -> pass(gate));
            Agent.await(() -> second.getState() == Thread.State.BLOCKED);
            Agent.suspend(first, true);
        }
        second.join();
        System.out.println("the lock has passed a suspended thread by");
        Agent.suspend(first, false);
        first.join();
    }

    public static void main(String[] args) throws Exception {
        locals();
        diversions();
        monitors();
        suspendedHeir();
        eliminatedLock();
    }
}
