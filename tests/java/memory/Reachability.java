import java.lang.ref.*;
import java.util.WeakHashMap;
import java.util.concurrent.Semaphore;

/** Each strength of reference gives way in its turn, and the string table holds nothing alive. */
public class Reachability {
    static final Semaphore FINALIZED = new Semaphore(0);
    static volatile Object rescued;

    static class Mortal implements Cloneable {
        final int[] belongings = {4, 2};

        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() {
            rescued = belongings;
            FINALIZED.release();
        }

        static void makeTwins() throws CloneNotSupportedException {
            new Mortal().clone();
        }
    }

    public static void main(String[] args) throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Reference<Object> soft = new SoftReference<>(new Object());
        Reference<Object> behindSoft = new WeakReference<>(soft.get());
        Reference<Object> phantom = new PhantomReference<>(new Object(), queue);
        Reference<String> interned = new WeakReference<>(Long.toHexString(System.nanoTime()).intern());
        String kept = Long.toOctalString(System.nanoTime()).intern();
        var map = new WeakHashMap<Object, String>();
        map.put(kept, "stays");
        map.put(new Object(), "goes");
        Mortal.makeTwins();

        System.gc();
        System.out.println("softly reachable: " + (behindSoft.get() != null));
        System.out.println("phantom: " + (queue.remove() == phantom) + " " + phantom.refersTo(null));
        System.out.println("interned and dropped: " + interned.get());
        System.out.println("interned and kept: " + (new String(kept).intern() == kept));
        FINALIZED.acquire(2);
        System.out.println("both twins finalized, with " + ((int[]) rescued)[0]);
        while (map.size() > 1) Thread.sleep(1);
        System.out.println(map.values());

        soft.clear();
        System.gc();
        System.out.println("after the soft reference is cleared: " + behindSoft.get());
    }
}
