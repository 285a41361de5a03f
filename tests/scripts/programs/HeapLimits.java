import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GarbageCollectorMXBean;
import java.lang.management.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.SynchronousQueue;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;
import jdk.jfr.Recording;
import jdk.jfr.consumer.*;

/** What a program sees of its heap's limits and of cycles. The argument names the part. */
public class HeapLimits {
    static final Runtime RUNTIME = Runtime.getRuntime();
    static Object sink;

    /** The arrays are never written, so they take addresses and next to no memory. */
    static void reach() {
        long[][] arrays = {new long[1 << 27], new long[1 << 27]};
        System.out.println("arrays: " + (arrays[0][0] + arrays[1][(1 << 27) - 1]));
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            System.out.println(pool.getName() + ": " + (pool.getUsage().getMax() >> 20));
        }
    }

    static void container() throws Exception {
        System.out.println("heap: " + (RUNTIME.maxMemory() >> 20));
        sink = new byte[100 << 20];
        byte[] kept = new byte[30 << 20];
        sink = null;
        System.gc();
        System.out.println("before: " + (RUNTIME.totalMemory() >> 20));
        // The VM looks once a second, and the test's own limit ends a wait in vain.
        Files.writeString(Path.of("groups/app/memory.max"), "256m\n");
        Files.writeString(Path.of("groups/app/cpu.max"), "100000 100000\n");
        while (RUNTIME.totalMemory() > 64 << 20 || RUNTIME.availableProcessors() != 1) {
            for (int i = 0; i < 100; i++) sink = new byte[10_000];
            Thread.sleep(5);
        }
        System.out.println("noticed " + kept[0]);
    }

    /** For -XX:+ExplicitGCInvokesConcurrent. */
    static void cycles() throws Exception {
        var bean = ManagementFactory.getPlatformMXBeans(GarbageCollectorMXBean.class).get(1);
        var causes = new SynchronousQueue<String>();
        ((NotificationEmitter) bean).addNotificationListener((notification, unused) -> {
            var data = (CompositeData) notification.getUserData();
            try {
                causes.put(GarbageCollectionNotificationInfo.from(data).getGcCause());
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }, null, null);
        System.gc();
        System.out.println("cause: " + causes.take());
        try (Recording recording = new Recording()) {
            recording.enable("jdk.GCPhaseConcurrent");
            recording.start();
            long before = bean.getCollectionCount();
            System.gc();
            System.gc();
            System.out.println("counted: " + (bean.getCollectionCount() - before >= 2));
            recording.dump(Path.of("cycles.jfr"));
        }
        List<RecordedEvent> events = RecordingFile.readAllEvents(Path.of("cycles.jfr"));
        System.out.println("recorded: " + (events.size() >= 2) + " " + events.get(0).getString("name"));
    }

    public static void main(String[] args) throws Exception {
        HeapLimits.class.getDeclaredMethod(args[0]).invoke(null);
    }
}
