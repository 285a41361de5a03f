import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** A subject for the inspector's stepping. The tests name its lines by their comments. */
public class InspectedShop {
    static final BlockingQueue<Object> queue = new LinkedBlockingQueue<>();

    static int calc(char letter, double zero, boolean flag) {
        return letter; // calc
    }

    static int descend(int depth) {
        return depth == 0 ? calc('A', -0.0, true) : descend(depth - 1);
    }

    static void each(Integer item) {} // each

    static void consume(BlockingQueue<Object> from) throws InterruptedException {
        from.take();
    }

    static void produce() {
        queue.add("goods");
    }

    public static void main(String[] args) throws Exception {
        descend(10);
        calc('B', 1, false);
        InspectedTill.ring();
        List.of(1, 2).forEach(InspectedShop::each);
        new Thread(() -> {
            try {
                System.in.read();
            } catch (java.io.IOException e) {
                throw new IllegalStateException(e);
            }
            produce();
        }, "producer").start();
        consume(queue);
        consume(queue);
    }
}

class InspectedTill {
    static void ring() {
        System.out.println("ring"); // ring
    }
}
