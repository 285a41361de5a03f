import java.util.concurrent.atomic.AtomicInteger;

/** A site that the initialising thread has run hot still makes other threads wait (JVMS 5.5). */
public class InitializationRaces {
    static final AtomicInteger failures = new AtomicInteger();
    static final Thread[] readers = new Thread[3];
    static final int[] seen = new int[3];

    static class Slow {
        static int value;
        final int copy = value;

        static int get() { return value; }

        static {
            for (int i = 0; i < 3000; i++) read(i % 3);
            startReaders();
            value = 42;
        }
    }

    static class Failing {
        static int value = 1 / linger();
    }

    static int read(int way) {
        return way == 0 ? Slow.value : way == 1 ? Slow.get() : new Slow().copy;
    }

    static void startReaders() {
        for (int i = 0; i < readers.length; i++) {
            int way = i;
            readers[i] = Crew.start(() -> seen[way] = read(way));
        }
        linger();
    }

    static int linger() {
        try {
            Thread.sleep(30);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
        System.gc();
        return 0;
    }

    public static void main(String[] args) throws Exception {
        System.out.println(read(0));
        for (Thread reader : readers) reader.join();
        System.out.println(java.util.Arrays.toString(seen));

        Crew.together(4, number -> {
            try {
                System.out.println(Failing.value);
            } catch (ExceptionInInitializerError e) {
                failures.addAndGet(100);
            } catch (NoClassDefFoundError e) {
                failures.incrementAndGet();
            }
        });
        System.out.println(failures);
    }
}
