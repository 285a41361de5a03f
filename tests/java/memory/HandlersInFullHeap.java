// flags: -Xmx16m -Xbatch
import java.util.List;

/** Objects that optimized code did without must not cost a frame its handlers when the heap is full. */
public class HandlersInFullHeap {
    static final class Tally {
        long sum;
    }

    record Link(Link next, long a, long b, long c, long d, long e, long f, long g) {}

    static final List<Integer> VALUES = List.of(1, 2, 3, 4);
    static Link chain;
    static int open;
    static long seen;

    /** Each frame's handler needs an object that was never allocated. */
    static void nested(int depth, int links) {
        Tally tally = new Tally();
        open++;
        try {
            tally.sum = depth;
            if (depth > 0) nested(depth - 1, links);
            for (int i = 0; depth == 0 && i < links; i++) {
                for (int value : VALUES) chain = new Link(chain, value, 0, 0, 0, 0, 0, 0);
            }
        } finally {
            seen += tally.sum;
            open--;
        }
    }

    /** The allocation moves to where the object escapes, between the two counts. */
    static void late(int turn) {
        Link link = new Link(chain, turn, 0, 0, 0, 0, 0, 0);
        open++;
        if (turn % 2 == 0) chain = link;
        open--;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 30_000; i++) {
            nested(2, 1);
            late(i);
            chain = null;
        }
        seen = 0;
        try {
            nested(200, Integer.MAX_VALUE);
        } catch (OutOfMemoryError e) {
            chain = null;
        }
        System.out.println("nested: " + open + " open, sum " + seen);
        try {
            for (int turn = 0; ; turn++) late(turn);
        } catch (OutOfMemoryError e) {
            chain = null;
        }
        System.out.println("late: " + open + " open");
    }
}
