import java.nio.file.*;
import java.util.*;

/** Uses every area, and checks what it gets. With an argument, it first locks its memory. */
public class Crowded {
    static native int lockMemory();

    static int nest(Object lock, int depth) {
        synchronized (lock) {
            return depth == 0 ? 0 : 1 + nest(depth % 2 == 0 ? lock : new Object(), depth - 1);
        }
    }

    static void checkNewArraysAreZero() {
        List<long[]> kept = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            long[] array = new long[100_000];
            for (long value : array) if (value != 0) throw new AssertionError("not zero");
            Arrays.fill(array, -1);
            kept.add(array);
        }
    }

    static void checkOldObjectsKeepYoungOnes() {
        String[] old = new String[1000];
        System.gc();
        for (int i = 0; i < 500_000; i++) old[i % 1000] = "#" + i;
        for (int i = 0; i < 1000; i++) {
            if (!old[i].equals("#" + (499_000 + i))) throw new AssertionError(old[i]);
        }
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            System.loadLibrary("crowd");
            if (lockMemory() != 0) throw new AssertionError("mlockall");
        }
        for (int round = 0; round < 3; round++) {
            checkNewArraysAreZero();
            checkOldObjectsKeepYoungOnes();
            if (nest(new Object(), 2000) != 2000) throw new AssertionError("locks");
        }
        for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
            if (!line.startsWith("VmHWM")) continue;
            System.out.println("small: " + (Long.parseLong(line.replaceAll("\\D", "")) < 250_000));
        }
        System.out.println("heap: " + (Runtime.getRuntime().maxMemory() >> 20));
    }
}
