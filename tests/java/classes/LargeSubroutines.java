// flags: -Xmx32m
import static org.objectweb.asm.Opcodes.*;

import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;

/** Subroutines too large to copy run, and each caller's locals survive a collection in them. */
public class LargeSubroutines {
    private static final int CALLS = 60;
    private static final String BUILDER = "java/lang/StringBuilder";

    private static void append(MethodVisitor code, int load, String type) {
        code.visitVarInsn(ALOAD, 0);
        code.visitVarInsn(load, 1);
        code.visitMethodInsn(INVOKEVIRTUAL, BUILDER, "append", "(" + type + ")L" + BUILDER + ";", false);
        code.visitInsn(POP);
    }

    private static void write(MethodVisitor code) {
        Label subroutine = new Label();
        Label end = new Label();
        Forge.create(code, BUILDER);
        code.visitVarInsn(ASTORE, 0);
        for (int i = 0; i < CALLS; i += 2) {
            code.visitLdcInsn(-1L - i);
            code.visitVarInsn(LSTORE, 1);
            code.visitJumpInsn(JSR, subroutine);
            append(code, LLOAD, "J");
            code.visitLdcInsn(i);
            code.visitMethodInsn(INVOKESTATIC, "java/lang/Integer", "toHexString", "(I)Ljava/lang/String;", false);
            code.visitVarInsn(ASTORE, 1);
            code.visitJumpInsn(JSR, subroutine);
            append(code, ALOAD, "Ljava/lang/String;");
        }
        code.visitJumpInsn(GOTO, end);
        code.visitLabel(subroutine);
        code.visitVarInsn(ASTORE, 3);
        code.visitLdcInsn(20_000);
        code.visitIntInsn(NEWARRAY, T_BYTE);
        code.visitInsn(POP);
        for (int i = 0; i < 2000; i++) code.visitInsn(NOP);
        code.visitVarInsn(RET, 3);
        code.visitLabel(end);
        code.visitVarInsn(ALOAD, 0);
    }

    public static void main(String[] args) {
        Forge forge = new Forge();
        forge.version = V1_4;
        forge.add("p/Large", Forge.OBJECT).runner(LargeSubroutines::write);
        Forge.show("every run gives", () -> {
            var results = new java.util.HashSet<String>();
            for (int i = 0; i < 500; i++) results.add(forge.run("p/Large").toString());
            return results;
        });
    }
}
