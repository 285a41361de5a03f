// java: 17
// flags: --add-modules jdk.incubator.foreign --enable-native-access=ALL-UNNAMED
import static java.lang.invoke.MethodType.methodType;
import static jdk.incubator.foreign.CLinker.*;

import java.lang.invoke.*;
import java.util.Arrays;
import jdk.incubator.foreign.*;

/** CLinker, in both of its ways: with a description of the call, and with a buffer of registers. */
public class IncubatingLinker {
    static final CLinker LINKER = CLinker.getInstance();
    static final ResourceScope SCOPE = ResourceScope.globalScope();
    static final MethodType MANY_TYPE = MethodType.fromMethodDescriptorString("(IDJFBDSDIDIDJDIDFI)D", null);
    static final FunctionDescriptor MANY = FunctionDescriptor.of(C_DOUBLE, C_INT, C_DOUBLE, C_LONG, C_FLOAT, C_CHAR,
            C_DOUBLE, C_SHORT, C_DOUBLE, C_INT, C_DOUBLE, C_INT, C_DOUBLE, C_LONG, C_DOUBLE, C_INT, C_DOUBLE, C_FLOAT, C_INT);
    static final MethodHandle BYTE =
            function("NegateByte", methodType(byte.class, byte.class), FunctionDescriptor.of(C_CHAR, C_CHAR));
    static final MethodHandle TRIVIAL = function("Halve", methodType(float.class, float.class),
            FunctionDescriptor.of(C_FLOAT, C_FLOAT).withAttribute(FunctionDescriptor.TRIVIAL_ATTRIBUTE_NAME, true));
    static final MethodHandle NARROW = function("ApplyToNarrow", methodType(int.class, MemoryAddress.class),
            FunctionDescriptor.of(C_INT, C_POINTER));

    static MethodHandle function(String name, MethodType type, FunctionDescriptor descriptor) {
        System.loadLibrary("foreign_functions");
        return LINKER.downcallHandle(SymbolLookup.loaderLookup().lookup(name).get(), type, descriptor);
    }

    static short narrow(byte a, float b) {
        return (short) (a * b * 100);
    }

    static int scalars(MemoryAddress stub) throws Throwable {
        return (byte) BYTE.invokeExact((byte) 7) + (int) (float) TRIVIAL.invokeExact(2000f) + (int) NARROW.invokeExact(stub);
    }

    public static void main(String[] arguments) throws Throwable {
        MemoryAddress narrow = LINKER.upcallStub(MethodHandles.lookup().findStatic(IncubatingLinker.class, "narrow",
                methodType(short.class, byte.class, float.class)), FunctionDescriptor.of(C_SHORT, C_CHAR, C_FLOAT), SCOPE);
        int sum = 0;
        for (int i = 0; i < 300; i++) sum += scalars(narrow);
        System.out.println("scalars " + sum);

        System.out.println("stack " + function("ApplyToMany", methodType(double.class, MemoryAddress.class),
                FunctionDescriptor.of(C_DOUBLE, C_POINTER)).invoke(LINKER.upcallStub(function("Many", MANY_TYPE, MANY), MANY, SCOPE)));

        GroupLayout reals = MemoryLayout.structLayout(C_DOUBLE, C_DOUBLE);
        MethodType swapping = methodType(MemorySegment.class, MemorySegment.class);
        FunctionDescriptor swap = FunctionDescriptor.of(reals, reals);
        SegmentAllocator allocator = SegmentAllocator.ofScope(SCOPE);
        MemoryAddress detour = LINKER.upcallStub(function("SwapReals", swapping, swap).bindTo(allocator), swap, SCOPE);
        MemorySegment swapped = (MemorySegment) LINKER.downcallHandle(detour, swapping, swap)
                .invoke(allocator, allocator.allocateArray(C_DOUBLE, new double[] {1.5, -2.5}));
        System.out.println("two registers " + Arrays.toString(swapped.toDoubleArray()));

        System.out.println("variadic " + function("SumPairs", methodType(double.class, int.class, int.class, double.class),
                FunctionDescriptor.of(C_DOUBLE, C_INT, C_INT, C_DOUBLE)).invoke(1, 3, 0.5));
    }
}
