// java: 25+
// flags: -Djdk.virtualThreadScheduler.parallelism=2
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import javax.management.ObjectName;

/** Thread dumps and heap dumps show virtual threads, mounted or not. */
public class VirtualThreadDumps {
    static class Held {}
    static class Awaited {}
    static class Blocker {}

    static final Held HELD = new Held();
    static volatile boolean spins;

    static byte[] marker() { return "the-marker".repeat(3).getBytes(); }

    static void hold() {
        byte[] onlyHere = new byte[40];
        System.arraycopy(marker(), 0, onlyHere, 1, 30);
        onlyHere[0] = '!';
        synchronized (HELD) {
            for (;;) {
                LockSupport.park(new Blocker());
                Reference.reachabilityFence(onlyHere);
            }
        }
    }

    static void await() throws InterruptedException {
        Object awaited = new Awaited();
        synchronized (awaited) { awaited.wait(); }
    }

    static void enter() {
        synchronized (HELD) { spins = false; }
    }

    static void spin() {
        spins = true;
        while (spins) Thread.onSpinWait();
    }

    static void start(String name, Thread.State state, Crew.Job job) throws InterruptedException {
        Crew.await(Thread.ofVirtual().name(name).start(() -> {
            try {
                job.run();
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        }), state);
    }

    static String command(String name) throws Exception {
        return (String) ManagementFactory.getPlatformMBeanServer().invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"), name,
                new Object[] {new String[0]}, new String[] {String[].class.getName()});
    }

    static void show(String dump) {
        dump.lines().map(String::trim)
                .filter(line -> line.matches(".*virtual.*|- .*Dumps.*|at VirtualThreadDumps\\.(hold|await|enter|spin)\\(.*"))
                .forEach(line -> System.out.println(line.replaceAll("#\\d+|@\\p{XDigit}+| \\d{4}-.*|\\(.*", "").trim()));
    }

    public static void main(String[] args) throws Exception {
        start("holder", Thread.State.WAITING, VirtualThreadDumps::hold);
        start("waiter", Thread.State.WAITING, VirtualThreadDumps::await);
        start("rival", Thread.State.BLOCKED, VirtualThreadDumps::enter);
        start("spinner", Thread.State.RUNNABLE, VirtualThreadDumps::spin);
        while (!spins) Thread.sleep(1);

        var bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        Path threads = Path.of("threads.txt").toAbsolutePath();
        bean.dumpThreads(threads.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
        List<String> sections = List.of(Files.readString(threads).split("\n\n"));
        for (String name : List.of("holder", "waiter", "rival", "spinner")) {
            sections.stream().filter(text -> text.contains('"' + name + '"')).forEach(VirtualThreadDumps::show);
        }
        show(command("threadPrint"));

        bean.dumpHeap("heap.hprof", true);
        spins = false;
        String heap = Files.readString(Path.of("heap.hprof"), StandardCharsets.ISO_8859_1);
        // An array's record has its id, two numbers of four bytes, a type and then the elements.
        int elements = heap.indexOf('!' + new String(marker()));
        String id = heap.substring(elements - 17, elements - 9);
        final char frameRoot = 3;
        System.out.println("held by a frame " + heap.contains(frameRoot + id));
    }
}
