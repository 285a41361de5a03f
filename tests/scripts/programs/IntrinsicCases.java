// flags: --add-exports=java.base/jdk.internal.util=ALL-UNNAMED
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import javax.crypto.spec.SecretKeySpec;
import jdk.internal.misc.Unsafe;
import jdk.internal.util.Preconditions;

/** For each intrinsic: how to draw its arguments, and what to look at after the call. */
public final class IntrinsicCases {
    /** What a hostile call may do to ordinary arguments. */
    enum Spoiling {
        /** The method trusts its caller, or the case draws its own bad arguments. */
        NONE,
        RANGES,
        RANGES_AND_ALIASES,
    }

    /**
     * `arguments` may go on past the parameters, with notes for `view`. That gives what is compared,
     * from the arguments and the result. A `probe` stands in for a direct call.
     */
    record Case(Spoiling spoiling, Function<IntrinsicArguments, Object[]> arguments,
            BiFunction<Object[], Object, Object> view, Function<Object[], Object> probe) {
        Object[] draw(IntrinsicArguments draw, boolean isHostile) {
            draw.beginCall(isHostile);
            Object[] drawn = arguments.apply(draw);
            if (isHostile && spoiling != Spoiling.NONE) draw.spoil(drawn, spoiling == Spoiling.RANGES_AND_ALIASES);
            return drawn;
        }
    }

    public static class Fields implements Cloneable {
        static boolean staticBoolean;
        static byte staticByte;
        static char staticChar;
        static short staticShort;
        static int staticInt;
        static long staticLong;
        static float staticFloat;
        static double staticDouble;
        static Object staticReference;
        boolean aBoolean;
        byte aByte;
        char aChar;
        short aShort;
        int aInt;
        long aLong;
        float aFloat;
        double aDouble;
        Object aReference;

        Object[] values() {
            return all(getClass(), aBoolean, aByte, aChar, aShort, aInt, aLong, aFloat, aDouble, aReference);
        }

        static Object[] staticValues() {
            return all(staticBoolean, staticByte, staticChar, staticShort, staticInt, staticLong, staticFloat,
                    staticDouble, staticReference);
        }
    }

    public static class MoreFields extends Fields {}

    protected interface Nested {}

    private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    private static final int MEMORY_BYTES = 1024;
    // The internal Unsafe has another type for it in each version.
    private static final long FIRST_ELEMENT = sun.misc.Unsafe.ARRAY_BYTE_BASE_OFFSET;
    private static final long MEMORY = UNSAFE.allocateMemory(MEMORY_BYTES);
    private static final Class<?>[] ELEMENTS = {boolean.class, byte.class, char.class, short.class, int.class,
            long.class,
        float.class, double.class, Object.class, String.class, Integer.class};
    private static final Class<?>[] CLASSES = {Object.class, String.class, Integer.class, Number.class, Fields.class,
        MoreFields.class, Nested.class, Cloneable.class, Comparable.class, AbstractList.class, Class.class,
                Spoiling.class,
        int.class, void.class, int[].class, Object[].class, String[].class, Nested[][].class};
    private static final Map<String, Case> CASES = new HashMap<>();

    /** Null if there is none. Overloads share a case, which goes by the types of the parameters. */
    static Case of(Executable method) {
        String holder = method.getDeclaringClass().getName();
        return CASES.get(holder.substring(holder.lastIndexOf('.') + 1) + "."
                + (method instanceof Constructor ? "<init>" : method.getName()));
    }

    private static void add(String holders, String names, Case rules) {
        for (String holder : holders.split(" ")) {
            for (String name : names.split(" ")) CASES.put(holder + "." + name, rules);
        }
    }

    private static void add(String holders, String names, Spoiling spoiling, Function<IntrinsicArguments,
            Object[]> arguments,
            BiFunction<Object[], Object, Object> view) {
        add(holders, names, new Case(spoiling, arguments, view, null));
    }

    /** For a method that checks its arguments. */
    private static void checked(String holders, String names, Function<IntrinsicArguments, Object[]> arguments) {
        add(holders, names, Spoiling.RANGES_AND_ALIASES, arguments, IntrinsicCases::all);
    }

    private static void asDrawn(String holders, String names, Function<IntrinsicArguments, Object[]> arguments) {
        add(holders, names, Spoiling.NONE, arguments, IntrinsicCases::all);
    }

    private static Object[] all(Object... values) {
        return values;
    }

    static Object field(Class<?> holder, Object object, String name) {
        return UNSAFE.getReference(object, UNSAFE.objectFieldOffset(holder, name));
    }

    static Object staticField(Class<?> holder, String name) {
        return UNSAFE.getReference(holder, staticOffset(holder, name));
    }

    private static long staticOffset(Class<?> holder, String name) {
        // Reflection hides some fields. This takes the name of a static one as well.
        return UNSAFE.objectFieldOffset(holder, name);
    }

    static {
        probes();
        objects();
        classes();
        unsafe();
        numbers();
        strings();
        arrays();
        codes();
        bigIntegers();
        cryptography();
    }

