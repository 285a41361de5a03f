// java: 17
// flags: --add-modules jdk.incubator.foreign
import java.util.concurrent.Semaphore;
import jdk.incubator.foreign.MemoryAccess;
import jdk.incubator.foreign.MemorySegment;
import jdk.incubator.foreign.ResourceScope;

/** A compiled loop that only reads must notice that another thread has freed its memory. */
public class ClosedUnderReader {
    static final ResourceScope scope = ResourceScope.newSharedScope();
    // So large that the C library gives it back to the system at once.
    static final MemorySegment bytes = MemorySegment.allocateNative(40 << 20, scope);

    static int find(long tries) {
        for (long i = 0; i < tries; i++) {
            if (MemoryAccess.getByteAtOffset(bytes, 8) != 0) return 1;
        }
        return 0;
    }

    public static void main(String[] arguments) throws InterruptedException {
        Semaphore isWarm = new Semaphore(0);
        Thread reader = new Thread(() -> {
            try {
                for (int i = 0; i < 300; i++) find(1000);
                isWarm.release();
                find(Long.MAX_VALUE);
            } catch (IllegalStateException e) {
                System.out.println("the reader is refused");
            }
        });
        reader.start();
        isWarm.acquire();
        Thread.sleep(200);
        while (scope.isAlive()) {
            try {
                scope.close();
            } catch (IllegalStateException stillReading) {
                Thread.yield();
            }
        }
        reader.join();
    }
}
