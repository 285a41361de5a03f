import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;

/** A subject for the inspector. It counts in a hot loop until its input ends. */
public class Inspected {
    static class Link {
        Link next;
        final long[] payload = new long[10];
    }

    static class Holder {
        Link first;
        Link shortcut;
    }

    static final String MARKUP = "</script><img src=x onerror=alert(1)>";
    static final String secret = new StringBuilder("terces-poth").reverse().toString();
    static final ByteBuffer buffer = ByteBuffer.allocateDirect(3 << 20);
    static final Holder holder = new Holder();
    static volatile boolean done;
    static volatile long turns;

    static long turn(long before) {
        return before + 1;
    }

    static void count() {
        while (!done) {
            turns = turn(turns);
            rest();
        }
    }

    static void rest() {
        int[] scratch = {1};
        LockSupport.parkNanos(100_000);
        if (scratch[0] == 0) done = true;
    }

    static void fill() {
        for (int i = 0; i < 1000; i++) {
            Link link = new Link();
            link.next = holder.first;
            holder.first = link;
            if (i == 499) holder.shortcut = link;
        }
    }

    public static void main(String[] args) throws Exception {
        fill();
        Thread counter = new Thread(Inspected::count, MARKUP);
        counter.start();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        Files.writeString(Path.of("ready"), "");
        input.readLine();
        done = true;
        counter.join();
        System.out.println("finished");
    }
}
