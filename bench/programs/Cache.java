// steady: mixed-cache -Xmx512m -- 400
import java.util.SplittableRandom;

/**
 * Keeps a cache of so many megabytes for so many seconds. Its entries have from 16 bytes to 256 KB,
 * and the usual size drifts, so that the holes which old entries leave do not fit new ones.
 */
public class Cache {
    static final int SLOTS = 1 << 20, HEADER = 16;

    public static void main(String[] args) {
        long limit = Long.parseLong(args[0]) << 20, held = 0, added = 0;
        long end = System.nanoTime() + Long.parseLong(args[1]) * 1_000_000_000;
        byte[][] entries = new byte[SLOTS][];
        SplittableRandom random = new SplittableRandom(1);
        for (int count = 0; System.nanoTime() < end; ) {
            int widest = 9 + (int) (added / (4 * limit) % 2) * 6;
            byte[] entry = new byte[random.nextInt(16 << random.nextInt(widest))];
            entries[count++] = entry;
            held += HEADER + entry.length;
            added += HEADER + entry.length;
            while (held > limit || count == SLOTS) {
                int victim = random.nextInt(count);
                held -= HEADER + entries[victim].length;
                entries[victim] = entries[--count];
                entries[count] = null;
            }
        }
        System.out.println("done");
    }
}
