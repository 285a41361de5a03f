import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;

/** Gives its argument as the name of its thread, a class and a source file. A line ends it. */
public class InspectedNames extends ClassLoader {
    static Class<?> kept;

    public static void main(String[] args) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeLong(0xcafebabe_0000_003dL);
        out.writeShort(7);
        for (String text : new String[] {args[0], "java/lang/Object", "SourceFile", args[0] + ".java"}) {
            out.writeByte(1);
            out.writeUTF(text);
        }
        out.write(new byte[] {7, 0, 1, 7, 0, 2});
        // A public class with no members, and one attribute.
        for (int word : new int[] {1, 5, 6, 0, 0, 0, 1, 3, 0, 2, 4}) out.writeShort(word);
        kept = new InspectedNames().defineClass(null, bytes.toByteArray(), 0, bytes.size());
        Thread.currentThread().setName(args[0]);
        System.out.println("ready");
        System.in.read();
        System.exit(7);
    }
}
