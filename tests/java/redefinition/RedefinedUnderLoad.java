// flags: -XX:OptimizerThreshold=300
import java.lang.invoke.*;
import java.lang.management.*;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.function.IntUnaryOperator;

/**
 * Two classes are redefined over and over while threads run them. Each call gives the value of a
 * version that was current during it, and memory stays flat. The arguments are rounds and a seed.
 */
public class RedefinedUnderLoad {
    static final int ORIGINAL = 0x51f3a7c9, TURNS = 40;
    static final Churned PLAIN = new Churned();
    static final IntUnaryOperator[] OPERATORS = {PLAIN, new Churned() {}, new ChurnedToo()};
    static final MethodHandle HANDLE;
    static int[] values;
    static volatile int begun, done;
    static volatile boolean isOver;

    static {
        try {
            HANDLE = MethodHandles.lookup().findStatic(Churned.class, "value", MethodType.methodType(int.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static int call(int way) throws Throwable {
        return switch (way) {
            case 0 -> Churned.value();
            case 1 -> (int) HANDLE.invokeExact();
            case 2 -> PLAIN.locked();
            case 3 -> new Churned().made;
            case 4 -> PLAIN.caught();
            default -> OPERATORS[way - 5].applyAsInt(TURNS);
        };
    }

    static void check(int way) {
        int oldest = done, value;
        try {
            value = call(way);
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
        for (int round = begun; round >= oldest; round--) {
            if (values[round] == value) return;
        }
        System.out.println("way " + way + " gave " + value + " after round " + oldest);
    }

    static String textOf(int value) {
        return new String(ByteBuffer.allocate(4).putInt(value).array(), StandardCharsets.ISO_8859_1);
    }

    static long metadata() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getUsed();
    }

    public static void main(String[] args) throws Exception {
        int rounds = args.length > 0 ? Integer.parseInt(args[0]) : 1000;
        Random random = new Random(args.length > 1 ? Long.parseLong(args[1]) : 13);
        values = random.ints(rounds + 1).map(value -> value % 8 == 0 ? ORIGINAL : value).toArray();
        values[0] = ORIGINAL;
        Class<?>[] classes = {Churned.class, ChurnedToo.class};
        byte[][] files = {Redefiner.fileOf("Churned"), Redefiner.fileOf("ChurnedToo")};
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            Random own = new Random(random.nextLong());
            threads.add(new Thread(() -> {
                for (int calls = 1; !isOver; calls++) {
                    check(own.nextInt(8));
                    if (calls % 16 == 0) Thread.yield();
                }
            }));
            threads.get(i).start();
        }
        long early = metadata();
        for (int round = 1; round <= rounds; round++) {
            byte[][] next = new byte[2][];
            for (int i = 0; i < 2; i++) next[i] = Redefiner.swap(files[i], textOf(ORIGINAL), textOf(values[round]));
            begun = round;
            String error = Redefiner.redefineAll(classes, next);
            if (!error.equals("NONE")) System.out.println(error + " in round " + round);
            done = round;
            // Now and then a version lasts long enough to be optimized and inlined.
            for (int calls = random.nextInt(200) == 0 ? 4000 : 4; calls > 0; calls--) check(random.nextInt(8));
            if (round == rounds / 4) early = metadata();
        }
        isOver = true;
        for (Thread thread : threads) thread.join();
        long growth = metadata() - early;
        System.out.println(growth < 1 << 20 ? "flat" : "grew by " + growth);
    }
}

class Churned implements IntUnaryOperator {
    static final RuntimeException SIGNAL = new RuntimeException();
    int made = RedefinedUnderLoad.ORIGINAL;

    static int value() { return RedefinedUnderLoad.ORIGINAL; }
    synchronized int locked() { return value(); }

    int caught() {
        int before = RedefinedUnderLoad.ORIGINAL;
        try {
            throw SIGNAL;
        } catch (RuntimeException e) {
            return before == RedefinedUnderLoad.ORIGINAL ? before : 0;
        }
    }

    /** Gives another value if the frame changes its code on the way. */
    public int applyAsInt(int turns) {
        long sum = 0;
        for (int i = 0; i < turns; i++) {
            int value = RedefinedUnderLoad.ORIGINAL;
            sum += value;
        }
        return (int) (sum / turns);
    }
}

class ChurnedToo implements IntUnaryOperator {
    public int applyAsInt(int depth) {
        if (depth > 0) applyAsInt(depth / 4);
        return RedefinedUnderLoad.ORIGINAL;
    }
}