    private static void probes() {
        Function<Function<Object[], Object>, Case> probe = use ->
                new Case(Spoiling.NONE, d -> all(d.value(int.class), d.below(24)), IntrinsicCases::all, use);
        add("MethodHandle", "invokeBasic linkToStatic linkToSpecial linkToVirtual linkToInterface",
                probe.apply(IntrinsicCallerProbes::linkers));
        add("Object", "<init>", probe.apply(IntrinsicCallerProbes::constructor));
        add("Throwable", "fillInStackTrace", probe.apply(IntrinsicCallerProbes::trace));
        add("Method", "invoke", probe.apply(IntrinsicCallerProbes::caller));
        add("Reflection", "getCallerClass", probe.apply(IntrinsicCallerProbes::caller));
    }

    private static Fields fields(IntrinsicArguments d, Fields fields) {
        fields.aBoolean = d.oneIn(2);
        fields.aLong = d.integer();
        fields.aInt = (int) d.integer();
        fields.aShort = (short) (fields.aChar = (char) (fields.aByte = (byte) d.integer()));
        fields.aFloat = (float) (fields.aDouble = d.real());
        fields.aReference = d.value(Object.class);
        return fields;
    }

    /** In most rounds the ordinary calls keep to one class, and the hostile ones do not. */
    private static Object object(IntrinsicArguments d) {
        int steadyKind = (d.round / 3 + d.steady(() -> d.below(2))) % 4;
        Class<?> steadyElement = d.steady(() -> d.pick(ELEMENTS));
        boolean varies = d.isHostile || d.round % 3 == 0;
        return switch (varies ? d.below(6) : steadyKind) {
            case 0, 2 -> d.array(varies ? d.pick(ELEMENTS) : steadyElement, d.length());
            case 1 -> fields(d, new Fields());
            case 3 -> new Object();
            case 4 -> fields(d, new MoreFields());
            default -> new Nested[d.below(2)][];
        };
    }

    private static Object anything(IntrinsicArguments d) {
        return d.oneIn(2) ? d.value(Object.class) : object(d);
    }

    private static void objects() {
        checked("Object", "getClass", d -> all(object(d)));
        add("Object", "clone", Spoiling.RANGES, d -> all(object(d)), (a, copy) -> all(a, copy, copy == a[0]));
        // The first hash of an object comes from the native method.
        Function<IntrinsicArguments, Object[]> hashed = d -> {
            Object object = d.isHostile && d.oneIn(3) ? null : object(d);
            return all(object, d.oneIn(2) ? new int[] {System.identityHashCode(object)} : null);
        };
        BiFunction<Object[], Object, Object> isSameHash = (a, hash) ->
                all(hash.equals(0), hash.equals(a[1] instanceof int[] first ? first[0]
                        : System.identityHashCode(a[0])));
        add("System", "identityHashCode", Spoiling.NONE, hashed, isSameHash);
        add("Object", "hashCode", Spoiling.NONE, hashed, isSameHash);
        add("Thread", "currentThread", Spoiling.NONE, d -> all(), (a, thread) -> ((Thread) thread).getName());
        asDrawn("Thread", "onSpinWait", d -> all());
        checked("Reference", "reachabilityFence", d -> all(anything(d)));
        checked("AccessController", "ensureMaterializedForStackWalk", d -> all(anything(d)));
        add("Reference", "clear0", Spoiling.NONE, d -> all(new WeakReference<>(d.value(String.class))),
                (a, nothing) -> ((WeakReference<?>) a[0]).refersTo(null));
        add("System", "nanoTime", Spoiling.NONE, d -> all(new long[] {System.nanoTime()}),
                (a, now) -> ((long[]) a[0])[0] <= (long) now && (long) now <= System.nanoTime());
        add("System", "currentTimeMillis", Spoiling.NONE, d -> all(),
                (a, now) -> Math.abs(java.time.Instant.now().toEpochMilli() - (long) now) < 60_000);
        checked("Reference", "refersTo0", d -> {
            Object referent = d.value(Object.class);
            return all(d.oneIn(2) ? new WeakReference<>(referent) : new SoftReference<>(referent),
                    d.oneIn(2) ? referent : d.value(Object.class));
        });
        // The counts are for a profile, and being constant is the optimizer's to say.
        add("MethodHandleImpl", "profileBoolean", Spoiling.NONE, d -> all(d.oneIn(2), new int[2]),
                (a, same) -> all(a[0], same));
        add("MethodHandleImpl", "isCompileConstant", Spoiling.NONE, d -> all(new Object(), d.round % 6 == 5),
                (a, isConstant) -> (boolean) a[1] ? "either" : isConstant);
        checked("Preconditions", "checkIndex", d -> {
            int length = d.sometimesSteady(() -> d.oneIn(9) ? Integer.MAX_VALUE : 1 + d.length());
            int index = d.oneIn(3) ? length - 1 : d.below(length);
            Object formatter = d.oneIn(2) ? null
                    : Preconditions.outOfBoundsExceptionFormatter(StringIndexOutOfBoundsException::new);
            if (d.types[0] == int.class) return all(index, length, formatter);
            return d.isHostile ? all(d.integer(), d.integer(), formatter) : all((long) index << 20, (long) length << 20, formatter);
        });
    }

