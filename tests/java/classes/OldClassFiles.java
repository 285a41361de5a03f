import static org.objectweb.asm.Opcodes.*;

import org.objectweb.asm.Label;

/** Each version gets its verifier, and subroutines keep their line numbers. */
public class OldClassFiles {
    public static void main(String[] args) {
        for (int version : new int[] {V1_4, V1_6, V1_7}) {
            Forge forge = new Forge();
            forge.version = version;
            forge.add("p/Subroutine", Forge.OBJECT).runner(code -> {
                Label subroutine = new Label();
                Label end = new Label();
                code.visitJumpInsn(JSR, subroutine);
                code.visitJumpInsn(JSR, subroutine);
                code.visitJumpInsn(GOTO, end);
                code.visitLabel(subroutine);
                code.visitLineNumber(77, subroutine);
                code.visitVarInsn(ASTORE, 0);
                Forge.create(code, "java/lang/Throwable");
                code.visitVarInsn(ASTORE, 1);
                code.visitVarInsn(RET, 0);
                code.visitLabel(end);
                code.visitLineNumber(78, end);
                code.visitVarInsn(ALOAD, 1);
            });
            forge.add("p/Unsound", Forge.OBJECT).runner(code -> code.visitInsn(ICONST_1));
            for (String name : new String[] {"p/Subroutine", "p/Unsound", "p/Unsound"}) {
                Forge.show(version + " " + name, () -> {
                    try {
                        return ((Throwable) forge.run(name)).getStackTrace()[0].getLineNumber();
                    } catch (VerifyError e) {
                        return "refused";
                    }
                });
            }
        }
    }
}
