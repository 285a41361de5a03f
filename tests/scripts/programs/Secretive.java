import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.util.function.LongUnaryOperator;
import sun.misc.Unsafe;

/** Lets the optimizer and the class loaders meet values that come only from the environment. */
public class Secretive {
    record Pair(long first, String second) {}

    static final String WORD = System.getenv("WORD");
    static final long KEY = Long.parseUnsignedLong(System.getenv("KEY"), 16);
    static final long COPY = KEY;
    static final double REAL = Double.longBitsToDouble(KEY);
    static final Long BOXED = KEY;
    static final Pair PAIR = new Pair(KEY, WORD);
    static final byte[] SIZED = new byte[Integer.parseInt(System.getenv("SIZE"))];
    static final MethodHandle BOUND = bind();
    static final LongUnaryOperator CAPTURING = capture(KEY);
    /** It is overwritten. */
    static final long POKED = Math.max(1L, 2L);
    /** This one follows from the class file. */
    static final int PLAIN = Math.max(3, 11);

    public static class Template {
        public static String text() {
            LongUnaryOperator lambda = x -> x + 1;
            return "XXXXXXXXXXXXXXXX".substring((int) lambda.applyAsLong(0));
        }
    }

    static MethodHandle bind() {
        try {
            MethodType type = MethodType.methodType(long.class, long.class, long.class);
            return MethodHandles.insertArguments(MethodHandles.lookup().findStatic(Long.class, "sum", type), 0, KEY);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static LongUnaryOperator capture(long value) {
        return x -> x ^ value;
    }

    static long step(int way, long x) throws Throwable {
        return switch (way) {
            case 0 -> ofStatics(x);
            case 1 -> ofBox(x);
            case 2 -> ofRecord(x);
            case 3 -> ofLength(x);
            case 4 -> ofHandle(x);
            case 5 -> ofLambda(x);
            case 6 -> ofPoked(x);
            default -> ofText(x);
        };
    }

    static long ofStatics(long x) { return (x ^ KEY) * 31 + (x & COPY) + (x < REAL ? 1 : 0); }
    static long ofPoked(long x) { return x ^ POKED; }
    static long ofBox(long x) { return x ^ BOXED; }
    static long ofRecord(long x) { return x ^ PAIR.first(); }
    static long ofLength(long x) { return x * SIZED.length; }
    static long ofHandle(long x) throws Throwable { return (long) BOUND.invokeExact(x); }
    static long ofLambda(long x) { return CAPTURING.applyAsLong(x); }
    static long ofText(long x) { return x * WORD.hashCode() + WORD.charAt(3) + PAIR.second().length(); }

    static long ofClassFile() {
        long sum = 0;
        for (int i = 0; i < 300_000; i++) sum += i % PLAIN;
        return sum;
    }

    /** Its code source is the folder, which has a file of that name but with other bytes. */
    static Object runClassFromMemory() throws Exception {
        byte[] template = Secretive.class.getResourceAsStream("Secretive$Template.class").readAllBytes();
        byte[] bytes = new String(template, StandardCharsets.ISO_8859_1).replace("X".repeat(16), WORD)
                .getBytes(StandardCharsets.ISO_8859_1);
        MethodHandles.lookup().defineHiddenClass(bytes, true);
        return new ClassLoader() {
            final Class<?> defined = defineClass(null, bytes, 0, bytes.length, Secretive.class.getProtectionDomain());
        }.defined.getMethod("text").invoke(null);
    }

    static void poke() throws ReflectiveOperationException {
        Field instance = Unsafe.class.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Unsafe unsafe = (Unsafe) instance.get(null);
        Field field = Secretive.class.getDeclaredField("POKED");
        unsafe.putLong(unsafe.staticFieldBase(field), unsafe.staticFieldOffset(field), KEY);
    }

    public static void main(String[] arguments) throws Throwable {
        poke();
        WORD.intern();
        try {
            Class.forName(WORD);
        } catch (ClassNotFoundException expected) {
            System.out.println(runClassFromMemory());
        }
        long sum = ofClassFile();
        for (int way = 0; way < 8; way++) {
            for (int i = 0; i < 100_000; i++) sum += step(way, sum + i);
        }
        System.out.println(String.format("%x", sum));
    }
}
