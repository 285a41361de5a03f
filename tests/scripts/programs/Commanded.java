/** Hot methods for compile commands to act on. */
public class Commanded {
    static final class Holder {
        int value = 1;

        int value() { return value; }
    }

    static int small(int i) { return i + 1; }

    // Too large to be inlined at a site that is not hot.
    static int large(int i) {
        i ^= i << 13; i ^= i >>> 17; i ^= i << 5; i ^= i << 13; i ^= i >>> 17; i ^= i << 5;
        i ^= i << 13; i ^= i >>> 17; i ^= i << 5; i ^= i << 13; i ^= i >>> 17; i ^= i << 5;
        return i;
    }

    static void consume(Object object) {}

    static int work(Holder holder, int i) {
        consume(new long[4]);
        return small(i) + holder.value() + (i % 32 == 0 ? large(i) : 0);
    }

    public static void main(String[] args) {
        var threads = (com.sun.management.ThreadMXBean)
                java.lang.management.ManagementFactory.getThreadMXBean();
        Holder holder = new Holder();
        int sum = 0;
        for (int i = 0; i < 50_000; i++) sum += work(holder, i) + "text".hashCode();
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 10_000; i++) sum += work(holder, i);
        boolean allocates = threads.getCurrentThreadAllocatedBytes() - before >= 10_000 * 32;
        System.out.println("sum=" + sum + " allocates=" + allocates);
    }
}
