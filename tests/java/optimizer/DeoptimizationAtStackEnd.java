// flags: -Xbatch
import static org.objectweb.asm.Opcodes.*;

import java.util.function.IntUnaryOperator;

/** The interpreter frames that replace a small optimized frame must not run off the stack. */
public class DeoptimizationAtStackEnd {
    static final int LOCALS = 30_000;

    static int quotient(IntUnaryOperator operator, int divisor) {
        try {
            return operator.applyAsInt(divisor);
        } catch (ArithmeticException e) {
            return -1;
        }
    }

    /** Divides by zero in the deepest frame that has room for it. */
    static int descend(IntUnaryOperator operator) {
        try {
            return descend(operator);
        } catch (StackOverflowError e) {
            return quotient(operator, 0);
        }
    }

    public static void main(String[] args) throws Exception {
        for (String wide : new String[] {"applyAsInt", "divide"}) {
            Forge forge = new Forge();
            forge.add("Wide", Forge.OBJECT, "java/util/function/IntUnaryOperator")
                    .method(ACC_PUBLIC, "applyAsInt", "(I)I", code -> {
                        code.visitVarInsn(ILOAD, 1);
                        code.visitInsn(DUP);
                        code.visitVarInsn(ISTORE, wide.equals("applyAsInt") ? LOCALS : 1);
                        code.visitMethodInsn(INVOKESTATIC, "Wide", "divide", "(I)I", false);
                        code.visitInsn(IRETURN);
                    })
                    .method(Forge.STATIC, "divide", "(I)I", code -> {
                        code.visitVarInsn(ILOAD, 0);
                        code.visitInsn(DUP);
                        code.visitInsn(DUP);
                        code.visitVarInsn(ISTORE, wide.equals("divide") ? LOCALS : 0);
                        code.visitInsn(IDIV);
                        code.visitInsn(IRETURN);
                    });
            var operator = (IntUnaryOperator) forge.initialize("Wide").getConstructor().newInstance();
            int sum = 0;
            for (int i = 1; i <= 20_000; i++) sum += quotient(operator, i);
            System.out.println(wide + ": " + sum + " " + descend(operator));
        }
    }
}
