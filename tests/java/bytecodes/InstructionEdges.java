import static org.objectweb.asm.Opcodes.*;

import java.lang.reflect.Method;
import java.util.List;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/**
 * Applies each arithmetic, converting, comparing and branching instruction to the edge values of its
 * types, given as locals, as constants and from memory, and prints a digest of the results.
 */
public class InstructionEdges {
    static final Object[] INTS = {0, 1, -1, 31, 32, 64, -129, 0x8000, Integer.MIN_VALUE,
        Integer.MAX_VALUE};
    static final Object[] LONGS = {0L, 1L, -1L, 0x80000000L, -0x80000000L, 0xffffffffL,
        (1L << 53) + 1, Long.MIN_VALUE, Long.MAX_VALUE};
    static final Object[] FLOATS = {0f, -0f, 1.5f, -2.5f, 0x1p31f, -0x1p63f, Float.MIN_VALUE,
        Float.MAX_VALUE, Float.NEGATIVE_INFINITY, Float.NaN};
    static final Object[] DOUBLES = {0.0, -0.0, 1.5, -2.5, 0x1p31 - 0.5, 0x1p63, Double.MIN_VALUE,
        -Double.MAX_VALUE, Double.POSITIVE_INFINITY, Double.NaN};

    public static long digest;

    public static void note(long bits) { digest = (digest ^ bits ^ digest >>> 29) * 0x9e3779b97f4a7c15L + 1; }
    public static void note(int value) { note((long) value); }
    public static void note(float value) { note(Float.floatToIntBits(value)); }
    public static void note(double value) { note(Double.doubleToLongBits(value)); }

    static Object[] edgesOf(Type type) {
        return List.of(INTS, LONGS, FLOATS, DOUBLES).get("IJFD".indexOf(type.getDescriptor()));
    }

    static void apply(MethodVisitor code, int opcode, Type result) {
        if (opcode < IFEQ) {
            code.visitInsn(opcode);
        } else {
            Label taken = new Label();
            Label end = new Label();
            code.visitJumpInsn(opcode, taken);
            code.visitInsn(ICONST_0);
            code.visitJumpInsn(GOTO, end);
            code.visitLabel(taken);
            code.visitInsn(ICONST_1);
            code.visitLabel(end);
        }
        code.visitMethodInsn(INVOKESTATIC, "InstructionEdges", "note", "(" + result + ")V", false);
    }

    /** An operand that is null comes from its local. A branch in between puts them in memory. */
    static void trial(MethodVisitor code, int opcode, Type type, boolean spills, Object... operands) {
        Label start = new Label();
        Label end = new Label();
        Label handler = new Label();
        Label next = new Label();
        code.visitTryCatchBlock(start, end, handler, "java/lang/ArithmeticException");
        code.visitLabel(start);
        int index = 0;
        int local = 0;
        for (Type parameter : type.getArgumentTypes()) {
            Object constant = operands[index++];
            if (constant == null) code.visitVarInsn(parameter.getOpcode(ILOAD), local);
            else code.visitLdcInsn(constant);
            local += parameter.getSize();
        }
        if (spills) {
            Label joined = new Label();
            code.visitJumpInsn(GOTO, joined);
            code.visitLabel(joined);
        }
        apply(code, opcode, type.getReturnType());
        code.visitLabel(end);
        code.visitJumpInsn(GOTO, next);
        code.visitLabel(handler);
        code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/Throwable", "getMessage", Forge.GIVES_TEXT, false);
        code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/String", "hashCode", "()I", false);
        code.visitMethodInsn(INVOKESTATIC, "InstructionEdges", "note", "(I)V", false);
        code.visitLabel(next);
    }

    static void check(int opcode, String descriptor) throws Exception {
        Type type = Type.getMethodType(descriptor);
        Type[] parameters = type.getArgumentTypes();
        Object[] lefts = edgesOf(parameters[0]);
        Object[] rights = parameters.length == 2 ? edgesOf(parameters[1]) : new Object[0];
        Forge forge = new Forge();
        forge.version = V1_5;
        String takes = Type.getMethodDescriptor(Type.VOID_TYPE, parameters);
        forge.add("Edges", Forge.OBJECT).method(Forge.STATIC, "run", takes, code -> {
            trial(code, opcode, type, false, null, null);
            trial(code, opcode, type, true, null, null);
            for (Object left : lefts) trial(code, opcode, type, false, left, null);
            for (Object right : rights) trial(code, opcode, type, false, null, right);
            code.visitInsn(RETURN);
        });
        Method run = forge.initialize("Edges").getDeclaredMethods()[0];
        digest = 0;
        for (Object left : lefts) {
            if (rights.length == 0) run.invoke(null, left);
            for (Object right : rights) run.invoke(null, left, right);
        }
        System.out.println(opcode + " " + descriptor + " " + Long.toHexString(digest));
    }

    public static void main(String[] args) throws Exception {
        for (int opcode = IADD; opcode <= DNEG; opcode++) {
            String form = opcode < INEG ? "(TT)T" : "(T)T";
            check(opcode, form.replace('T', "IJFD".charAt((opcode - IADD) % 4)));
        }
        for (int opcode = ISHL; opcode <= LXOR; opcode++) {
            String form = opcode < IAND ? "(TI)T" : "(TT)T";
            check(opcode, form.replace('T', "IJ".charAt((opcode - ISHL) % 2)));
        }
        int opcode = I2L;
        for (String types : "IJ IF ID JI JF JD FI FJ FD DI DJ DF II II II".split(" ")) {
            check(opcode++, "(" + types.charAt(0) + ")" + types.charAt(1));
        }
        for (String types : "JJ FF FF DD DD I I I I I I II II II II II II".split(" ")) {
            check(opcode++, "(" + types + ")I");
        }
    }
}
