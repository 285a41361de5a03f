// java: 21+
// flags: --enable-preview --enable-native-access=ALL-UNNAMED
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.*;
import java.lang.ref.WeakReference;
import java.util.*;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

/** From C into Java: each class of argument, stacks through both directions, threads and lifetimes. */
public class Upcalls extends ForeignLibrary {
    static final FunctionDescriptor UNARY = FunctionDescriptor.of(JAVA_INT, JAVA_INT);
    static final FunctionDescriptor APPLYING = FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT);
    static final MethodHandle APPLY = function("Apply", APPLYING);
    static final MemorySegment DESCEND = stub("descend", UNARY, Arena.global());
    static final Set<Thread> visitors = Collections.synchronizedSet(new HashSet<>());
    static int rounds;
    static long deepest;
    static Arena closing;

    static MemorySegment stub(String name, FunctionDescriptor type, Arena arena) {
        try {
            return LINKER.upcallStub(MethodHandles.lookup().findStatic(Upcalls.class, name, type.toMethodType()), type, arena);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    /** Java in the middle of a C function that is given itself. */
    static MemorySegment detour(String name, FunctionDescriptor type) {
        MethodHandle function = function(name, type);
        if (type.returnLayout().get() instanceof GroupLayout) function = function.bindTo(Arena.global());
        return LINKER.upcallStub(function, type, Arena.global());
    }

    static short narrow(byte a, float b) {
        return (short) (a * b * 100);
    }

    static double addTiny(double value) {
        return value + 1e-30;
    }

    static int visit(int value) {
        visitors.add(Thread.currentThread());
        return 2 * value;
    }

    // The frames of C pin the virtual thread.
    static int pause(int value) {
        Thread.yield();
        LockSupport.parkNanos(1000);
        return Thread.currentThread().isVirtual() ? value : 0;
    }

    static int closeOwnArena(int value) {
        closing.close();
        return -value;
    }

    static class Shape {
        int sides() { return 0; }
    }

    static class Square extends Shape {
        int sides() { return 4; }
    }

    static Shape shape = new Shape();

    // The last rounds move the objects of the frames below, and break what their code has assumed.
    static int descend(int depth) {
        if (depth == 0) {
            if (++rounds == 290) {
                deepest = StackWalker.getInstance().walk(s -> s.filter(f -> f.getMethodName().equals("descend")).count());
                System.gc();
            }
            if (rounds == 295) makeSquare();
            return 0;
        }
        int[] kept = {depth};
        try {
            return (int) APPLY.invokeExact(DESCEND, depth - 1) + kept.clone()[0] + shape.sides() - (rounds < 295 ? 0 : 4);
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    static void makeSquare() {
        try {
            shape = (Shape) Class.forName("Upcalls$Square").getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static int ignore(Object bound, int value) {
        return value;
    }

    static WeakReference<Object> bindAndClose() throws Throwable {
        Object bound = new Object();
        MethodHandle ignore = MethodHandles.lookup().findStatic(Upcalls.class, "ignore",
                MethodType.methodType(int.class, Object.class, int.class));
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment stub = LINKER.upcallStub(ignore.bindTo(bound), UNARY, arena);
            System.out.println("bound " + (int) APPLY.invokeExact(stub, 1));
        }
        return new WeakReference<>(bound);
    }

    public static void main(String[] arguments) throws Throwable {
        Arena global = Arena.global();
        System.out.println("narrow " + function("ApplyToNarrow", FunctionDescriptor.of(JAVA_INT, ADDRESS))
                .invoke(stub("narrow", FunctionDescriptor.of(JAVA_SHORT, JAVA_BYTE, JAVA_FLOAT), global)));
        System.out.println("stack " + function("ApplyToMany", FunctionDescriptor.of(JAVA_DOUBLE, ADDRESS))
                .invoke(detour("Many", MANY)));
        System.out.println("structures "
                + function("ApplyToStructures", FunctionDescriptor.of(JAVA_DOUBLE, ADDRESS, ADDRESS, ADDRESS, ADDRESS)).invoke(
                        detour("SwapLongs", FunctionDescriptor.of(LONGS, LONGS)),
                        detour("SwapReals", FunctionDescriptor.of(REALS, REALS)),
                        detour("ScaleMixed", FunctionDescriptor.of(MIXED, MIXED, JAVA_INT)),
                        detour("RotateLarge", FunctionDescriptor.of(LARGE, LARGE))));
        System.out.println("rounding " + function("ApplyRoundingUpwards", FunctionDescriptor.of(JAVA_DOUBLE, ADDRESS, JAVA_DOUBLE))
                .invoke(stub("addTiny", FunctionDescriptor.of(JAVA_DOUBLE, JAVA_DOUBLE), global), 1.0));

        repeat("nested", () -> descend(3));
        System.out.println("frames " + deepest);

        System.out.println("new thread " + function("ApplyTwiceOnNewThread", APPLYING).invoke(stub("visit", UNARY, global), 3));
        for (Thread visitor : visitors) System.out.println("daemon " + visitor.isDaemon() + ", alive " + visitor.isAlive());

        MemorySegment pause = stub("pause", UNARY, global);
        FutureTask<Object> virtual = new FutureTask<>(() -> {
            try {
                int first = (int) APPLY.invokeExact(pause, 1);
                Thread.yield();
                return (int) APPLY.invokeExact(pause, first);
            } catch (Throwable e) {
                return e;
            }
        });
        Thread.startVirtualThread(virtual);
        System.out.println("virtual " + virtual.get());

        WeakReference<Object> bound = bindAndClose();
        System.gc();
        System.out.println("freed " + (bound.get() == null));
        closing = Arena.ofConfined();
        MemorySegment unscoped = MemorySegment.ofAddress(stub("closeOwnArena", UNARY, closing).address());
        System.out.println("closed inside " + (int) APPLY.invokeExact(unscoped, 5));
    }
}
