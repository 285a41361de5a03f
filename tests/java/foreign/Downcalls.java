// java: 21+
// flags: --enable-preview --enable-native-access=ALL-UNNAMED
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;

/** Each class of argument and of result. */
public class Downcalls extends ForeignLibrary {
    static final MethodHandle BYTE = function("NegateByte", FunctionDescriptor.of(JAVA_BYTE, JAVA_BYTE));
    static final MethodHandle SHORT = function("NegateShort", FunctionDescriptor.of(JAVA_SHORT, JAVA_SHORT));
    static final MethodHandle FLOAT = function("Halve", FunctionDescriptor.of(JAVA_FLOAT, JAVA_FLOAT));
    static final MethodHandle WEIGH = function("Many", MANY);
    static final MethodHandle SWAP_LONGS = function("SwapLongs", FunctionDescriptor.of(LONGS, LONGS));
    static final MethodHandle SWAP_REALS = function("SwapReals", FunctionDescriptor.of(REALS, REALS));
    static final MethodHandle SCALE = function("ScaleMixed", FunctionDescriptor.of(MIXED, MIXED, JAVA_INT));
    static final MethodHandle ROTATE = function("RotateLarge", FunctionDescriptor.of(LARGE, LARGE));
    static final MethodHandle VARIADIC = function("SumPairs",
            FunctionDescriptor.of(JAVA_DOUBLE, JAVA_INT, JAVA_INT, JAVA_DOUBLE, JAVA_INT, JAVA_DOUBLE),
            Linker.Option.firstVariadicArg(1));
    static final MethodHandle FAIL =
            function("FailWith", FunctionDescriptor.of(LONGS, JAVA_INT), Linker.Option.captureCallState("errno"));
    static int one = 1;

    public static void main(String[] arguments) throws Throwable {
        repeat("scalars", () -> (byte) BYTE.invokeExact((byte) one) + " " + (short) SHORT.invokeExact((short) 300)
                + " " + (float) FLOAT.invokeExact(3f * one));
        repeat("stack", () -> (double) WEIGH.invokeExact(one, 2.0, -3L * one, 4f, (byte) -5, 6.0 * one, (short) -7, 8.0,
                9, 10.0, 11, 12.0, 13L * one, 14.0, -15, 16.0, 17f * one, -18 * one));
        repeat("variadic", () -> (double) VARIADIC.invokeExact(2, one, 0.5, 3, 0.25 * one));
        try (Arena arena = Arena.ofConfined()) {
            SegmentAllocator results = arena;
            MemorySegment longs = arena.allocate(LARGE).copyFrom(MemorySegment.ofArray(new long[] {1, -2, 3}));
            MemorySegment reals = arena.allocate(REALS).copyFrom(MemorySegment.ofArray(new double[] {1.5, -2.5}));
            MemorySegment mixed = arena.allocate(MIXED);
            mixed.set(JAVA_DOUBLE, 0, 0.5);
            mixed.set(JAVA_INT, 8, -7);
            repeat("two integers", () -> Arrays.toString(
                    ((MemorySegment) SWAP_LONGS.invokeExact(results, longs.asSlice(0, 16))).toArray(JAVA_LONG)));
            repeat("two reals", () -> Arrays.toString(
                    ((MemorySegment) SWAP_REALS.invokeExact(results, reals)).toArray(JAVA_DOUBLE)));
            repeat("one of each", () -> {
                MemorySegment scaled = (MemorySegment) SCALE.invokeExact(results, mixed, 3);
                return scaled.get(JAVA_DOUBLE, 0) + " " + scaled.get(JAVA_INT, 8);
            });
            repeat("in memory", () -> Arrays.toString(
                    ((MemorySegment) ROTATE.invokeExact(results, longs)).toArray(JAVA_LONG)));
            MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
            repeat("errno", () -> {
                MemorySegment pair = (MemorySegment) FAIL.invokeExact(results, state, ++one);
                return state.get(JAVA_INT, 0) == one && pair.get(JAVA_LONG, 8) == one;
            });
        }
    }
}
