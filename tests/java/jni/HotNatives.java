import java.util.Objects;
import java.util.function.Supplier;

/** A native method does the same once it has a stub of its own. */
public class HotNatives {
    static native double weigh(byte a, float b, long c, Object d, char e, double f, double g, double h, double i,
            double j, double k, double l, float m, Object n, Object o, short p);
    static native byte asByte(int bits);
    static native boolean asBoolean(int bits);
    native Object either(Object other, boolean takesOther);
    static native String untidy(int depth);
    static native int version();
    static native void rebind(boolean unregisters);

    static int bottoms;
    static boolean throwing;

    static void below(int depth) {
        if (depth > 0) {
            if (!untidy(depth - 1).equals("kept")) throw new AssertionError();
        } else if (throwing) {
            throw new IllegalStateException();
        } else if (++bottoms % 200 == 0) {
            System.gc();
        }
    }

    static void repeat(String name, Supplier<Object> step) {
        Object first = step.get();
        System.out.println(name + " " + first);
        for (int i = 0; i < 500; i++) {
            Object next = step.get();
            if (!Objects.equals(first, next)) System.out.println(name + " became " + next + " at " + i);
        }
    }

    static int overflow() {
        return asByte(1) + overflow();
    }

    public static void main(String[] arguments) {
        System.loadLibrary("hot_natives");
        repeat("arguments", () -> weigh((byte) -1, 2, -3, "", '\uffff', 6, 7, 8, 9, 10, 11, 12, 13, null, "", (short) -16));
        repeat("narrow", () -> asByte(0x1ff) + " " + asBoolean(0x100) + " " + asBoolean(2));
        HotNatives receiver = new HotNatives();
        repeat("references", () -> (receiver.either("other", false) == receiver) + " " + receiver.either("other", true)
                + " " + receiver.either(null, true));
        repeat("frames", () -> untidy(4));
        throwing = true;
        repeat("thrown", () -> {
            try {
                return untidy(1);
            } catch (IllegalStateException e) {
                return e.getStackTrace()[1] + " " + e.getStackTrace()[3];
            }
        });
        repeat("bound", HotNatives::version);
        rebind(false);
        repeat("registered", HotNatives::version);
        rebind(true);
        repeat("unregistered", HotNatives::version);
        try {
            overflow();
        } catch (StackOverflowError e) {
            System.out.println("overflowed");
        }
    }
}
