import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.objectweb.asm.*;

/** Each change of shape has its error, and leaves every class of the request as it was. */
public class RefusedRedefinitions {
    static class Shape {
        int version = V11, access = ACC_PUBLIC, fieldAccess = 0, methodAccess = ACC_PUBLIC, result = ICONST_2;
        String name = "Shaped", parent = "java/lang/Object", field = "count", member, extra;
        String[] interfaces = {"java/util/function/IntSupplier"};
        boolean hasSpare = true, usesSubroutine;

        byte[] file() {
            ClassWriter out = new ClassWriter(ClassWriter.COMPUTE_MAXS);
            out.visit(version, access, name, null, parent, interfaces);
            if (member != null) out.visitNestMember(member);
            out.visitField(fieldAccess, field, "I", null, null);
            MethodVisitor code = out.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
            code.visitVarInsn(ALOAD, 0);
            code.visitMethodInsn(INVOKESPECIAL, parent, "<init>", "()V", false);
            code.visitInsn(RETURN);
            code.visitMaxs(0, 0);
            code = out.visitMethod(methodAccess, "getAsInt", "()I", null, null);
            Label subroutine = new Label();
            if (usesSubroutine) code.visitJumpInsn(JSR, subroutine);
            code.visitInsn(result);
            code.visitInsn(IRETURN);
            if (usesSubroutine) {
                code.visitLabel(subroutine);
                code.visitVarInsn(ASTORE, 1);
                code.visitVarInsn(RET, 1);
            }
            code.visitMaxs(0, 0);
            if (hasSpare) out.visitMethod(ACC_NATIVE, "spare", "()V", null, null);
            if (extra != null) out.visitMethod(ACC_NATIVE, extra, "()V", null, null);
            return out.toByteArray();
        }
    }

    static IntSupplier shaped;

    static byte[] with(Consumer<Shape> change) {
        Shape shape = new Shape();
        change.accept(shape);
        return shape.file();
    }

    static void attempt(String title, byte[] file) {
        byte[] companion = Redefiner.swap(Redefiner.fileOf("Companion2"), "Companion2", "Companion1");
        String error = Redefiner.redefineAll(new Class<?>[] {Companion1.class, shaped.getClass()}, new byte[][] {companion, file});
        System.out.println(title + ": " + error + " " + Companion1.value() + " " + shaped.getAsInt());
    }

    public static void main(String[] args) throws Exception {
        byte[] first = with(s -> s.result = ICONST_1);
        shaped = (IntSupplier) MethodHandles.lookup().defineClass(first).getConstructor().newInstance();
        attempt("cut short", Arrays.copyOf(first, first.length - 3));
        attempt("from the future", with(s -> s.version = 200));
        attempt("renamed", with(s -> s.name = "Other"));
        attempt("superclass", with(s -> s.parent = "java/lang/Exception"));
        attempt("interfaces", with(s -> s.interfaces = null));
        attempt("final", with(s -> s.access |= ACC_FINAL));
        attempt("nest", with(s -> s.member = "Other"));
        attempt("field's name", with(s -> s.field = "other"));
        attempt("field's modifiers", with(s -> s.fieldAccess = ACC_VOLATILE));
        attempt("one more method", with(s -> s.extra = "extra"));
        attempt("one method fewer", with(s -> s.hasSpare = false));
        attempt("synchronized", with(s -> s.methodAccess |= ACC_SYNCHRONIZED));
        attempt("unverifiable", with(s -> s.result = ACONST_NULL));
        attempt("old and unverifiable", with(s -> { s.version = V1_4; s.result = ACONST_NULL; }));
        attempt("accepted", with(s -> {}));
        attempt("old, with a subroutine", with(s -> { s.version = V1_4; s.usesSubroutine = true; s.result = ICONST_3; }));
        Runnable hidden = () -> {};
        for (Class<?> type : new Class<?>[] {int.class, String[].class, hidden.getClass()}) {
            System.out.println(Redefiner.attempt(type, first) + " " + Redefiner.retransform(type));
        }
    }
}

class Companion1 { static int value() { return 1; } }
class Companion2 { static int value() { return 2; } }
