// java: 21+
import java.util.*;
import java.util.concurrent.*;

/** Virtual threads that are parked in four versions of a method each finish on their own. */
public class RedefinedWhileParked {
    static volatile CountDownLatch gate = new CountDownLatch(0);

    static String visit() throws InterruptedException { return Parking.pass(gate); }

    public static void main(String[] args) throws Exception {
        byte[] file = Redefiner.fileOf("Parking");
        CountDownLatch closed = new CountDownLatch(1);
        List<FutureTask<String>> parked = new ArrayList<>();
        for (int version = 1; version <= 4; version++) {
            gate = new CountDownLatch(0);
            for (int i = 0; i < 300; i++) visit();
            gate = closed;
            parked.add(new FutureTask<>(RedefinedWhileParked::visit));
            Thread thread = Thread.startVirtualThread(parked.getLast());
            while (thread.getState() != Thread.State.WAITING) Thread.yield();
            Redefiner.redefine(Parking.class, Redefiner.swap(file, "-0", "-" + version));
            System.gc();
        }
        closed.countDown();
        for (FutureTask<String> task : parked) System.out.println(task.get());
    }
}

class Parking {
    static String callee() { return "callee-0"; }

    static String pass(CountDownLatch gate) throws InterruptedException {
        StringBuilder text = new StringBuilder("before-0 ");
        gate.await();
        return text.append("after-0 ").append(callee()).toString();
    }
}