    private static Class<?> someClass(IntrinsicArguments d) {
        return d.round % 3 == 2 ? d.steady(() -> d.pick(CLASSES)) : d.pick(CLASSES);
    }

    private static int newLength(IntrinsicArguments d) {
        return d.isHostile && d.oneIn(2) ? d.pick(-1, Integer.MIN_VALUE) : d.length();
    }

    private static void classes() {
        checked("Class", "isArray isPrimitive isInterface getModifiers getSuperclass arrayType", d -> all(someClass(d)));
        Runnable hidden = () -> {};
        add("Class", "isHidden isRecord0", Spoiling.NONE,
                d -> all(d.oneIn(2) ? someClass(d) : d.pick(hidden.getClass(), Case.class)), (a, answer) -> answer);
        checked("Class", "isAssignableFrom", d -> all(someClass(d), d.pick(CLASSES)));
        checked("Class", "isInstance", d -> all(someClass(d), anything(d)));
        checked("Class", "cast", d -> {
            Class<?> type = someClass(d);
            Object object = anything(d);
            return all(type, d.isHostile || type.isInstance(object) ? object : null);
        });
        asDrawn("Reflection", "getClassAccessFlags", d -> all(someClass(d)));
        checked("Array", "getLength", d -> all(d.isHostile ? anything(d)
                : d.array(d.sometimesSteady(() -> d.pick(ELEMENTS)), d.length())));
        asDrawn("Array", "newArray", d -> {
            Class<?> element = d.round == 2 ? String.class : someClass(d);
            return all(d.isHostile && d.oneIn(6) ? null : element, newLength(d));
        });
        asDrawn("Unsafe", "allocateInstance", d -> all(UNSAFE, d.round == 2 ? Fields.class : someClass(d)));
    }

    private static long inMemory(byte[] bytes) {
        UNSAFE.copyMemory(bytes, FIRST_ELEMENT, null, MEMORY, bytes.length);
        return MEMORY;
    }

    /** A field, a static field, an element, some bytes of a byte[], or memory outside the heap. */
    private static Object[] access(IntrinsicArguments d, String name, Class<?> type) {
        int size = UNSAFE.arrayIndexScale(type.arrayType());
        int at = d.sometimesSteady(() -> d.method.getName().endsWith("Unaligned") ? d.below(3 * size + 1)
                : d.below(4) * size);
        Object[] arguments = new Object[d.types.length];
        Object[] place = switch ((d.round + d.round / 6) % (type.isPrimitive() ? 5 : 3)) {
            case 2 -> all(fields(d, new Fields()), UNSAFE.objectFieldOffset(Fields.class, "a" + name));
            case 0 -> all(Fields.class, staticOffset(Fields.class, "static" + name));
            case 1 -> all(d.array(type, 4), FIRST_ELEMENT + at - at % size);
            case 3 -> all(d.bytes(32), FIRST_ELEMENT + at);
            default -> all(null, inMemory(d.bytes(32)) + at);
        };
        arguments[0] = UNSAFE;
        System.arraycopy(place, 0, arguments, 1, 2);
        for (int i = 3; i < arguments.length; i++) arguments[i] = d.value(type);
        if (arguments.length == 5 && d.oneIn(2)) {
            if (type == int.class) arguments[3] = UNSAFE.getInt(place[0], (long) place[1]);
            else if (type == long.class) arguments[3] = UNSAFE.getLong(place[0], (long) place[1]);
            else arguments[3] = UNSAFE.getReference(place[0], (long) place[1]);
        }
        return arguments;
    }

    private static void unsafe() {
        asDrawn("Unsafe", "loadFence storeFence fullFence", d -> all(UNSAFE));
        add("Unsafe", "allocateMemory0", Spoiling.NONE, d -> all(UNSAFE, d.isHostile ? Long.MAX_VALUE : 8L + d.below(64)),
                (a, address) -> {
            if ((long) address == 0) return "none";
            UNSAFE.putLong((long) address, (long) a[1]);
            return UNSAFE.getLong((long) address);
        });
        // The same arguments are used many times, and only null can be freed twice.
        asDrawn("Unsafe", "freeMemory0", d -> all(UNSAFE, 0L));
        asDrawn("Unsafe", "copyMemory0", d -> {
            int count = d.length(), from = d.margin(), to = d.margin();
            byte[] source = d.bytes(Math.max(from, to) + count);
            byte[] target = d.oneIn(2) ? source : d.bytes(to + count + d.margin());
            return all(UNSAFE, source, FIRST_ELEMENT + from, target, FIRST_ELEMENT + to, (long) count);
        });
        asDrawn("Unsafe", "setMemory0", d -> {
            int count = d.length(), from = d.margin();
            return all(UNSAFE, d.bytes(from + count + d.margin()), FIRST_ELEMENT + from, (long) count, d.value(byte.class));
        });
        for (Class<?> type : List.of(ELEMENTS).subList(0, 9)) {
            String name = type.isPrimitive() ? type.getName().toUpperCase().charAt(0) + type.getName().substring(1)
                    : "Reference";
            String names = "get# put# get#Volatile put#Volatile put#Release put#Opaque get#Unaligned put#Unaligned"
                    + " compareAndSet# compareAndExchange# getAndSet# getAndAdd#";
            add("Unsafe", names.replace("#", name), Spoiling.NONE, d -> access(d, name, type), (a, result) -> {
                byte[] memory = new byte[32];
                if (a[1] == null) UNSAFE.copyMemory(null, MEMORY, memory, FIRST_ELEMENT, memory.length);
                return all(a[1] == null ? memory : a[1] == Fields.class ? Fields.staticValues() : a[1],
                        Arrays.copyOfRange(a, 3, a.length), result);
            });
        }
    }

