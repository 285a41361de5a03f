// drawn: page-virtual-threads -Xmx2g -- 1000000
import java.lang.reflect.Method;
import java.util.concurrent.CountDownLatch;

/** Holds many virtual threads and an arena until its input ends. It needs Java 22 or later. */
public class Idlers {
    static Object arena;

    public static void main(String[] args) throws Exception {
        Class<?> type = Class.forName("java.lang.foreign.Arena");
        arena = type.getMethod("ofShared").invoke(null);
        type.getMethod("allocate", long.class).invoke(arena, 1 << 20);
        int count = Integer.parseInt(args[0]);
        CountDownLatch started = new CountDownLatch(count), never = new CountDownLatch(1);
        Runnable idle = () -> {
            started.countDown();
            try {
                never.await();
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        };
        Method start = Thread.class.getMethod("startVirtualThread", Runnable.class);
        for (int i = 0; i < count; i++) start.invoke(null, idle);
        started.await();
        System.out.println("ready");
        System.in.readAllBytes();
    }
}
