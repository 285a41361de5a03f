// flags: -Xbatch -XX:OptimizerThreshold=500
import java.util.function.IntToLongFunction;

/** Objects that escape analysis removes come back whole: where they escape, and at deoptimization. */
public class VirtualObjects {
    static final int CALLS = 20_000;
    static Object kept;

    static final class Link {
        int value;
        byte small;
        double weight;
        Link next;

        Link(int value, Link next) {
            this.value = value;
            this.next = next;
        }
    }

    static boolean isLast(int i) { return i == CALLS - 1; }

    static long cycleEscapesAtTimes(int i) {
        Link first = new Link(i, null), second = new Link(-i, first);
        first.next = second;
        first.small = (byte) i;
        if (i % 50 == 0) kept = second;
        first.value++;
        return first.small + (kept instanceof Link link && link.next.next == link ? link.next.value : -1);
    }

    static long sharedAtDeoptimization(int i) {
        Link shared = new Link(i, null);
        Link[] both = {new Link(1, shared), new Link(2, shared)};
        shared.weight = -0.0;
        if (isLast(i)) {
            kept = both;
            both[0].next.value = 7;
            return both[1].next.value * 1000L + (long) Math.copySign(1, shared.weight);
        }
        return both[1].next.value & 1;
    }

    static long lockedAtDeoptimization(int i) {
        Link outer = new Link(i, null), inner = new Link(1, null);
        int held = 0;
        synchronized (outer) {
            synchronized (VirtualObjects.class) {
                synchronized (inner) {
                    synchronized (outer) {
                        if (isLast(i)) held = Thread.holdsLock(outer) && Thread.holdsLock(inner) ? 10 : 20;
                    }
                }
            }
        }
        if (isLast(i) && (Thread.holdsLock(outer) || Thread.holdsLock(inner))) held += 100;
        return held;
    }

    static long escapesWhileLocked(int i) {
        Link link = new Link(i, null);
        synchronized (link) {
            if (i % 50 == 0) return Thread.holdsLock(link) ? 1 : -1;
        }
        return 0;
    }

    static long throwsWhileLocked(int i) {
        Link link = new Link(i, null);
        try {
            synchronized (link) {
                link.value = 100 / (CALLS - 1 - i);
            }
        } catch (ArithmeticException expected) {
            return Thread.holdsLock(link) ? -1 : link.value;
        }
        return 0;
    }

    static long boxesKeepTheirIdentity(int i) {
        Integer small = i & 127, large = 1000 + i;
        Long wide = (long) (i & 63);
        Character letter = (char) (i & 127);
        if (i % 50 == 0) kept = small;
        if (!isLast(i)) return i % 50 == 0 && kept != Integer.valueOf(i & 127) ? -1 : 0;
        Object[] all = {small, large, large, wide, letter};
        kept = all;
        return (all[0] == Integer.valueOf(i & 127) ? 1 : 0) + (all[1] == all[2] ? 10 : 0)
                + (all[3] == Long.valueOf(i & 63) ? 100 : 0)
                + (all[4] == Character.valueOf((char) (i & 127)) ? 1000 : 0);
    }

    static final Object[] BOXES = {-128, 127, 128, 5L, -128L, 1L << 32, null};

    static long comparedWithRealBoxes(int i) {
        int value = i % 300 - 150;
        Object other = BOXES[i % BOXES.length];
        return (Integer.valueOf(value) == other ? 1 : 0) + (Long.valueOf(value) != other ? 0 : 1000)
                + (Long.valueOf(value + (1L << 32)) == other ? 1_000_000 : 0);
    }

    static long mergedButStillNamed(int i) {
        Link first = new Link(1, null);
        Link either = (i & 1) == 0 ? first : new Link(2, null);
        either.value += 10;
        return first.value;
    }

    static long swappedInLoop(int i) {
        Link a = new Link(1, null), b = new Link(2, null);
        for (int turn = 0; turn < (i & 3); turn++) {
            Link old = a;
            a = b;
            b = old;
            a.value *= 3;
        }
        return a.value * 100 + b.value;
    }

    static long previousTurnStaysApart(int i) {
        Link current = new Link(0, null), previous = current;
        for (int turn = 0; turn < (i & 3); turn++) {
            previous = current;
            current = new Link(previous.value + 1, null);
        }
        current.value += 10;
        return previous.value;
    }

    static void run(String name, IntToLongFunction method) {
        long sum = 0;
        for (int i = 0; i < CALLS; i++) sum += method.applyAsLong(i);
        System.out.println(name + " " + sum);
    }

    public static void main(String[] args) {
        run("cycle", VirtualObjects::cycleEscapesAtTimes);
        run("shared", VirtualObjects::sharedAtDeoptimization);
        run("locked", VirtualObjects::lockedAtDeoptimization);
        run("escapes locked", VirtualObjects::escapesWhileLocked);
        run("throws locked", VirtualObjects::throwsWhileLocked);
        run("boxes", VirtualObjects::boxesKeepTheirIdentity);
        run("compared", VirtualObjects::comparedWithRealBoxes);
        run("merged", VirtualObjects::mergedButStillNamed);
        run("swapped", VirtualObjects::swappedInLoop);
        run("previous", VirtualObjects::previousTurnStaysApart);
    }
}
