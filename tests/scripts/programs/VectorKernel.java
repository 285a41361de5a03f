// flags: --add-modules jdk.incubator.vector
import static jdk.incubator.vector.VectorOperators.*;

import java.lang.invoke.MethodHandle;
import jdk.incubator.vector.*;

/**
 * One operation on one species. VectorCases defines a copy of this class for each, so that the
 * optimizer sees them as the constants that they are in a real program.
 */
@SuppressWarnings({"rawtypes", "unchecked"})
class VectorKernel extends VectorCases implements VectorCases.Kernel {
    static final Case CASE = next;
    static final Form FORM = CASE.form();
    static final VectorSpecies S = CASE.species(), TARGET = CASE.target();
    static final Operator OP = CASE.op();
    static final int PART = CASE.part();
    static final MethodHandle LATER = CASE.later();

    @Override
    public Object run(Data data) throws Throwable {
        Vector a = S.fromArray(data.a, 1), b = S.fromArray(data.b, 2);
        VectorMask m = VectorMask.fromArray(S, data.truths, 3);
        Vector result = a;
        int k = data.number;
        if (FORM.ordinal() < Form.ANY.ordinal()) {
            result = lanewise(a, b, m, data);
        } else if (FORM.ordinal() < Form.REARRANGE.ordinal()) {
            data.scalar = query(a, b, m, k);
        } else if (FORM.ordinal() < Form.STORE.ordinal()) {
            result = move(a, b, m, k, data);
        } else if (FORM.ordinal() < Form.BOX.ordinal()) {
            result = access(a, m, k, data);
        } else if (FORM == Form.BOX) {
            return k % 3 == 0 ? a.add(b) : k % 3 == 1 ? a.eq(b).or(m) : a.toShuffle();
        } else {
            result = a.add(data.vector).blend(b, data.mask);
        }
        result.reinterpretAsBytes().intoArray(data.bytes, 0);
        return null;
    }

    static Vector lanewise(Vector a, Vector b, VectorMask m, Data data) {
        if (FORM == Form.UNARY) return a.lanewise((Unary) OP);
        if (FORM == Form.MASKED_UNARY) return a.lanewise((Unary) OP, m);
        if (FORM == Form.BINARY) return a.lanewise((Binary) OP, b);
        if (FORM == Form.MASKED_BINARY) return a.lanewise((Binary) OP, b, m);
        if (FORM == Form.SCALAR) return a.lanewise((Binary) OP, data.number);
        if (FORM == Form.CONSTANT) return a.lanewise((Binary) OP, 5);
        if (FORM == Form.TERNARY) return a.lanewise((Ternary) OP, b, a.neg(), m);
        if (FORM == Form.COMPARE) return a.compare((Comparison) OP, b).toVector();
        if (FORM == Form.TEST) return a.test((Test) OP, m).toVector();
        if (FORM == Form.CONVERT) return a.convertShape((Conversion) OP, TARGET, PART);
        if (FORM == Form.REINTERPRET) return a.reinterpretShape(TARGET, PART);
        if (FORM == Form.CAST_MASK) return m.cast(TARGET).toVector();
        if (FORM == Form.MASK_LOGIC) return a.lt(b).andNot(m).or(a.eq(b)).eq(m).toVector();
        if (FORM == Form.RANGE) return m.indexInRange(data.number, 66).toVector();
        if (FORM == Form.FROM_LONG) return VectorMask.fromLong(S, data.bits).toVector();
        if (FORM == Form.ADD_INDEX) return a.addIndex(1).addIndex(data.number & 1);
        Vector sum = S.zero(), other = sum;
        for (int i = 0; i <= (data.number & 3); i++, m = m.not()) {
            Vector earlier = sum;
            sum = i == 2 ? other.max(a) : sum.add(b, m);
            other = earlier;
        }
        return sum.sub(other);
    }

    static long query(Vector a, Vector b, VectorMask m, int k) {
        if (FORM == Form.ANY) return (m.anyTrue() ? 1 : 0) + (m.allTrue() ? 2 : 0);
        if (FORM == Form.COUNT) return m.trueCount() + 99 * m.firstTrue() - 9999 * m.lastTrue();
        if (FORM == Form.COUNT_COMPARED) return a.compare((Comparison) OP, b).trueCount();
        if (FORM == Form.TO_LONG) return m.toLong() + (m.laneIsSet(k & S.length() - 1) ? 1 : 0);
        if (FORM == Form.LANE) return lane(a, k & S.length() - 1) + lane(b, S.length() - 1);
        if (a instanceof FloatVector floats) return Float.floatToIntBits(floats.reduceLanes((Associative) OP, m));
        if (a instanceof DoubleVector doubles) return Double.doubleToLongBits(doubles.reduceLanes((Associative) OP));
        return a.reduceLanesToLong((Associative) OP) + 31 * b.reduceLanesToLong((Associative) OP, m);
    }

