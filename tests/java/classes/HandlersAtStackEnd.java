// flags: -Xss256k
import static org.objectweb.asm.Opcodes.*;

import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntSupplier;
import org.objectweb.asm.Label;

/** With no stack left, handlers still run and locks are still given back. */
public class HandlersAtStackEnd {
    static final ReentrantLock lock = new ReentrantLock();
    public static int entered, handled;

    static void locked() {
        lock.lock();
        try {
            locked();
        } finally {
            lock.unlock();
        }
    }

    /** Shifts the end of the stack against the frames that follow. */
    static void pad(int frames) {
        if (frames > 0) {
            pad(frames - 1);
        } else {
            locked();
        }
    }

    static void count(org.objectweb.asm.MethodVisitor code, String field) {
        code.visitFieldInsn(GETSTATIC, "HandlersAtStackEnd", field, "I");
        code.visitInsn(ICONST_1);
        code.visitInsn(IADD);
        code.visitFieldInsn(PUTSTATIC, "HandlersAtStackEnd", field, "I");
    }

    public static void main(String[] args) throws Exception {
        lock.lock();
        lock.unlock();
        for (int frames = 0; frames < 12; frames++) {
            try {
                pad(frames);
            } catch (StackOverflowError e) {
                if (lock.isLocked()) System.out.println("still locked after " + frames);
            }
        }

        // Nothing has asked this loader for Throwable when the handler is first looked at.
        Forge forge = new Forge();
        forge.add("Closer", Forge.OBJECT, "java/util/function/IntSupplier")
                .method(ACC_PUBLIC, "getAsInt", "()I", code -> {
                    Label start = new Label(), handler = new Label();
                    code.visitTryCatchBlock(start, handler, handler, "java/lang/Throwable");
                    count(code, "entered");
                    code.visitLabel(start);
                    code.visitVarInsn(ALOAD, 0);
                    code.visitMethodInsn(INVOKEVIRTUAL, "Closer", "getAsInt", "()I", false);
                    code.visitInsn(IRETURN);
                    code.visitLabel(handler);
                    code.visitFrame(F_SAME1, 0, null, 1, new Object[] {"java/lang/Throwable"});
                    count(code, "handled");
                    code.visitInsn(ATHROW);
                });
        try {
            ((IntSupplier) forge.initialize("Closer").getConstructor().newInstance()).getAsInt();
        } catch (StackOverflowError e) {
            System.out.println("handlers skipped: " + (entered - handled));
        }
    }
}
