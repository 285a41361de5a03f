// flags: -Xbatch
import static org.objectweb.asm.Opcodes.*;

import java.util.function.IntUnaryOperator;

/** Before version 53 any method of a class may write its final fields, so they are no constants. */
public class RewrittenFinals {
    static final String OPERATOR = "java/util/function/IntUnaryOperator";

    static void exercise(Forge forge, String name) throws Exception {
        var operator = (IntUnaryOperator) forge.initialize(name).getConstructor().newInstance();
        int wrong = 0;
        for (int i = 0; i < 200_000; i++) wrong += operator.applyAsInt(i) == i ? 0 : 1;
        System.out.println(name + ": " + wrong + " wrong");
    }

    public static void main(String[] args) throws Exception {
        Forge forge = new Forge();
        forge.version = V1_8;

        // value = argument; return value;
        forge.add("Static", Forge.OBJECT, OPERATOR)
                .field(ACC_STATIC | ACC_FINAL, "value", "I", null)
                .method(ACC_PUBLIC, "applyAsInt", "(I)I", code -> {
                    code.visitVarInsn(ILOAD, 1);
                    code.visitFieldInsn(PUTSTATIC, "Static", "value", "I");
                    code.visitFieldInsn(GETSTATIC, "Static", "value", "I");
                    code.visitInsn(IRETURN);
                });
        exercise(forge, "Static");

        // alias = made = new Instance(); made.value = -1; alias.value = argument; return made.value;
        forge.add("Instance", Forge.OBJECT, OPERATOR)
                .field(ACC_FINAL, "value", "I", null)
                .field(ACC_STATIC, "alias", "LInstance;", null)
                .method(ACC_PUBLIC, "applyAsInt", "(I)I", code -> {
                    Forge.create(code, "Instance");
                    code.visitInsn(DUP);
                    code.visitFieldInsn(PUTSTATIC, "Instance", "alias", "LInstance;");
                    code.visitInsn(DUP);
                    code.visitInsn(ICONST_M1);
                    code.visitFieldInsn(PUTFIELD, "Instance", "value", "I");
                    code.visitFieldInsn(GETSTATIC, "Instance", "alias", "LInstance;");
                    code.visitVarInsn(ILOAD, 1);
                    code.visitFieldInsn(PUTFIELD, "Instance", "value", "I");
                    code.visitFieldInsn(GETFIELD, "Instance", "value", "I");
                    code.visitInsn(IRETURN);
                });
        exercise(forge, "Instance");
    }
}
