import java.util.regex.Pattern;

/** Some operations to time. bench/operations.py runs each group in a VM of its own. */
public abstract class Group {
    /** Does the operation `turns` times, and gives a sum that must be the same in every VM. */
    interface Loop {
        long run(int turns) throws Throwable;
    }

    private static final long SLICE_NANOS = 200_000;
    private static final int CHECKED_TURNS = 40;
    /** An operation that is slow until it is compiled gets more time. */
    private static final int WARM_TURNS = 300_000;

    /** What is stored here cannot be optimized away. */
    static Object escaped;

    private static Pattern wanted;
    private static long patienceNanos;
    private static long total;

    abstract void measure() throws Throwable;

    /** The arguments are a group, a pattern for names, and how many milliseconds to wait for a better time. */
    public static void main(String[] arguments) throws Throwable {
        wanted = Pattern.compile(arguments[1]);
        patienceNanos = Long.parseLong(arguments[2]) * 1_000_000;
        ((Group) Class.forName(arguments[0]).getDeclaredConstructor().newInstance()).measure();
    }

    /** Prints the name, the sum and the nanoseconds of a turn in the best slice. */
    final void time(String name, Loop loop) throws Throwable {
        String fullName = getClass().getName().toLowerCase() + "/" + name;
        if (!wanted.matcher(fullName).find()) return;
        long sum = loop.run(CHECKED_TURNS);
        for (int i = 0; i < 20; i++) total += loop.run(4);
        double best = Double.MAX_VALUE;
        int turns = 4;
        long allTurns = 0, allNanos = 0;
        for (long waited = 0; waited < patienceNanos || (allTurns < WARM_TURNS && allNanos < 6 * patienceNanos); ) {
            long start = System.nanoTime();
            total += loop.run(turns);
            long nanos = System.nanoTime() - start;
            allTurns += turns;
            allNanos += nanos;
            double each = (double) nanos / turns;
            // Time in which another process had the processor is not counted.
            waited = each < 0.9 * best ? 0 : waited + Math.min(nanos, 4 * Math.max(SLICE_NANOS, (long) (best * turns)));
            best = Math.min(best, each);
            if (nanos < SLICE_NANOS) {
                if (turns >= 1 << 26) break;
                turns *= 2;
            }
        }
        System.out.println(fullName + " " + sum + " " + best);
    }
}
