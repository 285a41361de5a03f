import java.nio.file.*;
import java.util.concurrent.locks.*;

/** Something for the tools to look at. It lives until its standard input ends. */
public class Subject {
    static class Link {
        Link next;
        final long number;
        final char letter = 'x';

        Link(Link next, long number) {
            this.next = next;
            this.number = number;
        }
    }

    static class OnStack {}

    static Link chain;
    static final int[] LARGE = new int[600_000];

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 777; i++) chain = new Link(chain, i);
        new Link(null, -1);
        LARGE[LARGE.length - 1] = 42;
        ReentrantLock lock = new ReentrantLock();
        lock.lock();
        OnStack local = new OnStack();
        synchronized (local) {
            Thread rival = new Thread(() -> {
                synchronized (Subject.class) {
                    lock.lock();
                }
            }, "rival");
            rival.setDaemon(true);
            rival.start();
            while (!lock.hasQueuedThreads()) Thread.sleep(1);
            Files.createFile(Path.of("ready"));
            System.in.read();
        }
    }
}
