// java: 21
// flags: -Djdk.tracePinnedThreads=full
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.concurrent.locks.LockSupport;

/** Java 21's virtual threads keep their carriers while they hold monitors, and can say so. */
public class PinnedByMonitors {
    static synchronized void hold(Object other) {
        synchronized (other) {
            LockSupport.parkNanos(1000);
        }
    }

    public static void main(String[] args) throws Exception {
        PrintStream out = System.out;
        var trace = new ByteArrayOutputStream();
        System.setOut(new PrintStream(trace));
        Thread.startVirtualThread(() -> {
            LockSupport.parkNanos(1000);
            hold(trace);
        }).join();
        trace.toString().lines().filter(line -> line.contains("reason") || line.contains("PinnedByMonitors"))
                .forEach(line -> out.println(line.replaceAll(".*reason", "reason").trim()));
    }
}
