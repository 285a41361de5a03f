import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;

/** Prints what a flag changes, for each argument. Any other word is the name of a flag. */
public class Flagged {
    public static void main(String[] args) throws Exception {
        for (String what : args) System.out.println(what + "=" + fact(what));
    }

    static Object fact(String what) throws Exception {
        return switch (what) {
            case "boxes" -> sharedBoxes();
            case "depth" -> new Throwable().getStackTrace().length;
            case "caught" -> caught();
            case "hashes" -> -new Object().hashCode() + new Object().hashCode();
            case "nice" -> niceValue();
            case "heap" -> Runtime.getRuntime().maxMemory() >> 20;
            case "huge" -> Files.readString(Path.of("/proc/self/smaps")).contains(" hg");
            case "padding" -> padding();
            case "twice" -> new Parallel().definesTwice();
            case "locked" -> new Parallel().isLockedWhileLoading();
            case "stall" -> collectBesideCopying();
            case "socket" -> Files.exists(Path.of("/tmp/.java_pid" + ProcessHandle.current().pid()));
            default -> ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                    .getVMOption(what).getValue();
        };
    }

    static boolean isShared(int i) { return Integer.valueOf(i) == Integer.valueOf(i); }

    static int sharedBoxes() {
        int shared = 0;
        for (int i = 0; i < 200_000; i++) shared += isShared(i % 10_000) ? 1 : 0;
        return shared / 20;
    }

    // The last one is thrown and caught within optimized code.
    static int throwAndCatch(RuntimeException exception) {
        try {
            throw exception;
        } catch (RuntimeException e) {
            return 1;
        }
    }

    static int caught() {
        RuntimeException usual = new IllegalStateException("usual");
        RuntimeException last = new IllegalStateException("the last one");
        int count = 0;
        for (int i = 0; i < 20_000; i++) count += throwAndCatch(usual);
        return count + throwAndCatch(last);
    }

    static int padding() throws Exception {
        var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        var unsafe = (sun.misc.Unsafe) field.get(null);
        Class<?> cell = Class.forName("java.util.concurrent.atomic.Striped64$Cell");
        return (int) unsafe.objectFieldOffset(cell.getDeclaredField("value")) - 8;
    }

    static final class Parallel extends ClassLoader {
        static { registerAsParallelCapable(); }

        private boolean wasLocked;

        boolean definesTwice() throws Exception {
            byte[] bytes = getResourceAsStream("Show.class").readAllBytes();
            Class<?> first = defineClass("Show", bytes, 0, bytes.length);
            try {
                return defineClass("Show", bytes, 0, bytes.length) == first;
            } catch (LinkageError e) {
                return false;
            }
        }

        boolean isLockedWhileLoading() throws Exception {
            Class.forName("Show", false, this);
            return wasLocked;
        }

        @Override
        public Class<?> loadClass(String name) throws ClassNotFoundException {
            wasLocked = Thread.holdsLock(this);
            return super.loadClass(name);
        }
    }

    // A thread does not stop within one copy of an array.
    static String collectBesideCopying() {
        Thread copier = new Thread(() -> {
            byte[] bytes = new byte[16 << 20];
            while (true) System.arraycopy(bytes, 0, bytes, 1, bytes.length - 1);
        });
        copier.setDaemon(true);
        copier.start();
        for (int i = 0; i < 100; i++) System.gc();
        return "over";
    }

    static String niceValue() throws Exception {
        String[] fields = new String[1];
        Thread thread = new Thread(() -> {
            try {
                fields[0] = Files.readString(Path.of("/proc/thread-self/stat"));
            } catch (java.io.IOException e) {
                throw new java.io.UncheckedIOException(e);
            }
        }, "low");
        thread.setPriority(Thread.MIN_PRIORITY);
        thread.start();
        thread.join();
        return fields[0].split(" ")[18];
    }
}
