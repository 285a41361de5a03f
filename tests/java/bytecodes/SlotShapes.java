import static org.objectweb.asm.Opcodes.*;

import java.lang.reflect.Method;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/** The dup forms, far locals, deep operand stacks and huge frames, with objects that move. */
public class SlotShapes {
    static final Type OBJECT = Type.getType(Object.class);
    static final StringBuilder seen = new StringBuilder();
    static boolean collects;

    public static void see(int value) { seen.append(value).append(' '); }
    public static void see(long value) { seen.append(value).append("L "); }
    public static void see(Object value) { seen.append(value).append(' '); }
    public static Object fresh(int number) { return new StringBuilder("o").append(number); }
    public static void pause() { if (collects) System.gc(); }

    static Type typeOf(char kind) { return kind == 'A' ? OBJECT : Type.getType("" + kind); }

    static void call(MethodVisitor code, String name, String descriptor) {
        code.visitMethodInsn(INVOKESTATIC, "SlotShapes", name, descriptor, false);
    }

    static void push(MethodVisitor code, char kind, int number) {
        code.visitLdcInsn(kind == 'J' ? (Object) (number * 0x100000001L) : (Object) number);
        if (kind == 'A') call(code, "fresh", "(I)" + OBJECT);
    }

    static void see(MethodVisitor code, char kind) { call(code, "see", "(" + typeOf(kind) + ")V"); }

    /** Runs it until it is compiled. Each run must show the same. */
    static String outcome(int arguments, boolean moves, java.util.function.Consumer<MethodVisitor> body)
            throws Exception {
        Forge forge = new Forge();
        forge.version = V1_5;
        forge.add("Shape", Forge.OBJECT).method(Forge.STATIC, "run",
                "(" + "I".repeat(arguments) + ")V", body.andThen(code -> code.visitInsn(RETURN)));
        Method run = forge.initialize("Shape").getDeclaredMethods()[0];
        Object[] zeros = new Object[arguments];
        java.util.Arrays.fill(zeros, 0);
        String first = null;
        for (int round = 0; round <= 70; round++) {
            collects = moves && round % 70 == 0;
            seen.setLength(0);
            run.invoke(null, zeros);
            if (first == null) first = seen.toString();
            if (!first.contentEquals(seen)) return first + "and later " + seen;
        }
        return first;
    }

    /** The operands come from locals, which are then overwritten, from registers, or from memory. */
    static void shuffle(int opcode, String before, String after) throws Exception {
        System.out.println(opcode + " " + before + ": " + outcome(0, false, code -> {
            for (int source = 0; source < 3; source++) {
                for (int i = 0; i < before.length(); i++) {
                    push(code, before.charAt(i), i + 1);
                    code.visitVarInsn(typeOf(before.charAt(i)).getOpcode(ISTORE), 2 * i);
                }
                for (int i = 0; i < before.length(); i++) {
                    Type type = typeOf(before.charAt(i));
                    code.visitVarInsn(type.getOpcode(ILOAD), 2 * i);
                    if (source == 1 && type != OBJECT) code.visitInsn(type.getOpcode(INEG));
                }
                if (source == 2) call(code, "pause", "()V");
                code.visitInsn(opcode);
                for (int local = 0; local < 2 * before.length(); local++) {
                    code.visitInsn(ICONST_M1);
                    code.visitVarInsn(ISTORE, local);
                }
                for (int i = after.length(); i-- > 0;) see(code, after.charAt(i));
            }
        }));
    }

    static void farLocals(int arguments, int... locals) throws Exception {
        for (int shift = 0; shift < 3; shift++) {
            String kinds = "IJAIJ".substring(shift, shift + 3);
            System.out.println(arguments + " " + kinds + ": " + outcome(arguments, shift == 0, code -> {
                for (int i = 0; i < locals.length; i++) {
                    push(code, kinds.charAt(i % 3), locals[i]);
                    code.visitVarInsn(typeOf(kinds.charAt(i % 3)).getOpcode(ISTORE), locals[i]);
                }
                call(code, "pause", "()V");
                for (int i = 0; i < locals.length; i++) {
                    char kind = kinds.charAt(i % 3);
                    if (kind == 'I') {
                        for (int step : new int[] {-128, 127, -32768, 300}) code.visitIincInsn(locals[i], step);
                    }
                    code.visitVarInsn(typeOf(kind).getOpcode(ILOAD), locals[i]);
                    see(code, kind);
                }
            }));
        }
    }

    public static void main(String[] args) throws Exception {
        for (String form : ("87 IA I,88 AIA A,88 AJ A,89 A AA,90 IA AIA,91 IAI IIAI,91 JA AJA,"
                + "92 IA IAIA,92 J JJ,93 AIA IAAIA,93 AJ JAJ,94 IAAI AIIAAI,94 IAJ JIAJ,"
                + "94 JIA IAJIA,94 JJ JJJ,95 IA AI").split(",")) {
            String[] parts = form.split(" ");
            shuffle(Integer.parseInt(parts[0]), parts[1], parts[2]);
        }
        farLocals(0, 0, 2, 250, 252, 254, 256, 4000);
        farLocals(2, 1, 3, 251, 253, 255, 257, 259);
        farLocals(255, 3, 250, 252, 254, 256, 258);

        System.out.println("huge frame: " + outcome(0, true, code -> {
            push(code, 'A', 7);
            code.visitVarInsn(ASTORE, 65534);
            call(code, "pause", "()V");
            code.visitVarInsn(ALOAD, 65534);
            see(code, 'A');
        }));
        System.out.println("deep stack: " + outcome(0, true, code -> {
            for (int i = 0; i < 300; i++) push(code, "IJA".charAt(i % 3), i);
            call(code, "pause", "()V");
            for (int i = 300; i-- > 0;) see(code, "IJA".charAt(i % 3));
        }).hashCode());
        System.out.println("more values than registers: " + outcome(1, false, code -> {
            for (int i = 0; i < 40; i++) {
                code.visitVarInsn(ILOAD, 0);
                if (i % 3 != 0) code.visitInsn(I2B);
                code.visitIincInsn(0, 37);
            }
            for (int i = 1; i < 40; i++) code.visitInsn(i % 2 == 0 ? ISUB : IXOR);
            see(code, 'I');
        }));
        System.out.println("loop over operands: " + outcome(1, true, code -> {
            Label head = new Label();
            push(code, 'A', 1);
            push(code, 'J', 2);
            code.visitLabel(head);
            push(code, 'J', 3);
            code.visitInsn(LADD);
            code.visitIincInsn(0, 1);
            code.visitVarInsn(ILOAD, 0);
            push(code, 'I', 500);
            code.visitJumpInsn(IF_ICMPLT, head);
            call(code, "pause", "()V");
            see(code, 'J');
            see(code, 'A');
        }));
        System.out.println("far jumps and subroutines: " + outcome(0, true, code -> {
            Label subroutine = new Label();
            Label end = new Label();
            push(code, 'A', 5);
            code.visitJumpInsn(JSR, subroutine);
            code.visitJumpInsn(GOTO, end);
            for (int i = 0; i < 33000; i++) code.visitInsn(NOP);
            code.visitLabel(subroutine);
            code.visitVarInsn(ASTORE, 300);
            call(code, "pause", "()V");
            code.visitVarInsn(RET, 300);
            code.visitLabel(end);
            see(code, 'A');
        }));
    }
}
