// flags: -Xbatch -XX:BaselineThreshold=2 -XX:OptimizerThreshold=20
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.Random;

/** Random jumps between blocks, which javac cannot write, against a walk of the same graph. */
public class IrreducibleLoops extends ClassLoader {
    static final int BLOCK_SIZE = 26;

    static int walk(int[][] next, int x, int fuel) {
        for (int block = 0; ; block = next[block][(x & 16) == 0 ? 0 : 1]) {
            x = x * 31 + block;
            if (--fuel <= 0) return x;
        }
    }

    static byte[] assemble(int[][] next) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeInt(0xCAFEBABE);
        out.writeInt(49);
        out.writeShort(8);
        for (String text : new String[] {"Jumps", "java/lang/Object", "run", "(II)I", "Code"}) {
            out.write(1);
            out.writeUTF(text);
        }
        out.write(new byte[] {7, 0, 1, 7, 0, 2});
        // The class, and one public static method with its Code.
        for (int item : new int[] {1, 6, 7, 0, 0, 1, 9, 3, 4, 1, 5}) out.writeShort(item);
        int exit = next.length * BLOCK_SIZE;
        out.writeInt(exit + 14);
        out.writeInt(0x00020002);
        out.writeInt(exit + 2);
        int start = out.size();
        for (int block = 0; block < next.length; block++) {
            // x = x * 31 + block; --fuel; iload fuel
            out.write(new byte[] {26, 16, 31, 104, 16, (byte) block, 96, 59, (byte) 132, 1, -1, 27});
            jump(out, 158, start + exit); // ifle
            out.write(new byte[] {26, 16, 16, 126, 0}); // x & 16
            jump(out, 153, start + next[block][0] * BLOCK_SIZE); // ifeq
            jump(out, 167, start + next[block][1] * BLOCK_SIZE); // goto
        }
        out.write(new byte[] {26, (byte) 172, 0, 0, 0, 0, 0, 0});
        return bytes.toByteArray();
    }

    static void jump(DataOutputStream out, int opcode, int target) throws IOException {
        int offset = target - out.size();
        out.write(opcode);
        out.writeShort(offset);
    }

    public static void main(String[] args) throws Exception {
        Random random = new Random(1);
        int wrong = 0;
        for (int graph = 0; graph < Integer.getInteger("graphs", 20); graph++) {
            int[][] next = new int[3 + graph % 10][];
            for (int i = 0; i < next.length; i++) next[i] = random.ints(2, 1, next.length).toArray();
            byte[] bytes = assemble(next);
            Method run = new IrreducibleLoops().defineClass("Jumps", bytes, 0, bytes.length)
                    .getMethod("run", int.class, int.class);
            for (int call = 0; call < 10; call++) {
                int x = random.nextInt();
                if ((int) run.invoke(null, x, 2000) != walk(next, x, 2000)) wrong++;
            }
        }
        System.out.println(wrong + " wrong");
    }
}
