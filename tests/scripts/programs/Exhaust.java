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

    static void exhaust(String area) throws Exception {
        byte[] code = Exhaust.class.getResourceAsStream("Exhaust.class").readAllBytes();
        List<Object> kept = new ArrayList<>();
        while (true) {
            kept.add(switch (area) {
                case "heap" -> new long[1000];
                case "objects" -> new Object[] {new Object()};
                case "arrays" -> new byte[20 << 20];
                case "metaspace" -> new Hoarder().define(code);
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
