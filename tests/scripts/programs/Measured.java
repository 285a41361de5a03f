import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.invoke.MethodHandles;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryUsage;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Puts something in every area. For each line of input it prints one line of the beans' figures. */
public class Measured {
    static class Unloaded {}

    static final ByteBuffer buffer = ByteBuffer.allocateDirect(3 << 20);
    static final StringBuilder line = new StringBuilder();
    static Object survivor, garbage;

    static void add(String name, long figure) {
        line.append(name).append('=').append(figure).append(';');
    }

    static void add(String name, MemoryUsage usage) {
        add(name.concat(" used"), usage.getUsed());
        add(name.concat(" committed"), usage.getCommitted());
        add(name.concat(" limit"), usage.getMax());
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = Measured.class.getResourceAsStream("Measured$Unloaded.class").readAllBytes();
        MethodHandles.lookup().defineHiddenClass(bytes, false);
        System.gc();
        List<GarbageCollectorMXBean> collectors = ManagementFactory.getGarbageCollectorMXBeans();
        List<MemoryPoolMXBean> pools = ManagementFactory.getMemoryPoolMXBeans();
        List<BufferPoolMXBean> buffers = ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class);
        survivor = new byte[50_000];
        while (collectors.get(0).getCollectionCount() < 3) garbage = new byte[1000];

        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        Files.writeString(Path.of("ready"), "");
        while (input.readLine() != null) {
            line.setLength(0);
            add("Heap", ManagementFactory.getMemoryMXBean().getHeapMemoryUsage());
            for (MemoryPoolMXBean pool : pools) add(pool.getName(), pool.getUsage());
            for (GarbageCollectorMXBean it : collectors) add(it.getName(), it.getCollectionCount());
            for (BufferPoolMXBean pool : buffers) {
                add(pool.getName().concat(" count"), pool.getCount());
                add(pool.getName().concat(" used"), pool.getTotalCapacity());
                add(pool.getName().concat(" committed"), pool.getMemoryUsed());
            }
            add("classes", ManagementFactory.getClassLoadingMXBean().getLoadedClassCount());
            add("unloaded", ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount());
            add("threads", ManagementFactory.getThreadMXBean().getThreadCount());
            add("daemons", ManagementFactory.getThreadMXBean().getDaemonThreadCount());
            System.out.println(line);
        }
    }
}
