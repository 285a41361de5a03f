// views: inspector-crowd -Xmx1g -- 10000000 20000 1000
// drawn: page-objects -Xmx1g -- 10000000 20000 1000
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Holds many objects, classes and threads until its input ends. */
public class Crowd {
    record Node(Node left, Node right) {}

    static class Member {}

    static final List<Object> kept = new ArrayList<>();

    static Node tree(int size) {
        return size == 0 ? null : new Node(tree(size / 2), tree((size - 1) / 2));
    }

    public static void main(String[] args) throws Exception {
        kept.add(tree(Integer.parseInt(args[0])));
        byte[] bytes = Crowd.class.getResourceAsStream("Crowd$Member.class").readAllBytes();
        for (int i = Integer.parseInt(args[1]); i > 0; i--) {
            kept.add(MethodHandles.lookup().defineHiddenClass(bytes, false).lookupClass());
        }
        for (int i = Integer.parseInt(args[2]); i > 0; i--) {
            Thread thread = new Thread(() -> {
                while (true) LockSupport.park();
            });
            thread.setDaemon(true);
            thread.start();
        }
        System.out.println("ready");
        System.in.readAllBytes();
    }
}