    /** Java leaves open which NaN an operation gives. */
    private static Object withOneNaN(Object number) {
        return Double.isNaN(((Number) number).doubleValue()) ? "NaN" : number;
    }

    /** Both results are within one unit in the last place of the true one, and so are equal or neighbours. */
    private static void inexact(String name, ToDoubleFunction<Object[]> strict) {
        add("Math", name, Spoiling.NONE, d -> d.round == 2 && name.equals("pow") ? all(d.real(), 2.0) : d.values(),
                (a, result) -> {
            double wanted = strict.applyAsDouble(a), actual = (double) result;
            boolean isNear = Double.isFinite(wanted) && wanted != 0 && Math.abs(actual - wanted) <= Math.ulp(wanted);
            return all(a, isNear ? "near" : withOneNaN(actual), "~", withOneNaN(actual));
        });
    }

    private static void numbers() {
        asDrawn("Float", "floatToRawIntBits intBitsToFloat", IntrinsicArguments::values);
        add("Float", "floatToFloat16", Spoiling.NONE,
                d -> d.oneIn(2) ? d.values() : all(Math.scalb(d.below(8192) - 4096f, d.below(48) - 40)),
                (a, half) -> all(a, ((short) half & 0x7fff) > 0x7c00 ? "NaN" : half));
        add("Float", "float16ToFloat", Spoiling.NONE, IntrinsicArguments::values,
                (a, result) -> all(a, withOneNaN(result)));
        asDrawn("Double", "doubleToRawLongBits longBitsToDouble", IntrinsicArguments::values);
        asDrawn("Integer Long", "bitCount numberOfLeadingZeros numberOfTrailingZeros reverseBytes",
                IntrinsicArguments::values);
        asDrawn("Integer Long", "compress expand", IntrinsicArguments::values);
        asDrawn("Long", "stringSize", d -> all(d.oneIn(2) ? d.integer() : (long) Math.pow(10, d.below(19)) - d.below(2)));
        asDrawn("Long", "getChars", d -> all(d.integer(), 20 + d.below(4), d.bytes(24)));
        asDrawn("Math", "round", IntrinsicArguments::values);
        add("Character Short Integer Long", "valueOf", Spoiling.NONE, IntrinsicArguments::values,
                (a, box) -> all(a, box, box.getClass(), box == a[0]));
        add("Math StrictMath", "min max abs sqrt floor ceil rint fma multiplyHigh", Spoiling.NONE,
                IntrinsicArguments::values,
                (a, result) -> all(a, withOneNaN(result)));
        asDrawn("Math", "multiplyExact", d -> d.isHostile ? d.values() : all(d.integer() >> 32, d.integer() >> 31));
        inexact("sin", a -> StrictMath.sin((double) a[0]));
        inexact("cos", a -> StrictMath.cos((double) a[0]));
        inexact("tan", a -> StrictMath.tan((double) a[0]));
        inexact("log", a -> StrictMath.log((double) a[0]));
        inexact("log10", a -> StrictMath.log10((double) a[0]));
        inexact("exp", a -> StrictMath.exp((double) a[0]));
        inexact("pow", a -> StrictMath.pow((double) a[0], (double) a[1]));
    }

    private enum Coder {
        LATIN1,
        UTF16,
        CHARS;

        Object encode(char[] text) {
            if (this == CHARS) return text;
            ByteBuffer bytes = ByteBuffer.allocate(text.length << ordinal()).order(ByteOrder.nativeOrder());
            if (this == UTF16) bytes.asCharBuffer().put(text);
            else for (int i = 0; i < text.length; i++) bytes.array()[i] = (byte) text[i];
            return bytes.array();
        }

        Object draw(IntrinsicArguments d, int length) {
            return encode(d.text(length));
        }

        static Coder ofHolder(IntrinsicArguments d) {
            return d.method.getDeclaringClass().getName().endsWith("Latin1") ? LATIN1 : UTF16;
        }

        static Coder wide(Class<?> type) {
            return type == char[].class ? CHARS : UTF16;
        }
    }

    /** source, from, target, to, count */
    private static Object[] recoding(IntrinsicArguments d, Coder source, Coder target) {
        int count = d.length(), from = d.margin(), to = d.margin();
        return all(source.draw(d, from + count + d.margin()), from, target.draw(d, to + count + d.margin()), to, count);
    }

