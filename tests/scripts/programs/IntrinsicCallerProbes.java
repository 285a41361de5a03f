// flags: --add-exports=java.base/jdk.internal.reflect=ALL-UNNAMED
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.Reference;
import java.lang.reflect.Method;
import java.util.function.IntUnaryOperator;
import jdk.internal.reflect.CallerSensitive;
import jdk.internal.reflect.Reflection;

/**
 * Uses of the intrinsics that cannot be called on their own. The VM has no other way to do these, so
 * each probe checks its own result. It takes two ints, of which the second chooses a variant.
 */
final class IntrinsicCallerProbes {
    private static class Base implements IntUnaryOperator {
        static int ofClass(int x) { return x + 1; }
        private int own(int x) { return x + 2; }
        @Override public int applyAsInt(int x) { return x + 3; }
    }

    private static final class Finalized extends Base {
        static int count;
        @Override public int applyAsInt(int x) { return x + 4; }
        @Override @SuppressWarnings("deprecation") protected void finalize() { count++; }
    }

    private static final class Asked {
        @CallerSensitive
        static Class<?> caller() { return Reflection.getCallerClass(); }
    }

    private static final MethodHandle STATIC, SPECIAL, VIRTUAL, INTERFACE;
    private static final Method CALLER;
    private static final Class<?> FINALIZER;
    private static final Base[] RECEIVERS = {new Base(), new Finalized(), new Base(), null};
    /** Not constants, so the optimizer leaves their calls to the stubs. */
    private static final MethodHandle[] HANDLES;

    static {
        try {
            MethodHandles.Lookup lookup = MethodHandles.privateLookupIn(Base.class, MethodHandles.lookup());
            MethodType type = MethodType.methodType(int.class, int.class);
            STATIC = lookup.findStatic(Base.class, "ofClass", type);
            SPECIAL = lookup.findSpecial(Base.class, "own", type, Base.class);
            VIRTUAL = lookup.findVirtual(Base.class, "applyAsInt", type);
            INTERFACE = lookup.findVirtual(IntUnaryOperator.class, "applyAsInt", type);
            HANDLES = new MethodHandle[] {SPECIAL, VIRTUAL, INTERFACE};
            CALLER = Asked.class.getDeclaredMethod("caller");
            FINALIZER = Class.forName("java.lang.ref.Finalizer");
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    private static Object expect(Object actual, Object wanted) {
        if (!wanted.equals(actual)) throw new AssertionError(actual + " in place of " + wanted);
        return actual;
    }

    static Object linkers(Object[] arguments) {
        int x = (int) arguments[0], variant = (int) arguments[1];
        Base receiver = RECEIVERS[variant % 4];
        try {
            expect((int) STATIC.invokeExact(x), Base.ofClass(x));
            int result = switch (variant / 4) {
                case 0 -> (int) SPECIAL.invokeExact(receiver, x);
                case 1 -> (int) VIRTUAL.invokeExact(receiver, x);
                case 2 -> (int) INTERFACE.invokeExact((IntUnaryOperator) receiver, x);
                default -> (int) HANDLES[variant / 4 - 3].invoke(receiver, x);
            };
            if (receiver == null) throw new AssertionError("A call went through null");
            return expect(result, variant / 4 % 3 == 0 ? receiver.own(x) : receiver.applyAsInt(x));
        } catch (NullPointerException e) {
            return expect(receiver == null, true);
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    /** A new object heads the library's list if, and only if, it has a finalizer. */
    static Object constructor(Object[] arguments) {
        Base made = (int) arguments[1] % 2 == 0 ? new Base() : new Finalized();
        Object newest = IntrinsicCases.staticField(FINALIZER, "unfinalized");
        boolean isRegistered = newest != null && IntrinsicCases.field(Reference.class, newest, "referent") == made;
        return expect(isRegistered, made instanceof Finalized);
    }

    static Object trace(Object[] arguments) {
        try {
            throw new IllegalStateException();
        } catch (IllegalStateException e) {
            return (int) arguments[1] % 2 == 0 ? "unasked" : expect(e.getStackTrace()[0].getMethodName(), "trace");
        }
    }

    static Object caller(Object[] arguments) {
        try {
            // Reflection by method handles calls through a nestmate of its caller.
            return expect((int) arguments[1] % 2 == 0 ? Asked.caller() : ((Class<?>) CALLER.invoke(null)).getNestHost(),
                    IntrinsicCallerProbes.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }
}
