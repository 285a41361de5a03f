// flags: --add-modules jdk.incubator.vector
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import jdk.incubator.vector.*;
import jdk.incubator.vector.VectorOperators.*;

/**
 * Runs the operations of the Vector API on seeded inputs, and prints a hash of the outcomes of each.
 * It also says which ones still allocate once they are compiled.
 *
 * <p>Arguments: a seed, n to take one in n of the cases, and perhaps the start of their names.
 */
@SuppressWarnings({"rawtypes", "unchecked"})
public class VectorCases {
    enum Form {
        UNARY, MASKED_UNARY, BINARY, MASKED_BINARY, SCALAR, CONSTANT, TERNARY, COMPARE, TEST, CONVERT,
        REINTERPRET, CAST_MASK, MASK_LOGIC, RANGE, FROM_LONG, ADD_INDEX, LOOP,
        ANY, COUNT, COUNT_COMPARED, TO_LONG, LANE, REDUCE,
        REARRANGE, MASKED_REARRANGE, REARRANGE_TWO, TO_SHUFFLE, IOTA, UNWRAPPED_IOTA, SELECT, SLICE,
        UNSLICE, WITH_LANE, SELECT_OF_TWO, COMPRESS_MASK, COMPRESS, EXPAND,
        STORE, MASKED, GATHER, SCATTER,
        BOX, UNBOX
    }

    record Case(Form form, VectorSpecies species, Operator op, VectorSpecies target, int part,
            MethodHandle later) {
        @Override
        public String toString() {
            return form + " " + (op != null ? op.name() : "-") + " " + name(species)
                    + (target != species ? " " + name(target) + " " + part : "");
        }
    }

    interface Kernel {
        Object run(Data data) throws Throwable;
    }

    static class Data {
        Object a, b;
        final boolean[] truths = new boolean[LENGTH];
        final int[] map = new int[LENGTH];
        final byte[] bytes = new byte[64];
        int number;
        long bits, scalar;
        Vector vector;
        VectorMask mask;
        VectorShuffle shuffle;
    }

    static final int LENGTH = 70, WARMING_CALLS = 24, CALLS = 24;
    static final Class<?>[] LANES = {byte.class, short.class, int.class, long.class, float.class, double.class};
    static final double[] EDGES = {0, -0.0, 1, -1, 0.5, -2.5, 127, 255, 32768, 0x1p31, -0x1p31, 0x1p31 - 1, 0x1p63,
        -0x1p63, 1e30, 1e300, Double.NaN, 1 / 0.0, -1 / 0.0, Float.MIN_VALUE, Double.MIN_VALUE};
    // Their last bit may differ from tier to tier. tests/java/vectors has them.
    static final Set<String> INEXACT = Set.of("SIN", "COS", "TAN", "ASIN", "ACOS", "ATAN", "EXP", "LOG",
            "LOG10", "CBRT", "SINH", "COSH", "TANH", "EXPM1", "LOG1P", "ATAN2", "POW", "HYPOT");
    static final List<Case> cases = new ArrayList<>();
    static Case next;

    static String name(VectorSpecies species) {
        return species.elementType() + "x" + species.length();
    }

    static boolean isReal(VectorSpecies species) {
        return species.elementType() == float.class || species.elementType() == double.class;
    }

    static void add(VectorSpecies species, Operator op, Form... forms) {
        for (Form form : forms) cases.add(new Case(form, species, op, species, 0, null));
    }

    static void addIfPresent(VectorSpecies species, Form form, MethodHandle later) {
        if (later != null) cases.add(new Case(form, species, null, species, 0, later));
    }

    static MethodHandle find(Class<?> holder, String name, Class<?>... parameters) {
        try {
            return MethodHandles.publicLookup().unreflect(holder.getMethod(name, parameters));
        } catch (ReflectiveOperationException absent) {
            return null;
        }
    }

