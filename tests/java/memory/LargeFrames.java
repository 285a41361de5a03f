import static org.objectweb.asm.Opcodes.*;

import java.util.Arrays;
import org.objectweb.asm.Label;

/** The collector finds the references of a frame with many locals by the method's stack map. */
public class LargeFrames {
    static final int LOCALS = 300;
    static int turns;

    public static Object fresh() {
        return new StringBuilder("moved");
    }

    public static boolean goesOn() {
        if (turns % 10_000 == 0) System.gc();
        return ++turns < 40_000;
    }

    public static void main(String[] args) throws Throwable {
        Forge forge = new Forge();
        forge.add("Roomy", Forge.OBJECT).runner(code -> {
            // Every third local is an int that looks like no reference.
            Object[] types = new Object[LOCALS];
            Arrays.setAll(types, i -> i % 3 == 0 ? INTEGER : Forge.OBJECT);
            for (int i = 0; i < LOCALS; i++) {
                if (i % 3 == 0) code.visitLdcInsn(0x1000_0001);
                else code.visitMethodInsn(INVOKESTATIC, "LargeFrames", "fresh", "()Ljava/lang/Object;", false);
                code.visitVarInsn(i % 3 == 0 ? ISTORE : ASTORE, i);
            }
            Label loop = new Label();
            code.visitLabel(loop);
            code.visitFrame(F_FULL, LOCALS, types, 0, null);
            code.visitMethodInsn(INVOKESTATIC, "LargeFrames", "fresh", "()Ljava/lang/Object;", false);
            code.visitVarInsn(ASTORE, LOCALS);
            code.visitMethodInsn(INVOKESTATIC, "LargeFrames", "goesOn", "()Z", false);
            code.visitJumpInsn(IFNE, loop);
            code.visitVarInsn(ALOAD, LOCALS);
            code.visitVarInsn(ALOAD, LOCALS - 1);
            code.visitVarInsn(ALOAD, 1);
            code.visitMethodInsn(INVOKESTATIC, "java/util/List", "of",
                    "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)Ljava/util/List;", true);
        });
        System.out.println(forge.run("Roomy"));
    }
}
