// flags: -Xmx64m -XX:+UseSerialGC
import com.sun.management.GarbageCollectionNotificationInfo;
import java.lang.management.*;
import java.util.concurrent.*;
import javax.management.*;
import javax.management.openmbean.CompositeData;

public class MemoryNotifications {
    static byte[] kept;

    static BlockingQueue<Notification> listen(Object bean, String type) {
        BlockingQueue<Notification> queue = new LinkedBlockingQueue<>();
        ((NotificationEmitter) bean).addNotificationListener(
                (notification, unused) -> queue.add(notification), n -> n.getType().equals(type), null);
        return queue;
    }

    static CompositeData next(BlockingQueue<Notification> queue) throws InterruptedException {
        return (CompositeData) queue.take().getUserData();
    }

    public static void main(String[] args) throws Exception {
        MemoryPoolMXBean old = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getName().equals("Tenured Gen")).findAny().get();
        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        var crossings = listen(memory, MemoryNotificationInfo.MEMORY_THRESHOLD_EXCEEDED);
        var leftovers = listen(memory, MemoryNotificationInfo.MEMORY_COLLECTION_THRESHOLD_EXCEEDED);
        var collections = listen(ManagementFactory.getGarbageCollectorMXBeans().get(1),
                GarbageCollectionNotificationInfo.GARBAGE_COLLECTION_NOTIFICATION);
        old.setUsageThreshold(25 << 20);
        old.setCollectionUsageThreshold(25 << 20);
        System.out.println("exceeded " + old.isUsageThresholdExceeded());

        kept = new byte[30 << 20];
        System.gc();
        for (var queue : java.util.List.of(crossings, leftovers)) {
            MemoryNotificationInfo info = MemoryNotificationInfo.from(next(queue));
            System.out.println(info.getPoolName() + " " + (info.getUsage().getUsed() >= kept.length));
        }
        System.out.println("crossed " + old.getUsageThresholdCount());

        GarbageCollectionNotificationInfo news;
        do {
            news = GarbageCollectionNotificationInfo.from(next(collections));
        } while (!news.getGcCause().equals("System.gc()"));
        System.out.println(news.getGcName() + ", " + news.getGcAction() + ", "
                + (news.getGcInfo().getMemoryUsageAfterGc().get("Tenured Gen").getUsed() >= kept.length));

        kept = null;
        System.gc();
        while (old.isUsageThresholdExceeded()) Thread.sleep(1);
        System.out.println("cleared");
    }
}