    static long lane(Vector a, int i) {
        if (a instanceof ByteVector bytes) return bytes.lane(i);
        if (a instanceof ShortVector shorts) return shorts.lane(i);
        if (a instanceof IntVector ints) return ints.lane(i);
        if (a instanceof LongVector longs) return longs.lane(i);
        if (a instanceof FloatVector floats) return Float.floatToIntBits(floats.lane(i));
        return Double.doubleToLongBits(((DoubleVector) a).lane(i));
    }

    static Vector withLane(Vector a, int i, long bits) {
        if (a instanceof ByteVector bytes) return bytes.withLane(i, (byte) bits);
        if (a instanceof ShortVector shorts) return shorts.withLane(i, (short) bits);
        if (a instanceof IntVector ints) return ints.withLane(i, (int) bits);
        if (a instanceof LongVector longs) return longs.withLane(i, bits);
        if (a instanceof FloatVector floats) return floats.withLane(i, bits);
        return ((DoubleVector) a).withLane(i, bits);
    }

    static Vector move(Vector a, Vector b, VectorMask m, int k, Data data) throws Throwable {
        int origin = k & S.length() - 1;
        if (FORM == Form.REARRANGE) return a.rearrange(data.shuffle);
        if (FORM == Form.MASKED_REARRANGE) return a.rearrange(data.shuffle, m);
        if (FORM == Form.REARRANGE_TWO) return a.rearrange(b.toShuffle(), b);
        if (FORM == Form.TO_SHUFFLE) return a.toShuffle().toVector();
        if (FORM == Form.IOTA) return S.iotaShuffle(k, 3, true).toVector();
        if (FORM == Form.UNWRAPPED_IOTA) return S.iotaShuffle(-2, 3, false).toVector();
        if (FORM == Form.SELECT) return data.shuffle.toVector().selectFrom(a, m);
        if (FORM == Form.SLICE) return a.slice(origin, b).slice(1);
        if (FORM == Form.UNSLICE) return a.unslice(origin, b, 0, m).unslice(1, a, 1);
        if (FORM == Form.WITH_LANE) return withLane(withLane(a, origin, data.bits), 0, -7);
        if (FORM == Form.SELECT_OF_TWO) return (Vector) LATER.invokeExact(b, a, b);
        if (FORM == Form.COMPRESS_MASK) return ((VectorMask) LATER.invokeExact(m)).toVector();
        return (Vector) LATER.invokeExact(a, m);
    }

    /** A masked access starts where its last lanes, which are left out, lie beyond the array. */
    static Vector access(Vector a, VectorMask m, int k, Data data) {
        int at = FORM == Form.MASKED ? LENGTH - 1 - (k & 63) : k & 3;
        if (FORM == Form.MASKED) m = m.indexInRange(at, LENGTH);
        boolean plain = FORM == Form.STORE, masked = FORM == Form.MASKED;
        boolean gathers = FORM == Form.GATHER;
        if (plain) m.not().intoArray(data.truths, at);
        int[] map = data.map;
        if (a instanceof ByteVector v && data.b instanceof byte[] to) {
            if (plain) v.intoArray(to, at); else v.intoArray(to, at, m);
            return plain ? v : ByteVector.fromArray(S, (byte[]) data.a, at, m);
        } else if (a instanceof ShortVector v && data.b instanceof short[] to) {
            if (plain) v.intoArray(to, at); else v.intoArray(to, at, m);
            return plain ? v : ShortVector.fromArray(S, (short[]) data.a, at, m);
        } else if (a instanceof IntVector v && data.b instanceof int[] to) {
            if (gathers) return IntVector.fromArray(S, to, at, map, 1).add(IntVector.fromArray(S, to, 0, map, at));
            if (plain) v.intoArray(to, at); else if (masked) v.intoArray(to, at, m); else v.intoArray(to, at, map, 1);
            return masked ? IntVector.fromArray(S, (int[]) data.a, at, m) : v;
        } else if (a instanceof LongVector v && data.b instanceof long[] to) {
            if (gathers) return LongVector.fromArray(S, to, at, map, 1, m);
            if (plain) v.intoArray(to, at); else if (masked) v.intoArray(to, at, m); else v.intoArray(to, at, map, 1, m);
            return masked ? LongVector.fromArray(S, (long[]) data.a, at, m) : v;
        } else if (a instanceof FloatVector v && data.b instanceof float[] to) {
            if (gathers) return FloatVector.fromArray(S, to, at, map, 1, m);
            if (plain) v.intoArray(to, at); else if (masked) v.intoArray(to, at, m); else v.intoArray(to, at, map, 1, m);
            return masked ? FloatVector.fromArray(S, (float[]) data.a, at, m) : v;
        }
        DoubleVector v = (DoubleVector) a;
        double[] to = (double[]) data.b;
        if (gathers) return DoubleVector.fromArray(S, to, at, map, 1);
        if (plain) v.intoArray(to, at); else if (masked) v.intoArray(to, at, m); else v.intoArray(to, at, map, 1);
        return masked ? DoubleVector.fromArray(S, (double[]) data.a, at, m) : v;
    }
}
