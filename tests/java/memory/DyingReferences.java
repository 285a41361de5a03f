// flags: -XX:+ExplicitGCInvokesConcurrent -Xmx128m --add-opens java.base/java.lang.ref=ALL-UNNAMED
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.function.Predicate;

/**
 * A cycle clears more references than a pause has time for. The program still sees all those to one
 * object go at once, however it looks, and each is queued once.
 */
public class DyingReferences {
    static final int COUNT = 6000;
    static Object[] held;

    static final class Finalizable {
        static CountDownLatch finalized;

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            finalized.countDown();
        }
    }

    static void watch(String way, Predicate<Reference<Object>> isCleared, boolean finalizes) throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Finalizable.finalized = new CountDownLatch(finalizes ? 1 : 0);
        held = new Object[] {new int[] {42}, finalizes ? new Finalizable() : null};
        @SuppressWarnings("unchecked")
        Reference<Object>[] references = new Reference[COUNT];
        for (int i = 0; i < COUNT; i++) references[i] = new WeakReference<>(held[0], queue);
        Object kept = new Object();
        Reference<Object> toKept = new WeakReference<>(kept);
        System.gc();
        held = null;
        Thread collector = new Thread(() -> {
            // A look may keep the referent for one more cycle.
            while (!references[0].refersTo(null) && !references[COUNT - 1].refersTo(null)) System.gc();
        });
        collector.start();
        while (!references[0].refersTo(null) && !references[COUNT - 1].refersTo(null)) Thread.yield();
        int left = 0;
        for (int i = 0; i < COUNT; i++) left += isCleared.test(references[i]) ? 0 : 1;
        boolean keeps = toKept.get() == kept;
        collector.join();
        Set<Reference<?>> queued = Collections.newSetFromMap(new IdentityHashMap<>());
        for (int i = 0; i < COUNT; i++) queued.add(queue.remove());
        Finalizable.finalized.await();
        System.out.println(way + ": " + left + " left, " + queued.size() + " queued, " + queue.poll() + ", " + keeps);
    }

    public static void main(String[] args) throws Exception {
        VarHandle referent = MethodHandles.privateLookupIn(Reference.class, MethodHandles.lookup())
                .findVarHandle(Reference.class, "referent", Object.class);
        watch("get", reference -> reference.get() == null, false);
        watch("refersTo", reference -> reference.refersTo(null), false);
        watch("field", reference -> (Object) referent.get(reference) == null, false);
        watch("exchange", reference -> (Object) referent.compareAndExchange(reference, referent, null) == null, false);
        watch("beside a finalizer", reference -> reference.get() == null, true);
    }
}