    static void addOperator(VectorSpecies species, Operator op) {
        if (!op.compatibleWith(species.elementType()) || INEXACT.contains(op.name())) return;
        if (op instanceof Unary) add(species, op, Form.UNARY, Form.MASKED_UNARY);
        if (op instanceof Binary) add(species, op, Form.BINARY, Form.MASKED_BINARY, Form.SCALAR, Form.CONSTANT);
        if (op instanceof Associative) add(species, op, Form.REDUCE);
        if (op instanceof Ternary) add(species, op, Form.TERNARY);
        if (op instanceof Comparison) add(species, op, Form.COMPARE, Form.COUNT_COMPARED);
        if (op instanceof Test) add(species, op, Form.TEST);
    }

    static void addConversions(VectorSpecies from, VectorSpecies to) {
        Class source = from.elementType(), lane = to.elementType();
        int last = from.length() / to.length() - to.length() / from.length();
        int part = last - Integer.signum(last);
        for (int each : part == 0 ? List.of(0) : List.of(0, part)) {
            cases.add(new Case(Form.CONVERT, from, Conversion.ofCast(source, lane), to, each, null));
        }
        if (to.elementSize() > from.elementSize() && !isReal(from) && !isReal(to))
            cases.add(new Case(Form.CONVERT, from, Conversion.ofReinterpret(source, lane), to, 0, null));
        if (lane == byte.class) cases.add(new Case(Form.REINTERPRET, from, null, to, 0, null));
        if (from.length() == to.length()) cases.add(new Case(Form.CAST_MASK, from, null, to, 0, null));
    }

    static void listCases() throws Exception {
        List<VectorSpecies> all = new ArrayList<>();
        for (Class<?> lane : LANES) {
            for (int bits = 64; bits <= 512; bits *= 2) all.add(VectorSpecies.of(lane, VectorShape.forBitSize(bits)));
        }
        Field[] fields = VectorOperators.class.getFields();
        Arrays.sort(fields, Comparator.comparing(Field::getName));
        for (VectorSpecies species : all) {
            for (Field field : fields) {
                if (field.get(null) instanceof Operator op) addOperator(species, op);
            }
            for (VectorSpecies target : all) addConversions(species, target);
            add(species, null, Form.MASK_LOGIC, Form.RANGE, Form.FROM_LONG, Form.ADD_INDEX, Form.LOOP, Form.ANY,
                    Form.COUNT, Form.TO_LONG, Form.LANE, Form.REARRANGE, Form.MASKED_REARRANGE,
                    Form.REARRANGE_TWO, Form.TO_SHUFFLE, Form.IOTA, Form.UNWRAPPED_IOTA, Form.SELECT, Form.SLICE,
                    Form.UNSLICE, Form.WITH_LANE, Form.STORE, Form.MASKED, Form.BOX, Form.UNBOX);
            if (species.elementSize() >= 32) add(species, null, Form.GATHER, Form.SCATTER);
            addIfPresent(species, Form.COMPRESS, find(Vector.class, "compress", VectorMask.class));
            addIfPresent(species, Form.EXPAND, find(Vector.class, "expand", VectorMask.class));
            addIfPresent(species, Form.COMPRESS_MASK, find(VectorMask.class, "compress"));
            addIfPresent(species, Form.SELECT_OF_TWO, find(Vector.class, "selectFrom", Vector.class, Vector.class));
        }
    }

    static Object drawLanes(Random random, VectorSpecies species, boolean avoidsZero) {
        Class<?> lane = species.elementType();
        Object array = Array.newInstance(lane, LENGTH);
        for (int i = 0; i < LENGTH; i++) {
            int kind = random.nextInt(4);
            long sign = 1L << species.elementSize() - 1;
            long bits = kind == 0 ? random.nextInt(7) - 3 : kind == 1 ? sign - random.nextInt(2) : random.nextLong();
            if (avoidsZero && (byte) bits == 0) bits = -1;
            double real = kind == 0 ? bits : kind == 1 ? EDGES[random.nextInt(EDGES.length)] : bits * 0x1p-55;
            if (array instanceof byte[] bytes) bytes[i] = (byte) bits;
            else if (array instanceof short[] shorts) shorts[i] = (short) bits;
            else if (array instanceof int[] ints) ints[i] = (int) bits;
            else if (array instanceof long[] longs) longs[i] = bits;
            else if (array instanceof float[] floats) floats[i] = (float) real;
            else ((double[]) array)[i] = real;
        }
        return array;
    }

