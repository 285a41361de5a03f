import java.lang.reflect.Method;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** A subject for the inspector, with each kind of slowness planted. It ends with its input. */
public class InspectedSlowness {
    static class Sluggish {
        static {
            sleep(150);
        }

        static void use() {}
    }

    static class Pinning {
        static {
            sleep(30);
            await(never);
        }

        static void use() {}
    }

    static class Ledger {}

    static final CountDownLatch never = new CountDownLatch(1);
    static volatile Object sink;
    static long seed = 1;

    static void sleep(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static void start(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        thread.start();
    }

    static long stir(long x) {
        return (x ^ x >>> 7) * 0x2545f4914f6cdd1dL;
    }

    static void churn(int turns) {
        long x = seed;
        for (int i = 0; i < turns; i++) x = stir(x);
        seed = x;
    }

    static void most() {
        churn(700_000);
    }

    static void least() {
        churn(300_000);
    }

    static void later() {
        churn(1_000_000);
    }

    static void litter() {
        for (int i = 0; i < 20_000; i++) sink = new long[100];
    }

    static void post(Ledger ledger) {
        for (int i = 0; i < 20; i++) {
            synchronized (ledger) {
                sleep(5);
            }
            sleep(1);
        }
        await(never);
    }

    // Each phase takes a branch that its optimized code has never seen.
    static int fickle(int phase, int x) {
        if (phase == 1) return x + 1;
        if (phase == 2) return x * 3;
        if (phase == 3) return x ^ 5;
        if (phase == 4) return x - 7;
        return phase == 5 ? x << 1 : x;
    }

    static void deoptimize() {
        for (int phase = 0; phase <= 5; phase++) {
            for (int i = 0; i < 100_000; i++) seed += fickle(phase, i);
        }
    }

    static void deadlock() {
        Ledger ledger = new Ledger();
        Lock lock = new ReentrantLock();
        CountDownLatch both = new CountDownLatch(2);
        start("Teller", () -> {
            synchronized (ledger) {
                both.countDown();
                await(both);
                lock.lock();
            }
        });
        start("Auditor", () -> {
            lock.lock();
            both.countDown();
            await(both);
            synchronized (ledger) {
                lock.unlock();
            }
        });
    }

    static void await(CountDownLatch latch) {
        try {
            latch.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static void idle() {
        await(never);
    }

    static void nap() {
        int naps = 0;
        while (true) {
            sleep(20);
            naps++;
        }
    }

    static void useNewerLibrary(int idlers) throws ReflectiveOperationException {
        Method start = Thread.class.getMethod("startVirtualThread", Runnable.class);
        for (int i = 0; i < idlers; i++) start.invoke(null, (Runnable) InspectedSlowness::idle);
        start.invoke(null, (Runnable) () -> Pinning.use());
        start.invoke(null, (Runnable) InspectedSlowness::nap);
        Class<?> arena = Class.forName("java.lang.foreign.Arena");
        sink = arena.getMethod("ofConfined").invoke(null);
        arena.getMethod("allocate", long.class).invoke(sink, 3 << 20);
    }

    /** The arguments are the rounds of work, and the number of idle virtual threads. */
    public static void main(String[] args) throws Exception {
        Sluggish.use();
        Ledger ledger = new Ledger();
        for (String name : new String[] {"<b>one</b>", "<b>two;\n</b>"}) start(name, () -> post(ledger));
        deadlock();
        deoptimize();
        litter();
        int rounds = Integer.parseInt(args[0]);
        for (int i = 0; i < rounds; i++) {
            most();
            least();
        }
        System.gc();
        for (int i = 0; i < rounds / 3; i++) later();
        if (args.length == 1) return;
        if (Runtime.version().feature() >= 22) useNewerLibrary(Integer.parseInt(args[1]));
        System.out.println("ready");
        System.in.read();
    }
}