    private static Object[] search(IntrinsicArguments d, Coder coder, Coder patternCoder) {
        char[] text = d.text(1 + d.length());
        int start = d.below(text.length), end = d.oneIn(3) ? d.below(text.length + 1) : text.length;
        char[] pattern = d.oneIn(3) ? d.text(1 + d.below(5))
                : Arrays.copyOfRange(text, start, d.oneIn(3) ? text.length : start + 1 + d.below(text.length - start));
        return all(coder.encode(text), end, patternCoder.encode(pattern), pattern.length,
                d.oneIn(2) ? 0 : d.below(end + 1));
    }

    private static void strings() {
        checked("StringCoding", "hasNegatives countPositives", d -> {
            int from = d.margin(), count = d.length();
            return all(Coder.LATIN1.draw(d, from + count + d.margin()), from, count);
        });
        checked("StringCoding ISO_8859_1$Encoder StringUTF16", "implEncodeISOArray implEncodeAsciiArray compress",
                d -> recoding(d, Coder.wide(d.types[0]), Coder.LATIN1));
        checked("StringLatin1", "inflate", d -> recoding(d, Coder.LATIN1, Coder.wide(d.types[2])));
        checked("StringUTF16", "getChars", d -> {
            Object[] a = recoding(d, Coder.UTF16, Coder.CHARS);
            return all(a[0], a[1], (int) a[1] + (int) a[4], a[2], a[3]);
        });
        checked("StringUTF16", "putChars", d -> {
            Object[] a = recoding(d, Coder.CHARS, Coder.UTF16);
            return all(a[2], a[3], a[0], a[1], (int) a[1] + (int) a[4]);
        });
        checked("StringLatin1 StringUTF16", "hashCode", d -> all(Coder.ofHolder(d).draw(d, d.length())));
        checked("StringLatin1 StringUTF16", "equals compareTo", d -> {
            char[] text = d.round % 3 == 2 ? d.steady(() -> d.text(d.below(18))) : d.text(d.length());
            char[] other = Arrays.copyOf(text, d.oneIn(4) ? d.length() : text.length);
            if (other.length > 0 && d.oneIn(2)) other[d.below(other.length)] = d.letter();
            return all(Coder.ofHolder(d).encode(other), Coder.ofHolder(d).encode(text));
        });
        checked("StringLatin1", "compareToUTF16", d -> {
            char[] text = d.text(d.length()), other = Arrays.copyOf(text, d.oneIn(4) ? d.length() : text.length);
            if (other.length > 0 && d.oneIn(2)) other[d.below(other.length)] = d.letter();
            return all(Coder.LATIN1.encode(text), Coder.UTF16.encode(other));
        });
        checked("StringUTF16", "getChar putChar", d -> {
            int length = 1 + d.length();
            return all(Coder.UTF16.draw(d, length), d.below(length), d.value(int.class));
        });
        asDrawn("StringUTF16", "toBytes", d -> {
            int from = d.margin(), count = d.length();
            return all(d.text(from + count + (d.isHostile ? -Math.min(count, 1) : d.margin())), from, count);
        });
        checked("String", "encodeUTF8_UTF16", d -> {
            StringBuilder text = new StringBuilder().append(d.text(d.length()));
            while (d.oneIn(2)) {
                text.insert(d.below(text.length() + 1), d.pick("\ud83d\ude00", "\u07ff\u0800", d.isHostile ? "\udbff" : "", d.isHostile ? "\udc00" : ""));
            }
            return all(Coder.UTF16.encode(text.toString().toCharArray()), d.oneIn(2));
        });
        checked("StringLatin1 StringUTF16", "indexOfChar", d -> {
            int from = d.margin(), end = from + d.length();
            return all(Coder.ofHolder(d).draw(d, end + d.margin()), (int) d.letter(), from, end);
        });
        checked("StringLatin1", "indexOf", d -> search(d, Coder.LATIN1, Coder.LATIN1));
        checked("StringUTF16", "indexOfUnsafe", d -> search(d, Coder.UTF16, Coder.UTF16));
        checked("StringUTF16", "indexOfLatin1Unsafe", d -> search(d, Coder.UTF16, Coder.LATIN1));
    }

    /** A copy, at times with one element changed. */
    private static Object lookalike(IntrinsicArguments d, Object array, int length) {
        Class<?> element = array.getClass().componentType();
        Object copy = Array.newInstance(element, length);
        System.arraycopy(array, 0, copy, 0, Math.min(length, Array.getLength(array)));
        if (length > 0 && d.oneIn(2)) Array.set(copy, d.oneIn(3) ? length - 1 : d.below(length), d.value(element));
        return copy;
    }

    private static Class<?> arrayType(IntrinsicArguments d) {
        if (d.isHostile) return d.pick(Integer[].class, Comparable[].class, int[].class, String.class, null);
        return d.round == 2 ? String[].class : d.sometimesSteady(() -> d.pick(Object[].class, String[].class));
    }

    /** Now and then long enough for the widest vectors. */
    private static int bulk(IntrinsicArguments d) {
        return d.oneIn(4) ? 250 + d.below(1400) : d.length();
    }

