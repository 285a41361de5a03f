// flags: -Xmx64m -XX:+UseSerialGC
import com.sun.management.GcInfo;
import java.lang.management.*;
import java.util.*;

public class MemoryBeans {
    static byte[] kept;

    static MemoryPoolMXBean pool(String name) {
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getName().equals(name)) return pool;
        }
        throw new AssertionError(name);
    }

    static Set<String> sorted(String[] names) {
        return new TreeSet<>(Arrays.asList(names));
    }

    public static void main(String[] args) {
        for (String name : List.of("Eden Space", "Survivor Space", "Tenured Gen", "Metaspace")) {
            MemoryPoolMXBean pool = pool(name);
            System.out.printf("%s: %s, managed by %s, thresholds %b and %b, limited %b%n", name,
                    pool.getType(), sorted(pool.getMemoryManagerNames()),
                    pool.isUsageThresholdSupported(), pool.isCollectionUsageThresholdSupported(),
                    pool.getUsage().getMax() > 0);
        }
        System.out.println(pool("Metaspace").getCollectionUsage());
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            System.out.println(collector.getName() + " " + sorted(collector.getMemoryPoolNames()));
        }

        var full = ManagementFactory.getPlatformMXBeans(
                com.sun.management.GarbageCollectorMXBean.class).get(1);
        MemoryPoolMXBean old = pool("Tenured Gen");
        kept = new byte[30 << 20];
        long count = full.getCollectionCount();
        System.gc();
        System.out.println("counted " + (full.getCollectionCount() > count));
        System.out.println("kept " + (old.getCollectionUsage().getUsed() >= kept.length));
        GcInfo info = full.getLastGcInfo();
        System.out.println("info " + (info.getId() > count) + " " + (info.getDuration() >= 0) + " "
                + (info.getMemoryUsageAfterGc().get("Tenured Gen").getUsed() >= kept.length) + " "
                + ((Integer) info.get("GcThreadCount") > 0));

        kept = null;
        System.gc();
        System.out.println("peak stays " + (old.getPeakUsage().getUsed() >= 30 << 20));
        old.resetPeakUsage();
        System.out.println("peak reset " + (old.getPeakUsage().getUsed() < 30 << 20));

        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        System.out.println("heap " + (memory.getHeapMemoryUsage().getMax() == Runtime.getRuntime().maxMemory()));
        System.out.println("other " + (memory.getNonHeapMemoryUsage().getUsed() > 0));
    }
}
