// flags: -XX:+ExplicitGCInvokesConcurrent -Xmx64m
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.util.concurrent.CountDownLatch;

/** A concurrent cycle frees all that a full collection would, while another thread moves objects about. */
public class ConcurrentCycles {
    static final class Link {
        final int value;
        Link next;

        Link(int value) {
            this.value = value;
        }
    }

    static final Link[] chains = new Link[64];
    static final CountDownLatch finalized = new CountDownLatch(1);
    static volatile boolean isDone;
    static Object[] held;

    /** For a moment each link is held by this frame alone. */
    static void shuffle() {
        for (int turn = 1; !isDone; turn = turn * 1103515245 + 12345) {
            int from = turn >>> 26, to = turn >>> 20 & 63;
            Link link = chains[from];
            if (link == null) continue;
            chains[from] = link.next;
            link.next = chains[to];
            chains[to] = link;
            if ((turn & 0xff00) == 0) Thread.yield();
        }
    }

    static Object[] doomed() {
        ClassLoader loader = new ClassLoader() {};
        Proxy.newProxyInstance(loader, new Class<?>[] {Runnable.class}, (proxy, method, arguments) -> null);
        Object finalizable = new Object() {
            @Override
            @SuppressWarnings("deprecation")
            protected void finalize() {
                finalized.countDown();
            }
        };
        return new Object[] {loader, ("cycle" + chains.length).intern(), finalizable};
    }

    static long oldCollections() {
        for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans()) {
            if (bean.getName().equals("MarkSweepCompact")) return bean.getCollectionCount();
        }
        throw new AssertionError();
    }

    public static void main(String[] args) throws InterruptedException {
        for (int i = 0; i < 20_000; i++) {
            Link link = new Link(i);
            link.next = chains[i % 64];
            chains[i % 64] = link;
        }
        held = doomed();
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        WeakReference<Object> loader = new WeakReference<>(held[0]), string = new WeakReference<>(held[1]);
        PhantomReference<Object> phantom = new PhantomReference<>(held[2], queue);
        Thread shuffler = new Thread(ConcurrentCycles::shuffle);
        shuffler.start();
        long before = oldCollections();
        System.gc();
        System.out.println("kept: " + (loader.get() == held[0] && ("cycle" + chains.length).intern() == held[1]));
        System.out.println("counted: " + (oldCollections() > before));

        held = null;
        System.gc();
        finalized.await();
        System.out.println("cleared: " + loader.refersTo(null) + " " + string.refersTo(null));
        while (queue.remove(1) != phantom) System.gc();
        isDone = true;
        shuffler.join();
        long sum = 0;
        for (Link link : chains) for (; link != null; link = link.next) sum += link.value;
        System.out.println(sum);
    }
}
