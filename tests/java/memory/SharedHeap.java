// flags: -Xmx32m -Xmn2m -XX:ParallelGCThreads=3
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.zip.CRC32;

/** Threads allocate, publish into an old array and hold critical sections while collections run. */
public class SharedHeap {
    record Parcel(byte[] content, long checksum, int hash) {
        static Parcel of(int seed) {
            byte[] content = new byte[1 + seed % 1500];
            content[seed % content.length] = (byte) seed;
            return new Parcel(content, checksumOf(content), System.identityHashCode(content));
        }

        static long checksumOf(byte[] content) {
            CRC32 crc = new CRC32();
            crc.update(content);
            return crc.getValue();
        }

        boolean isIntact() {
            return checksum == checksumOf(content) && hash == System.identityHashCode(content);
        }
    }

    static volatile boolean intact = true;

    public static void main(String[] args) throws InterruptedException {
        var shelf = new AtomicReferenceArray<Parcel>(4000);
        Thread[] threads = new Thread[4];
        for (int t = 0; t < threads.length; t++) {
            int stride = 2 * t + 7;
            threads[t] = new Thread(() -> {
                for (int i = 0; i < 6000; i++) {
                    Parcel before = shelf.getAndSet(i * stride % shelf.length(), Parcel.of(i * stride));
                    if (before != null && !before.isIntact()) intact = false;
                    if (i == 400 * stride) System.gc();
                }
            });
            threads[t].start();
        }
        for (Thread thread : threads) thread.join();
        System.out.println("intact: " + intact);
    }
}
