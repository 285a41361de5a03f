// java: 21+
import java.util.concurrent.locks.LockSupport;

/** A native frame pins a virtual thread, and the monitors that native code takes are its own. */
public class NativesOnVirtualThreads {
    static native void enter(Object monitor);
    static native void exit(Object monitor);
    static native void call(Runnable body);

    static String carrier() { return Thread.currentThread().toString().replaceAll(".*@", ""); }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("natives_on_virtual_threads");
        Object monitor = new Object();
        Thread thread = Thread.startVirtualThread(() -> {
            call(() -> {
                String before = carrier();
                Thread.yield();
                LockSupport.parkNanos(1_000_000);
                System.out.println("same carrier " + carrier().equals(before));
            });
            enter(monitor);
            enter(monitor);
            LockSupport.parkNanos(1_000_000);
            System.gc();
            exit(monitor);
            Thread.yield();
            System.out.println("holds " + Thread.holdsLock(monitor));
            exit(monitor);
            System.out.println("holds " + Thread.holdsLock(monitor));
        });
        thread.join();
        synchronized (monitor) {
            System.out.println("free");
        }
    }
}
