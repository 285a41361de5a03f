// java: 21+
// flags: -agentlib:debug_agent -Xbatch -Djdk.virtualThreadScheduler.parallelism=2
import java.util.*;
import java.util.concurrent.locks.LockSupport;

/** An agent follows a virtual thread through its mounts, and reaches its frames in the heap. */
public class DebuggedVirtualThreads {
    static final List<String> seen = Collections.synchronizedList(new ArrayList<>());
    static volatile boolean mayGoOn;

    static int rest(boolean parks) {
        while (parks && !mayGoOn) LockSupport.park();
        return 1;
    }

    static int work(int amount, boolean parks) {
        int doubled = 2 * amount;
        int rested = rest(parks);
        return doubled + rested;
    }

    static Thread parked() {
        mayGoOn = false;
        Thread thread = Thread.ofVirtual().name("worker").start(() -> {
            for (int i = 0; i < 20_000; i++) work(i, false);
            seen.add("result " + work(21, true));
        });
        Agent.await(() -> thread.getState() == Thread.State.WAITING);
        return thread;
    }

    static void release(Thread thread) {
        mayGoOn = true;
        LockSupport.unpark(thread);
    }

    static void finish(String title, Thread thread) throws Exception {
        thread.join();
        System.out.println(title + ": " + seen);
        seen.clear();
    }

    public static void main(String[] args) throws Exception {
        Agent.listener = (event, place, detail) -> {
            String name = detail instanceof Thread thread ? thread.getName() : place;
            if (name == null || !name.startsWith("work") && !name.startsWith("rest")) return Agent.GO_ON;
            String text = event + " " + name;
            if (!seen.contains(text)) seen.add(text);
            return Agent.GO_ON;
        };
        Agent.enable(Agent.VIRTUAL_START, null, true);
        Agent.enable(Agent.VIRTUAL_END, null, true);
        Thread first = parked();
        System.out.println("state " + Integer.toHexString(Agent.state(first)));
        Agent.suspend(first, true);
        System.out.println("doubled " + Agent.get(first, Agent.depthOf(first, "work"), "doubled"));
        System.out.println(Agent.errorOf(() -> Agent.pop(first)));
        Agent.enable(Agent.BREAKPOINT, null, true);
        Agent.breakpoint(Agent.method(DebuggedVirtualThreads.class, "work"), 2, true);
        release(first);
        Thread.sleep(20);
        System.out.println("while suspended: " + seen);
        Agent.suspend(first, false);
        finish("breakpoint in a parked frame", first);
        Agent.breakpoint(Agent.method(DebuggedVirtualThreads.class, "work"), 2, false);
        Agent.enable(Agent.VIRTUAL_START, null, false);
        Agent.enable(Agent.VIRTUAL_END, null, false);

        Thread stepped = parked();
        Agent.enable(Agent.STEP, stepped, true);
        release(stepped);
        finish("steps across a mount", stepped);

        Thread popping = parked();
        Agent.suspendAllVirtual(true);
        Agent.enable(Agent.FRAME_POP, popping, true);
        Agent.notifyPop(popping, Agent.depthOf(popping, "work"));
        release(popping);
        Thread.sleep(20);
        System.out.println("while all are suspended: " + seen);
        Agent.suspendAllVirtual(false);
        finish("frame pop", popping);
    }
}
