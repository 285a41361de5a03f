import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.lang.invoke.MethodHandles;

/** Defines a hidden class whose first constant reads like a lambda's name, but names its superclass. */
public class LambdaLookalike {
    public static void main(String[] arguments) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeLong(0xCAFEBABE_0000003DL);
        out.writeShort(5);
        int index = 1;
        for (String name : new String[] {"Parent$$Lambda$".concat(arguments[0]), "Child"}) {
            out.writeByte(1);
            out.writeUTF(name);
            out.writeByte(7);
            out.writeShort(index);
            index += 2;
        }
        for (int word : new int[] {0, 4, 2, 0, 0, 0, 0}) out.writeShort(word);
        Class<?> child = MethodHandles.lookup().defineHiddenClass(bytes.toByteArray(), false).lookupClass();
        System.out.println(child.getSuperclass().getName());
    }
}

class Parent$$Lambda$1 {}

class Parent$$Lambda$2 {}
