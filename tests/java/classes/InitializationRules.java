/** The order of JVMS 5.5, and what a failure leaves behind. */
public class InitializationRules {
    static int note(String name) {
        System.out.println("  " + name);
        return 1;
    }

    static int fail(RuntimeException e) {
        throw e;
    }

    interface Root { int X = note("Root"); default void root() {} }
    interface Bare extends Root { int X = note("Bare"); void bare(); }
    interface Rich extends Bare { int X = note("Rich"); private void rich() {} }
    interface Alone extends Root { int Y = note("Alone"); }
    static class Base { static int inherited = note("Base sees " + Heir.late); }
    abstract static class Heir extends Base implements Rich { static int late = note("Heir"); }
    static class Holder { static int field = note("Holder"); }
    static class Alias extends Holder { static { note("Alias"); } }

    static class Throws { static int x = fail(new IllegalStateException("no")); }
    static class ThrowsError { static { if (true) throw new AssertionError(); } }
    static class BadBase { static int x = fail(new ArithmeticException()); }
    static class BadHeir extends BadBase { static int y = note("BadHeir"); }

    static class Slow {
        static int value;
        static int seen;
        static final Thread reader = new Thread(new Reader());

        static {
            reader.start();
            java.util.concurrent.locks.LockSupport.parkNanos(30_000_000);
            value = 42;
        }
    }

    static class Reader implements Runnable {
        public void run() { Slow.seen = Slow.value; }
    }

    public static void main(String[] args) throws InterruptedException {
        Forge.show("array", () -> new Heir[1].length);
        Forge.show("interface", () -> Alone.Y);
        Forge.show("inherited field", () -> Alias.field);
        Forge.show("class", () -> Heir.late);
        for (int round = 0; round < 2; round++) {
            Forge.show("exception", () -> Throws.x);
            Forge.show("error", ThrowsError::new);
            Forge.show("superclass", () -> BadHeir.y);
        }
        try {
            Throws.x++;
        } catch (NoClassDefFoundError e) {
            System.out.println("first failure in " + e.getCause().getStackTrace()[0].getMethodName());
        }
        Slow.reader.join();
        System.out.println("another thread waited for " + Slow.seen);
    }
}
