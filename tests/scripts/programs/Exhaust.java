import java.io.*;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.locks.LockSupport;

/** Runs out of the area that it is given. With a second argument, it recovers. */
public class Exhaust {
    static class Hoarder extends ClassLoader {
        Class<?> define(byte[] code) {
            return defineClass(null, code, 0, code.length);
        }
    }

    static int ping(int n) { return pong(n + 1) + 1; }
    static int pong(int n) { return ping(n + 1) + 1; }

    static Thread sleeper() {
        Thread thread = new Thread(() -> {
            while (true) LockSupport.park();
        });
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** An empty class, whose metadata is small beside its name. */
    static byte[] withLongName(int number) throws IOException {
        var bytes = new ByteArrayOutputStream();
        var out = new DataOutputStream(bytes);
        out.writeLong(0xcafebabe_0000_0034L);
        out.writeShort(5);
        int index = 1;
        for (String name : List.of("C".repeat(60_000) + number, "java/lang/Object")) {
            out.writeByte(1);
            out.writeUTF(name);
            out.writeByte(7);
            out.writeShort(index);
            index += 2;
        }
        for (int value : new int[] {1, 2, 4, 0, 0, 0, 0}) out.writeShort(value);
        return bytes.toByteArray();
    }

    static void exhaust(String area) throws Exception {
        byte[] code = Exhaust.class.getResourceAsStream("Exhaust.class").readAllBytes();
        List<Object> kept = new ArrayList<>();
        while (true) {
            kept.add(switch (area) {
                case "heap" -> new long[1000];
                case "objects" -> new Object[] {new Object()};
                case "arrays" -> new byte[20 << 20];
                case "metaspace" -> new Hoarder().define(code);
                case "symbols" -> new Hoarder().define(withLongName(kept.size()));
                case "strings" -> Integer.toString(kept.size()).intern();
                case "direct" -> ByteBuffer.allocateDirect(1 << 20);
                case "stack" -> ping(0);
                case "threads" -> sleeper();
                default -> throw new OutOfMemoryError(area);
            });
        }
    }

    public static void main(String[] args) throws Exception {
        try {
            exhaust(args[0]);
        } catch (OutOfMemoryError e) {
            if (args.length == 1) throw e;
            System.out.println("recovered");
        }
    }
}
