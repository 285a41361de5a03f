// flags: -Xss256k
import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.util.function.IntUnaryOperator;

/** Each kind of call overflows the stack, again and again, and leaves no lock behind. */
public class Overflows {
    static final Object LOCK = new Object();
    static IntUnaryOperator lambda = n -> Overflows.lambda.applyAsInt(n + 1) + 1;
    static MethodHandle handle;
    static int entered, left;

    static int plain(int n) { return plain(n + 1) + 1; }
    static synchronized long locking(long n) { return locking(n + 1) + 1; }
    static int byHandle(int n) throws Throwable { return (int) handle.invokeExact(n + 1) + 1; }

    static void inBlock() {
        synchronized (LOCK) {
            entered++;
            try {
                inBlock();
            } finally {
                left++;
            }
        }
    }

    public static void byReflection() throws Throwable {
        try {
            Overflows.class.getMethod("byReflection").invoke(null);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    /** Makes objects in the deepest frames, and checks them on the way back. */
    static int catching(int n) {
        int[] mine = {n};
        try {
            return catching(n + 1) + mine[0] - n;
        } catch (StackOverflowError e) {
            return mine[0] - n;
        }
    }

    static void check(String name, Forge.Trial trial) throws Throwable {
        int overflows = 0;
        for (int round = 0; round < 3; round++) {
            try {
                trial.run();
            } catch (StackOverflowError e) {
                overflows++;
            }
        }
        System.out.println(name + ": " + overflows);
    }

    public static void main(String[] args) throws Throwable {
        handle = MethodHandles.lookup()
                .findStatic(Overflows.class, "byHandle", MethodType.methodType(int.class, int.class));
        check("plain", () -> plain(0));
        check("synchronized", () -> locking(0));
        check("block", () -> { inBlock(); return null; });
        check("lambda", () -> lambda.applyAsInt(0));
        check("handle", () -> byHandle(0));
        check("reflection", () -> { byReflection(); return null; });
        for (int locals : new int[] {250, 5000, 65534}) {
            Forge forge = new Forge();
            forge.add("Wide", Forge.OBJECT).runner(code -> {
                code.visitInsn(ICONST_0);
                code.visitVarInsn(ISTORE, locals);
                code.visitMethodInsn(INVOKESTATIC, "Wide", "run", "()Ljava/lang/Object;", false);
            });
            check(locals + " locals", () -> forge.run("Wide"));
        }
        System.out.println(catching(0) + " " + (entered - left));
        System.out.println(Thread.holdsLock(LOCK) + " " + Thread.holdsLock(Overflows.class));
    }
}
