// java: 25+
// flags: -agentlib:debug_agent -Xbatch -Djdk.virtualThreadScheduler.parallelism=1 -Djdk.virtualThreadScheduler.maxPoolSize=1
import java.util.*;

/** A virtual thread gives up the only carrier at a monitor, though an agent hears of that. */
public class WatchedVirtualMonitors {
    static final class Gate {}

    static final Gate gate = new Gate();
    static final List<String> seen = Collections.synchronizedList(new ArrayList<>());

    static String pass(int number, double fraction, String text) {
        int next = number + 1;
        double half = fraction / 2;
        synchronized (gate) {
            return number < 0 ? next + " " + half + " " + text : text;
        }
    }

    static void rest(long millis) {
        synchronized (gate) {
            try {
                gate.wait(millis);
            } catch (InterruptedException e) {
                seen.add("interrupted");
            }
        }
    }

    static Thread asleep(Thread.State state, Runnable body) throws Exception {
        Thread thread = Thread.startVirtualThread(body);
        Agent.await(() -> thread.getState() == state);
        Thread.startVirtualThread(() -> seen.add("the carrier is free")).join();
        return thread;
    }

    static void finish(Thread thread) throws Exception {
        thread.join();
        System.out.println(seen);
        seen.clear();
    }

    public static void main(String[] args) throws Exception {
        Agent.listener = (event, place, detail) -> {
            Thread self = Thread.currentThread();
            if (detail != gate || !self.isVirtual()) return Agent.GO_ON;
            String frame = Agent.frames(self).contains("pass") ? "pass" : Agent.frames(self).contains("rest") ? "rest" : "nowhere";
            seen.add(event + " " + place + " in " + frame + (Thread.holdsLock(gate) ? ", locked" : ""));
            if (event == Agent.ENTERED) System.gc();
            return Agent.GO_ON;
        };
        for (int event : new int[] {Agent.CONTENDED, Agent.ENTERED, Agent.WAIT, Agent.WAITED}) Agent.enable(event, null, true);
        for (int calls : new int[] {0, 100, 20_000}) {
            for (int i = 0; i < calls; i++) pass(i % 50 - 1, i, "warm");
            Thread thread;
            synchronized (gate) {
                thread = asleep(Thread.State.BLOCKED, () -> seen.add(pass(-8, 5, new String("kept"))));
            }
            finish(thread);
        }
        finish(Thread.startVirtualThread(() -> rest(1)));
        Thread notified = asleep(Thread.State.WAITING, () -> rest(0));
        synchronized (gate) {
            gate.notify();
        }
        finish(notified);
        Thread interrupted = asleep(Thread.State.WAITING, () -> rest(0));
        interrupted.interrupt();
        finish(interrupted);
    }
}
