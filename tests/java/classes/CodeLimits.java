import static org.objectweb.asm.Opcodes.*;

import java.util.function.Consumer;
import java.util.stream.Stream;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;

/** Methods that are large in two ways at once. Each keeps an object in a local over a collection. */
public class CodeLimits extends ClassLoader {
    static final Object[] THROWN = {"java/lang/Throwable"};

    /** Runs `body` with the object in local 0. */
    static void run(String label, int locals, Consumer<MethodVisitor> body) {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(V17, ACC_PUBLIC, "Large", null, Forge.OBJECT, null);
        MethodVisitor code = writer.visitMethod(
                Forge.STATIC, "run", "(Ljava/lang/Object;)Ljava/lang/Object;", null, null);
        body.accept(code);
        code.visitMethodInsn(INVOKESTATIC, "java/lang/System", "gc", "()V", false);
        code.visitVarInsn(ALOAD, 0);
        code.visitInsn(ARETURN);
        code.visitMaxs(2, locals);
        byte[] file = writer.toByteArray();
        Forge.show(label, () -> new CodeLimits().defineClass(null, file, 0, file.length)
                .getMethod("run", Object.class).invoke(null, new StringBuilder("kept")));
    }

    static Label[] labels(int count) {
        return Stream.generate(Label::new).limit(count).toArray(Label[]::new);
    }

    static void place(MethodVisitor code, Label label) {
        code.visitLabel(label);
        code.visitFrame(F_SAME, 0, null, 0, null);
    }

    static void store(MethodVisitor code, int constant, int opcode, int local) {
        code.visitInsn(constant);
        code.visitVarInsn(opcode, local);
    }

    static void neverJump(MethodVisitor code, Label target) {
        code.visitVarInsn(ALOAD, 0);
        code.visitJumpInsn(IFNULL, target);
    }

    static void branches(MethodVisitor code, int count) {
        for (Label next : labels(count)) {
            neverJump(code, next);
            place(code, next);
        }
    }

    /** Every back edge changes the type of another local at the loop's head. */
    static void backEdges(MethodVisitor code) {
        for (int i = 1; i <= 1500; i++) store(code, ICONST_0, ISTORE, i);
        Label head = new Label();
        place(code, head);
        branches(code, 4000);
        for (int i = 1; i <= 1500; i++) {
            Label next = new Label();
            store(code, FCONST_0, FSTORE, i);
            neverJump(code, head);
            neverJump(code, next);
            place(code, next);
        }
    }

    /** Ranges that overlap, each with a handler of its own. */
    static void handlers(MethodVisitor code) {
        final int count = 4000;
        Label[] steps = labels(2 * count);
        Label[] handlers = labels(count);
        for (int i = 0; i < count; i++) code.visitTryCatchBlock(steps[i], steps[i + count], handlers[i], null);
        for (int i = 0; i < steps.length; i++) {
            code.visitLabel(steps[i]);
            if (i % 8 == 0) store(code, ICONST_0, ISTORE, 1 + i / 8);
            code.visitInsn(NOP);
        }
        Label end = new Label();
        code.visitJumpInsn(GOTO, end);
        for (Label handler : handlers) {
            code.visitLabel(handler);
            code.visitFrame(F_SAME1, 0, null, 1, THROWN);
            code.visitInsn(ATHROW);
        }
        place(code, end);
    }

    static void endlessLocking(MethodVisitor code) {
        Label again = new Label();
        place(code, again);
        code.visitVarInsn(ALOAD, 0);
        code.visitInsn(MONITORENTER);
        code.visitVarInsn(ALOAD, 0);
        code.visitJumpInsn(IFNONNULL, again);
    }

    public static void main(String[] args) {
        run("last local", 65_535, code -> {
            store(code, ICONST_0, ISTORE, 65_534);
            branches(code, 16_000);
        });
        run("back edges", 1501, CodeLimits::backEdges);
        run("handlers", 1001, CodeLimits::handlers);
        run("endless locking", 1, CodeLimits::endlessLocking);
    }
}
