import java.io.File;
import java.io.FileOutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Instant;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;

/** Locks, atomics, the current thread, clocks and calls of native code. */
class Threads extends Group {
    static final AtomicIntegerFieldUpdater<Threads> STATE = AtomicIntegerFieldUpdater.newUpdater(Threads.class, "state");

    volatile int state;
    int count;

    static native int add(int a, int b);

    static native double mix(long a, double b, Object c, int d, float e);

    static native int sumOfRegion(int[] values);

    static native int firstCritically(int[] values);

    static native int lengthInUtf8(String text);

    static native String newString();

    native int readCount();

    native int callBack();

    synchronized native int lockedNothing();

    synchronized int increment() {
        return count++ & 0;
    }

    synchronized int incrementTwice() {
        return increment() + increment();
    }

    int one() {
        return 1;
    }

    @Override
    void measure() throws Throwable {
        locks();
        atomics();
        current();
        natives();
    }

    private void locks() throws Throwable {
        ReentrantLock lock = new ReentrantLock();
        ReentrantReadWriteLock shared = new ReentrantReadWriteLock();
        StampedLock stamped = new StampedLock();
        Object other = new Object();
        escaped = other;
        time("synchronized", n -> { long s = 0; for (int i = 0; i < n; i++) s += increment(); return s; });
        time("synchronized-again", n -> { long s = 0; for (int i = 0; i < n; i++) s += incrementTwice(); return s; });
        time("synchronized-nested", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) synchronized (other) { s += increment(); }
            return s;
        });
        time("synchronized-twice", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += increment() + increment();
            return s;
        });
        time("holds-lock", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Thread.holdsLock(other) ? 0 : 1;
            return s;
        });
        time("notify", n -> { for (int i = 0; i < n; i++) synchronized (other) { other.notify(); } return n; });
        time("lock", n -> { for (int i = 0; i < n; i++) { lock.lock(); count++; lock.unlock(); } return n; });
        time("read-lock", n -> {
            for (int i = 0; i < n; i++) { shared.readLock().lock(); shared.readLock().unlock(); }
            return n;
        });
        time("stamped-lock", n -> { for (int i = 0; i < n; i++) stamped.unlockWrite(stamped.writeLock()); return n; });
        time("unpark-and-park", n -> {
            for (int i = 0; i < n; i++) { LockSupport.unpark(Thread.currentThread()); LockSupport.park(); }
            return n;
        });
    }

    private void atomics() throws Throwable {
        AtomicLong counter = new AtomicLong();
        AtomicReference<Object> reference = new AtomicReference<>(this);
        AtomicIntegerArray counters = new AtomicIntegerArray(8);
        LongAdder adder = new LongAdder();
        ConcurrentHashMap<Integer, Integer> map = new ConcurrentHashMap<>();
        ConcurrentLinkedQueue<Object> linked = new ConcurrentLinkedQueue<>();
        ArrayBlockingQueue<Object> bounded = new ArrayBlockingQueue<>(4);
        time("volatile-store", n -> { for (int i = 0; i < n; i++) state = i; return n; });
        time("atomic-add", n -> { long s = 0; for (int i = 0; i < n; i++) s += counter.incrementAndGet(); return s; });
        time("atomic-update", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += counter.updateAndGet(x -> x & 1023) & 0;
            return s;
        });
        time("atomic-reference", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += reference.compareAndSet(this, this) ? 1 : 0;
            return s;
        });
        time("atomic-element", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += counters.getAndAdd(i & 7, 1);
            return s;
        });
        time("field-updater", n -> { for (int i = 0; i < n; i++) STATE.incrementAndGet(this); return n; });
        time("adder", n -> { for (int i = 0; i < n; i++) adder.add(i); return n; });
        time("concurrent-put", n -> { for (int i = 0; i < n; i++) map.put(i & 127, i & 63); return n; });
        time("linked-queue", n -> { for (int i = 0; i < n; i++) { linked.add(this); linked.poll(); } return n; });
        time("blocking-queue", n -> { for (int i = 0; i < n; i++) { bounded.put(this); bounded.take(); } return n; });
        time("future", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += CompletableFuture.completedFuture(i).thenApply(x -> x + 1).join();
            return s;
        });
    }

    private void current() throws Throwable {
        ThreadLocal<Integer> local = ThreadLocal.withInitial(() -> 1);
        Runtime runtime = Runtime.getRuntime();
        Thread self = Thread.currentThread();
        time("local-get", n -> { long s = 0; for (int i = 0; i < n; i++) s += local.get() + (state & 0); return s; });
        time("local-set-remove", n -> { for (int i = 0; i < n; i++) { local.set(2); local.remove(); } return n; });
        time("interrupted", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Thread.interrupted() ? 0 : 1;
            return s;
        });
        time("interrupt", n -> { for (int i = 0; i < n; i++) { self.interrupt(); Thread.interrupted(); } return n; });
        time("is-alive", n -> { long s = 0; for (int i = 0; i < n; i++) s += self.isAlive() ? 1 : 0; return s; });
        time("state", n -> { for (int i = 0; i < n; i++) escaped = self.getState(); return n; });
        time("yield", n -> { for (int i = 0; i < n; i++) Thread.yield(); return n; });
        time("new-thread", n -> { for (int i = 0; i < n; i++) escaped = new Thread(self); return n; });
        time("nano-time", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += System.nanoTime() == 0 ? 0 : 1;
            return s;
        });
        time("millis", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += System.currentTimeMillis() == 0 ? 0 : 1;
            return s;
        });
        time("instant", n -> { for (int i = 0; i < n; i++) escaped = Instant.now(); return n; });
        time("processors", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += runtime.availableProcessors();
            return s;
        });
        time("free-memory", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += runtime.freeMemory() < 0 ? 0 : 1;
            return s;
        });
        time("property", n -> { for (int i = 0; i < n; i++) escaped = System.getProperty("user.dir"); return n; });
    }

    private void natives() throws Throwable {
        System.loadLibrary("operations");
        int[] values = new int[16];
        time("jni-add", n -> { long s = 0; for (int i = 0; i < n; i++) s += add(i, 1); return s; });
        time("jni-mix", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += mix(i, 1.5, this, 2, 0.5f);
            return (long) s;
        });
        time("jni-region", n -> { long s = 0; for (int i = 0; i < n; i++) s += sumOfRegion(values); return s; });
        time("jni-critical", n -> { long s = 0; for (int i = 0; i < n; i++) s += firstCritically(values); return s; });
        time("jni-read-string", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += lengthInUtf8("some text");
            return s;
        });
        time("jni-new-string", n -> { for (int i = 0; i < n; i++) escaped = newString(); return n; });
        time("jni-field", n -> { long s = 0; for (int i = 0; i < n; i++) s += readCount() & 0; return s; });
        time("jni-call-back", n -> { long s = 0; for (int i = 0; i < n; i++) s += callBack(); return s; });
        time("jni-synchronized", n -> { long s = 0; for (int i = 0; i < n; i++) s += lockedNothing(); return s; });
        File folder = new File(".");
        ByteBuffer buffer = ByteBuffer.allocate(64);
        time("file-exists", n -> { long s = 0; for (int i = 0; i < n; i++) s += folder.exists() ? 1 : 0; return s; });
        FileOutputStream nowhere = new FileOutputStream("/dev/null");
        FileChannel zeros = FileChannel.open(Path.of("/dev/zero"));
        time("file-write", n -> { for (int i = 0; i < n; i++) nowhere.write(buffer.array()); return n; });
        time("channel-read", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += zeros.read(buffer.clear());
            return s;
        });
    }
}