    private static void arrays() {
        checked("System", "arraycopy", d -> {
            Class<?> element = ELEMENTS[(d.round + d.steady(() -> d.below(4))) % ELEMENTS.length];
            int count = d.length(), from = d.margin(), to = d.margin(),
                    length = Math.max(from, to) + count + d.margin();
            Object source = d.array(element, length);
            Class<?> other = d.isHostile && d.oneIn(3)
                    ? d.pick(element.isPrimitive() ? long.class : String.class, Object.class) : element;
            return all(source, from, d.oneIn(3) ? source : d.array(other, to + count + d.margin()), to, count);
        });
        asDrawn("Arrays", "copyOf", d -> {
            Class<?> element = d.types[0].componentType();
            if (element == Object.class) element =
                    d.sometimesSteady(() -> d.pick(Object.class, String.class, String.class));
            return all(d.isHostile && d.oneIn(4) ? null : d.array(element, d.length()), newLength(d),
                    arrayType(d));
        });
        asDrawn("Arrays", "copyOfRange", d -> {
            int length = d.length(), from = d.isHostile ? d.below(length + 4) - 2 : d.below(length + 1);
            return all(d.array(d.pick(Object.class, String.class), length), from, from + newLength(d) % 1000, arrayType(d));
        });
        checked("Arrays", "fill", d -> {
            Class<?> element = d.types[0].componentType();
            int from = d.margin(), end = from + d.length();
            return d.types.length == 2 ? all(d.array(element, d.length()), d.value(element))
                    : all(d.array(element, end + d.margin()), from, end, d.value(element));
        });
        checked("Arrays", "hashCode", d -> all(d.array(d.types[0].componentType(), d.length())));
        checked("Arrays", "equals", d -> {
            Object array = d.array(d.types[0].componentType(), d.length());
            return all(array, lookalike(d, array, d.oneIn(5) ? d.length() : Array.getLength(array)));
        });
        checked("ArraysSupport", "vectorizedHashCode", d -> {
            int type = d.pick(4, 5, 8, 9, 10), from = d.margin(), count = d.length();
            Class<?> element = type == 10 ? int.class : type == 9 ? short.class : type == 5 ? char.class : byte.class;
            return all(d.array(element, from + count + d.margin()), from, count, d.value(int.class), type);
        });
        asDrawn("DualPivotQuicksort", "sort", d -> {
            int from = d.margin(), end = from + d.length(), kinds = d.oneIn(2) ? 5 : 100_000;
            Object array = Array.newInstance(d.types[1].componentType(), end + d.margin());
            for (int i = 0; i < Array.getLength(array); i++) Array.setInt(array, i, d.below(kinds) - kinds / 2);
            return all(null, array, 0, from, end);
        });
        add("ArraysSupport", "vectorizedMismatch", Spoiling.NONE, d -> {
            int shift = d.below(4), count = d.length(), from = d.margin();
            byte[] bytes = d.bytes(from + (count << shift) + d.margin());
            long offset = FIRST_ELEMENT + from;
            return all(bytes, offset, lookalike(d, bytes, bytes.length), offset, count, shift);
        }, (a, result) -> {
            // It may leave any number of elements at the end to its caller.
            int count = (int) a[4], shift = (int) a[5];
            if ((int) result >= 0) return all(a, result);
            for (long at = count - ~(int) result << shift; at < count << shift; at++) {
                if (UNSAFE.getByte(a[0], (long) a[1] + at) != UNSAFE.getByte(a[2], (long) a[3] + at)) return all(a,
                        at >> shift);
            }
            return all(a, "equal");
        });
    }

