import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Executable;
import java.lang.reflect.Modifier;
import java.util.SplittableRandom;
import java.util.function.Supplier;

/** Draws the arguments of one round's calls, with a liking for edges. */
final class IntrinsicArguments {
    private static final long[] INTEGERS = {0, 1, -1, 2, 127, 128, -128, -129, 255, 256, 0x7fff, 0x8000, 0xffff,
        Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 31, 1L << 32, 3037000499L, 3037000500L, Long.MAX_VALUE,
                Long.MIN_VALUE};
    private static final double[] REALS = {0.0, -0.0, 1, -1, 0.5, -0.5, 1.5, 2.5, -2.5, 2, 3, 10, -10,
            0.49999999999999994,
        Math.PI, 709.9, -745.2, 0x1p52, 0x1p52 - 0.5, 0x1p63, Float.MAX_VALUE, Float.MIN_VALUE, Double.MAX_VALUE,
        Double.MIN_VALUE, Double.MIN_NORMAL, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN,
        Double.longBitsToDouble(-1)};
    private static final int[] LENGTHS = {0, 1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129,
            260};

    /** With the receiver's first. */
    final Class<?>[] types;
    final Executable method;
    final int round;
    boolean isHostile;
    private SplittableRandom random;
    private final long roundSeed;
    private int steadyDraws;

    IntrinsicArguments(Executable method, SplittableRandom random, int round) {
        this.method = method;
        this.random = random;
        this.round = round;
        types = typesOf(method);
        roundSeed = random.nextLong();
    }

    static Class<?>[] typesOf(Executable method) {
        MethodType type = MethodType.methodType(void.class, method.getParameterTypes());
        if (!Modifier.isStatic(method.getModifiers())) type = type.insertParameterTypes(0, method.getDeclaringClass());
        return type.parameterArray();
    }

    void beginCall(boolean hostile) {
        isHostile = hostile;
        steadyDraws = 0;
    }

    /** Draws the same for each call of the round, so that a caller can have it as a constant. */
    <T> T steady(Supplier<T> draw) {
        SplittableRandom varying = random;
        random = new SplittableRandom(roundSeed + steadyDraws++);
        T value = draw.get();
        random = varying;
        return value;
    }

    <T> T sometimesSteady(Supplier<T> draw) {
        return steady(() -> oneIn(2)) && round % 3 == 2 ? steady(draw) : draw.get();
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    boolean oneIn(int count) {
        return below(count) == 0;
    }

    @SafeVarargs
    final <T> T pick(T... choices) {
        return choices[below(choices.length)];
    }

    int length() {
        return oneIn(2) ? LENGTHS[below(LENGTHS.length)] : below(40);
    }

    /** Room before or after a range. */
    int margin() {
        return oneIn(2) ? 0 : below(20);
    }

    long integer() {
        return oneIn(2) ? INTEGERS[below(INTEGERS.length)] : random.nextLong() >> below(64);
    }

    double real() {
        return oneIn(2) ? REALS[below(REALS.length)]
                : oneIn(3) ? Double.longBitsToDouble(random.nextLong()) : (below(4001) - 2000) / pick(1.0, 4.0, 77.0);
    }

    Object value(Class<?> type) {
        if (type == boolean.class) return oneIn(2);
        if (type == byte.class) return (byte) integer();
        if (type == char.class) return (char) integer();
        if (type == short.class) return (short) integer();
        if (type == int.class) return (int) integer();
        if (type == long.class) return integer();
        if (type == float.class) return (float) real();
        if (type == double.class) return real();
        if (type == Integer.class) return below(100);
        return type == String.class || oneIn(2) ? pick("a", "b", "c", null) : (Object) below(3);
    }

    Object[] values() {
        Object[] values = new Object[types.length];
        for (int i = 0; i < values.length; i++) {
            Class<?> type = types[i];
            values[i] = sometimesSteady(() -> value(type));
        }
        return values;
    }

    byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        if (oneIn(10)) java.util.Arrays.fill(bytes, (byte) -1);
        else random.nextBytes(bytes);
        return bytes;
    }

    Object array(Class<?> element, int length) {
        if (element == byte.class) return bytes(length);
        Object array = Array.newInstance(element, length);
        if (array instanceof int[] ints) {
            boolean isFull = oneIn(10);
            for (int i = 0; i < length; i++) ints[i] = isFull ? -1 : random.nextInt();
            return ints;
        }
        // Seven values in turn show a misplaced element, and are quick to draw.
        for (int i = 0; i < Math.min(length, 7); i++) Array.set(array, i, value(element));
        for (int i = 7; i < length; i++) Array.set(array, i, Array.get(array, i - 7));
        return array;
    }

    /** Few different letters, so that searches find some, and at times one from the edge of a charset. */
    char[] text(int length) {
        char[] text = new char[length];
        long bits = random.nextLong();
        for (int i = 0; i < length; i++) text[i] = (char) ('a' + (bits >>> i * 5 & bits >>> i / 8 & 1));
        while (length > 0 && oneIn(2)) text[oneIn(4) ? length - 1 : below(length)] = letter();
        return text;
    }

    char letter() {
        return pick('a', 'b', '\0', '\u007f', '\u0080', '\u00ff', '\u0100', '\u0161', '\u6100', '\u8000', '\uffff');
    }

    /** Spoils one argument: a null, an array that is passed twice, or an int that is a little or far off. */
    void spoil(Object[] arguments, boolean mayAlias) {
        int at = below(types.length);
        if (arguments[at] instanceof Integer number && types[at] == int.class) {
            arguments[at] = pick(-1, 0, number + 1, number - 1, number + 20, Integer.MIN_VALUE, Integer.MAX_VALUE,
                    Integer.MAX_VALUE - number, number + (1 << 30));
        } else if (!types[at].isPrimitive()) {
            Object twin = arguments[below(types.length)];
            arguments[at] = mayAlias && types[at].isInstance(twin) && twin != arguments[at] ? twin : null;
        }
    }
}
