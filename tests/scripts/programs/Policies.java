import java.nio.file.Files;
import java.nio.file.Path;

/** Does what the newer JDKs' options allow, warn of or forbid, and prints whether it happened. */
public class Policies {
    static volatile boolean happened;

    static class Finalized {
        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            happened = true;
        }
    }

    static long residentBytes() throws Exception {
        return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]) * 4096;
    }

    @SuppressWarnings({"deprecation", "removal"})
    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "finalized" -> {
                new Finalized();
                for (int i = 0; i < 5 && !happened; i++) {
                    System.gc();
                    System.runFinalization();
                }
            }
            case "stack" -> {
                long size = 64 << 20, before = residentBytes();
                var measure = new java.util.concurrent.FutureTask<>(Policies::residentBytes);
                new Thread(null, measure, "large", size).start();
                happened = measure.get() - before > size / 2;
            }
            case "carrier" -> {
                Runnable look = () -> happened = java.util.Arrays.toString(new Throwable().getStackTrace())
                        .contains("ForkJoinWorkerThread.run");
                ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, look)).join();
            }
            case "unsafe" -> {
                var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
                field.setAccessible(true);
                happened = ((sun.misc.Unsafe) field.get(null)).allocateMemory(8) != 0;
            }
            case "native" -> {
                System.loadLibrary("descriptors");
                happened = true;
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
        System.out.println(args[0] + "=" + happened);
    }
}
