// longest: burden-references -- -Xmx3g references 40000 / -Xmx3g references 4000000
// longest: burden-finalizers -- -Xmx3g finalizers 10000 / -Xmx3g finalizers 1000000
// longest: burden-strings -- -Xmx3g strings 50000 / -Xmx3g strings 5000000
// longest: burden-classes -- -Xmx3g classes 500 / -Xmx3g classes 50000
// longest: burden-threads -- -Xmx3g threads 40 / -Xmx3g threads 4000
// longest: burden-array -- -Xmx3g array 2000000 / -Xmx3g array 200000000
import java.io.InputStream;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;

/**
 * Builds so many of something that collectors look at in their pauses, lets it die if it can, and
 * then keeps replacing entries of a cache until the old generation has been collected three times.
 */
public class Burdens {
    static final int FRAMES = 30, CACHE_ENTRIES = 300_000;
    static final List<Object> kept = new ArrayList<>();
    static List<Object> dropped = new ArrayList<>();
    static volatile long sink;

    public static class Plugin implements IntSupplier {
        public int getAsInt() {
            return "plugin".length();
        }
    }

    static class Finalizable {
        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            sink++;
        }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    static void loadClasses(int count) throws Exception {
        byte[] bytes;
        try (InputStream in = Burdens.class.getResourceAsStream("Burdens$Plugin.class")) {
            bytes = in.readAllBytes();
        }
        for (int i = 0; i < count; i++) {
            Constructor<?> constructor = new Loader().define(bytes).getConstructor();
            IntSupplier plugin = (IntSupplier) constructor.newInstance();
            for (int call = 0; call < 200; call++) sink += plugin.getAsInt();
            (i % 2 == 0 ? kept : dropped).add(plugin);
        }
    }

    static void parkBelow(int frames, Object held) {
        while (frames == 0) LockSupport.park();
        parkBelow(frames - 1, new int[2]);
        sink += held.hashCode();
    }

    static void start(Runnable body) {
        Thread thread = new Thread(body);
        thread.setDaemon(true);
        thread.start();
    }

    static void walk(int[] array) {
        int hash = 0;
        for (int i = 0; i < array.length; i++) hash = hash * 31 + array[i];
        for (int i = 0; i < array.length; i++) array[i] += hash;
    }

    static void build(String kind, int count) throws Exception {
        switch (kind) {
            case "references", "finalizers" -> {
                for (int i = 0; i < count; i++) {
                    Object referent = kind.equals("finalizers") ? new Finalizable() : new Object();
                    dropped.add(referent);
                    kept.add(new WeakReference<>(referent));
                }
            }
            case "strings" -> {
                for (int i = 0; i < count; i++) (i % 4 == 0 ? kept : dropped).add(("s" + i).intern());
            }
            case "classes" -> loadClasses(count);
            case "threads" -> {
                for (int i = 0; i < count; i++) start(() -> parkBelow(FRAMES, kind));
            }
            case "array" -> {
                int[] array = new int[count];
                start(() -> {
                    while (true) walk(array);
                });
            }
            default -> throw new IllegalArgumentException(kind);
        }
    }

    static long oldCollections() {
        List<GarbageCollectorMXBean> beans = ManagementFactory.getGarbageCollectorMXBeans();
        return beans.get(beans.size() - 1).getCollectionCount();
    }

    static void churn(long[][] cache, int collections) {
        SplittableRandom random = new SplittableRandom(1);
        for (long end = oldCollections() + collections; oldCollections() < end; ) {
            for (int i = 0; i < 10_000; i++) {
                long[] entry = new long[random.nextInt(40)];
                if (i % 4 == 0) cache[random.nextInt(cache.length)] = entry;
            }
        }
    }

    public static void main(String[] args) throws Exception {
        build(args[0], Integer.parseInt(args[1]));
        long[][] cache = new long[CACHE_ENTRIES][];
        churn(cache, 1);
        System.out.println("built");
        dropped = null;
        churn(cache, 3);
    }
}
