import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import org.objectweb.asm.Handle;

/** Who refuses a lookup, the VM or the library, shows in the error's words and cause. */
public class LookupErrors {
    static void constant(String label, Handle handle) {
        new Forge().script(label, "p", code -> code.visitLdcInsn(handle));
    }

    public static void main(String[] args) {
        Forge.show("private field", () -> MethodHandles.lookup().findGetter(String.class, "hash", int.class));
        Forge.show("as a variable", () -> MethodHandles.lookup().findVarHandle(String.class, "hash", int.class));
        constant("as a constant", new Handle(H_GETFIELD, "java/lang/String", "hash", "I", false));
        constant("wrong tag", new Handle(H_INVOKEVIRTUAL, "java/util/List", "size", "()I", false));
        try {
            Class.forName("x".repeat(65_536));
        } catch (ClassNotFoundException e) {
            System.out.println(e.getMessage().substring(0, 50));
        }
    }
}
