import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.StringJoiner;
import java.util.function.Consumer;
import org.objectweb.asm.*;

/** A method of the library keeps its meaning to the VM under new code. */
public class RedefinedLibrary {
    /** The methods of that name start with more instructions. */
    static byte[] prefixed(Class<?> type, String method, Consumer<MethodVisitor> prefix) {
        byte[] file = Redefiner.fileOf(type.getName().replace('.', '/'));
        byte version = file[7];
        file[7] = Opcodes.V17;  // ASM may be older than the JDK.
        ClassWriter out = new ClassWriter(0);
        new ClassReader(file).accept(new ClassVisitor(Opcodes.ASM9, out) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
                return new MethodVisitor(api, super.visitMethod(access, name, descriptor, signature, thrown)) {
                    @Override
                    public void visitCode() { if (name.equals(method)) prefix.accept(mv); }
                };
            }
        }, 0);
        file = out.toByteArray();
        file[7] = version;
        return file;
    }

    public static void main(String[] args) throws Exception {
        Redefiner.redefine(Method.class, prefixed(Method.class, "invoke", code -> code.visitInsn(Opcodes.NOP)));
        Method lookup = MethodHandles.class.getMethod("lookup");
        Object found = null;
        for (int i = 0; i < 300; i++) found = lookup.invoke(null);
        System.out.println("the caller is " + found);
        System.out.println("unverifiable: " + Redefiner.attempt(StringJoiner.class, prefixed(StringJoiner.class, "merge", code -> {
            code.visitInsn(Opcodes.ICONST_0);
            code.visitInsn(Opcodes.MONITORENTER);
        })));
    }
}