    static Data draw(Random random, Case of) {
        Data data = new Data();
        VectorSpecies species = of.species();
        boolean divides = of.op() == VectorOperators.DIV;
        data.a = drawLanes(random, species, false);
        data.b = drawLanes(random, species, divides);
        int density = random.nextInt(6);
        for (int i = 0; i < LENGTH; i++) {
            data.truths[i] = random.nextInt(5) < density;
            data.map[i] = random.nextInt(LENGTH - 4);
        }
        data.number = random.nextInt(200) - 100 | (divides ? 1 : 0);
        data.bits = random.nextLong();
        if (of.form() == Form.UNBOX) {
            data.vector = species.fromArray(data.b, 0);
            data.mask = species.loadMask(data.truths, 0);
        }
        if (of.form().compareTo(Form.REARRANGE) >= 0)
            data.shuffle = species.shuffleFromOp(i -> data.map[i] % species.length());
        return data;
    }

    static int hashOf(Object array) {
        if (array instanceof byte[] bytes) return Arrays.hashCode(bytes);
        return Arrays.deepHashCode(new Object[] {array});
    }

    /** Which NaN an operation gives is left open. */
    static int hashOfLanes(byte[] bytes, Class<?> lane) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
        if (lane == float.class) {
            float[] floats = new float[bytes.length / 4];
            buffer.asFloatBuffer().get(floats);
            return Arrays.hashCode(floats);
        }
        if (lane != double.class) return Arrays.hashCode(bytes);
        double[] doubles = new double[bytes.length / 8];
        buffer.asDoubleBuffer().get(doubles);
        return Arrays.hashCode(doubles);
    }

    static int outcome(Kernel kernel, Data data, Case of) {
        try {
            Object box = kernel.run(data);
            return Arrays.hashCode(new long[] {data.scalar, hashOf(data.b), hashOf(data.truths),
                hashOfLanes(data.bytes, of.target().elementType()), String.valueOf(box).hashCode()});
        } catch (Throwable thrown) {
            return thrown.toString().hashCode();
        }
    }

    static boolean allocates(Kernel kernel, Data data) {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        try {
            // The last path that it had not taken may just have cost it its code.
            for (int i = 0; i < 4 * WARMING_CALLS; i++) {
                long before = threads.getCurrentThreadAllocatedBytes();
                kernel.run(data);
                if (threads.getCurrentThreadAllocatedBytes() == before) return false;
            }
            return true;
        } catch (Throwable thrown) {
            return false;
        }
    }

    public static void main(String[] args) throws Throwable {
        listCases();
        byte[] template = VectorCases.class.getResourceAsStream("VectorKernel.class").readAllBytes();
        long seed = Long.parseLong(args[0]);
        Random choice = new Random(seed);
        for (Case each : cases) {
            if (choice.nextInt(Integer.parseInt(args[1])) != 0) continue;
            if (args.length > 2 && !each.toString().startsWith(args[2])) continue;
            next = each;
            Kernel kernel = (Kernel) MethodHandles.lookup().defineHiddenClass(template, true).lookupClass()
                    .getDeclaredConstructor().newInstance();
            Random random = new Random(seed + each.toString().hashCode());
            int hash = 0;
            for (int i = 0; i < WARMING_CALLS + CALLS; i++) hash = 31 * hash + outcome(kernel, draw(random, each), each);
            System.out.println(each + ": " + hash);
            if (Boolean.getBoolean("boxes") && allocates(kernel, draw(random, each)))
                System.err.println("allocates: " + each);
        }
    }
}