    /** decodeBlock may stop after any group. This goes on to where the library's code stops. */
    private static Object finishDecoding(Object[] a, Object result) {
        String digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789" + ((boolean) a[6] ? "-_"
                : "+/");
        byte[] source = (byte[]) a[1], target = (byte[]) a[4];
        int done = (int) result;
        for (int at = (int) a[2] + done / 3 * 4; at + 4L <= (int) a[3]; at += 4) {
            int group = 0;
            for (int i = 0; i < 4; i++) group |= digits.indexOf(source[at + i]) << 18 - 6 * i;
            if (group < 0) break;
            for (int i = 0; i < 3; i++) target[(int) a[5] + done++] = (byte) (group >> 16 - 8 * i);
        }
        return all(a, done);
    }

    private static int checksum(IntrinsicArguments d) {
        return d.method.getDeclaringClass().getName().endsWith("Adler32")
                ? d.pick(0, 65520, d.below(65521)) << 16 | d.pick(1, 65520, d.below(65521)) : (int) d.integer();
    }

    private static void codes() {
        checked("Base64$Encoder", "encodeBlock", d -> {
            int groups = d.length(), from = d.margin(), to = d.margin();
            return all(Base64.getEncoder(), d.bytes(from + 3 * groups + d.margin()), from, from + 3 * groups,
                    d.bytes(to + 4 * groups + d.margin()), to, d.oneIn(2));
        });
        add("Base64$Decoder", "decodeBlock", Spoiling.RANGES, d -> {
            boolean isUrl = d.oneIn(2);
            byte[] digits = (isUrl ? Base64.getUrlEncoder() : Base64.getEncoder()).encode(d.bytes(1 + d.length()));
            if (d.oneIn(2)) digits[d.below(digits.length)] =
                    (byte) (int) d.pick(0, 10, 43, 45, 47, 58, 61, 64, 91, 95, 96, 123, 193);
            int to = d.margin();
            return all(Base64.getDecoder(), digits, d.below(Math.min(digits.length, 6)), digits.length,
                    d.bytes(to + digits.length / 4 * 3 + d.margin()), to, isUrl, d.oneIn(2));
        }, IntrinsicCases::finishDecoding);
        asDrawn("CRC32 Adler32", "update", d -> all(checksum(d), d.value(int.class)));
        asDrawn("CRC32 CRC32C Adler32", "updateBytes0 updateBytes", d -> {
            int from = d.margin(), count = d.oneIn(20) ? 9000 : bulk(d);
            boolean takesEnd = d.method.getDeclaringClass().getName().endsWith("CRC32C");
            return all(checksum(d), d.bytes(from + count + d.margin()), from, takesEnd ? from + count : count);
        });
        add("CRC32 CRC32C Adler32", "updateByteBuffer0 updateByteBuffer updateDirectByteBuffer", Spoiling.NONE, d -> {
            int from = d.margin(), count = d.length();
            boolean takesEnd = d.method.getName().contains("Direct");
            return all(checksum(d), inMemory(d.bytes(from + count)), from, takesEnd ? from + count : count);
        }, (a, sum) -> all(a[0], a[2], a[3], sum));
    }

    private static int[] ints(IntrinsicArguments d, int length) {
        return (int[]) d.array(int.class, length);
    }

    /** The operands and then the modulus, its length, its negated inverse and room for the result. */
    private static Object[] montgomery(IntrinsicArguments d) {
        int length = 2 + 2 * d.below(12), operands = d.types.length - 4;
        int[] modulus = ints(d, length);
        modulus[length - 1] |= 1;
        modulus[0] = d.oneIn(2) ? modulus[0] | 1 << 31 : modulus[0] >>> d.below(32) | 1;
        Object[] arguments = new Object[operands + 4];
        for (int i = 0; i < operands; i++) {
            int[] operand = d.oneIn(5) ? modulus.clone() : ints(d, length);
            if (Arrays.equals(operand, modulus)) operand[length - 1]--;
            else operand[0] = Integer.remainderUnsigned(operand[0], modulus[0]);
            arguments[i] = operand;
        }
        long lowest = (long) modulus[length - 2] << 32 | modulus[length - 1] & 0xffffffffL;
        long inverse = -BigInteger.valueOf(lowest).modInverse(BigInteger.ONE.shiftLeft(64)).longValue();
        System.arraycopy(all(modulus, length, inverse, ints(d, d.pick(length, 2 * length))), 0, arguments, operands, 4);
        return arguments;
    }

    private static void bigIntegers() {
        // No caller has an operand that is also the result.
        add("BigInteger", "implMultiplyToLen", Spoiling.RANGES, d -> {
            int x = d.oneIn(40) ? 511 + d.below(3) : 1 + d.below(24), y = 1 + d.below(24);
            return all(ints(d, x + d.below(2)), x, ints(d, y + d.below(2)), y,
                    d.oneIn(3) ? null : ints(d, x + y + d.below(3) - 1));
        }, (a, product) -> all(a, product, product == a[4]));
        add("BigInteger", "implSquareToLen", Spoiling.RANGES, d -> {
            int length = 1 + d.below(24);
            return all(ints(d, length + d.below(2)), length, ints(d, 2 * length + d.below(5) / 4), 2 * length);
        }, (a, square) -> all(a, square == a[2]));
        checked("BigInteger", "implMulAdd", d -> {
            int length = d.length(), offset = d.margin();
            return all(ints(d, length + offset + d.margin()), ints(d, length + d.margin()), offset, length,
                    d.value(int.class));
        });
        checked("BigInteger", "shiftLeftImplWorker shiftRightImplWorker", d -> {
            int words = d.length();
            int[] source = ints(d, words + 1);
            return all(d.oneIn(3) ? source : ints(d, words + 1), source, d.below(2), 1 + d.below(31), words);
        });
        add("BigInteger", "implMontgomeryMultiply implMontgomerySquare", Spoiling.NONE, IntrinsicCases::montgomery,
                (a, result) -> all(Arrays.copyOf(a, a.length - 1),
                        Arrays.copyOf((int[]) result, (int) a[a.length - 3])));
    }

    private static Object limbs(Object mac, String name) {
        Object number = field(mac, name);
        return field(number.getClass().getSuperclass(), number, "limbs");
    }

    private static Object invoke(Object receiver, String name, Object... arguments) {
        Method method = Arrays.stream(receiver.getClass().getDeclaredMethods())
                .filter(m -> m.getName().equals(name) && m.getParameterCount() == arguments.length).findAny().orElseThrow();
        method.setAccessible(true);
        try {
            return method.invoke(receiver, arguments);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    private static Object construct(Class<?> type, Object... arguments) {
        return construct(type.getDeclaredConstructors()[0], arguments);
    }

    private static Object construct(Constructor<?> constructor, Object... arguments) {
        try {
            constructor.setAccessible(true);
            return constructor.newInstance(arguments);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    /** An AESCrypt, or a mode of operation around one. */
    private static Object cipher(IntrinsicArguments d) {
        try {
            Class<?> type = d.types[0], aes = Class.forName(type.getPackageName() + ".AESCrypt");
            Object cipher = type == aes ? construct(aes) : construct(type, construct(aes));
            byte[] key = d.bytes(d.pick(16, 24, 32)), start = d.bytes(16);
            if (d.oneIn(2)) Arrays.fill(start, d.pick(0, 8, 12), 15, (byte) -1);  // A counter that soon carries.
            if (d.oneIn(2)) start[15] |= (byte) 0xf0;
            Object[] arguments = Arrays.copyOf(
                    all(d.method.getName().contains("Decrypt"), "AES", key, d.method.getName().contains("ECB") ? null : start),
                    type == aes ? 3 : 4);
            Class<?>[] types = {boolean.class, String.class, byte[].class, byte[].class};
            Method init = type.getDeclaredMethod("init", Arrays.copyOf(types, arguments.length));
            init.setAccessible(true);
            init.invoke(cipher, arguments);
            return cipher;
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    /** mode, source, from, size, target, to */
    private static Object[] stream(IntrinsicArguments d, int size) {
        int from = d.margin(), to = d.margin();
        byte[] source = d.bytes(Math.max(from, to) + size + d.margin());
        return all(cipher(d), source, from, size, d.oneIn(4) ? source : d.bytes(to + size + d.margin()), to);
    }

    private static Object field(Object object, String name) {
        return field(object.getClass(), object, name);
    }

    private static void cryptography() {
        checked("AESCrypt", "implEncryptBlock implDecryptBlock", d -> {
            Object[] a = stream(d, 16);
            return all(a[0], a[1], a[2], a[4], a[5]);
        });
        add("CounterMode", "implCrypt", Spoiling.RANGES_AND_ALIASES, d -> {
            Object[] a = stream(d, bulk(d));
            UNSAFE.putInt(a[0], UNSAFE.objectFieldOffset(d.types[0], "used"), d.oneIn(2) ? 16 : d.below(16));
            System.arraycopy(d.bytes(16), 0, field(a[0], "encryptedCounter"), 0, 16);
            return a;
        }, (a, size) -> {
            int used = UNSAFE.getInt(a[0], UNSAFE.objectFieldOffset(a[0].getClass(), "used"));
            return all(a, size, field(a[0], "counter"),
                    Arrays.copyOfRange((byte[]) field(a[0], "encryptedCounter"), used, 16));
        });
        add("CipherBlockChaining", "implEncrypt implDecrypt", Spoiling.RANGES_AND_ALIASES,
                d -> stream(d, bulk(d) & -16),
                (a, size) -> all(a, size, field(a[0], "r")));
        checked("ElectronicCodeBook", "implECBEncrypt implECBDecrypt", d -> stream(d, bulk(d) & -16));
        checked("GHASH", "processBlocks", d -> {
            int from = d.margin(), blocks = d.oneIn(3) ? 15 + d.below(70) : d.below(4);
            return all(d.bytes(from + 16 * blocks + d.margin()), from, blocks, d.array(long.class, 2),
                    d.array(long.class, 2));
        });
        // It may give more blocks than one, which tests/java/intrinsics/StreamCipher checks.
        add("ChaCha20Cipher", "implChaCha20Block", Spoiling.NONE, d -> {
            int[] state = ints(d, 16);
            ByteBuffer.wrap("expand 32-byte k".getBytes()).order(ByteOrder.LITTLE_ENDIAN).asIntBuffer().get(state, 0, 4);
            return all(state, new byte[1024]);
        }, (a, size) -> all(a[0], Arrays.copyOf((byte[]) a[1], 64)));
        add("Poly1305", "processMultipleBlocks", Spoiling.NONE, d -> {
            Object mac = construct(Arrays.stream(d.types[0].getDeclaredConstructors())
                    .filter(c -> c.getParameterCount() == 0).findAny().orElseThrow());
            invoke(mac, "engineInit", new SecretKeySpec(d.bytes(32), "Poly1305"), null);
            invoke(mac, "processBlock", d.bytes(16), 0, 16);
            int from = d.margin(), size = 16 * d.below(9);
            return all(mac, d.bytes(from + size + d.margin()), from, size, limbs(mac, "a"), limbs(mac, "r"));
        }, (a, nothing) -> all(a[1], invoke(a[0], "engineDoFinal")));
        add("MD5 SHA2 SHA SHA5", "implCompress0", Spoiling.RANGES, d -> {
            Class<?> holder = d.types[0];
            Class<?>[] variants = holder.getDeclaredClasses();
            Object digest = construct(Arrays.stream(variants).filter(v ->
                    v.getSimpleName().matches("SHA(256|512)")).findAny().orElse(holder));
            Object state = field(holder, digest, "state");
            int words = Array.getLength(state), from = d.margin();
            System.arraycopy(d.array(state.getClass().componentType(), words), 0, state, 0, words);
            return all(digest, d.bytes(from + (state instanceof long[] ? 128 : 64) + d.margin()), from, state);
        }, IntrinsicCases::all);
    }
}
