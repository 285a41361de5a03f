// flags: -Xmx16m
import java.lang.ref.SoftReference;

/** Soft references go before an OutOfMemoryError, and nothing else is lost by one. */
public class FullHeapRecovery {
    static long[][] blocks = new long[1000][];

    public static void main(String[] args) {
        var cache = new SoftReference<>(new byte[1 << 20]);
        int count = 0;
        try {
            for (; ; count++) {
                blocks[count] = new long[16 * 1024];
                blocks[count][count] = count;
            }
        } catch (OutOfMemoryError e) {
            for (int i = 0; i < count; i += 2) blocks[i] = null;
            System.out.println(e.getMessage());
        }
        System.out.println("most of the heap was usable: " + (count * 128 > 11 * 1024));
        System.out.println("the cache went first: " + (cache.get() == null));
        System.out.println("the holes add up: " + new byte[3 << 20].length);
        boolean intact = true;
        for (int i = 1; i < count; i += 2) intact &= blocks[i][i] == i;
        System.out.println("intact: " + intact);
    }
}
