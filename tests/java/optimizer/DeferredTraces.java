import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;

/** However late optimized code makes a trace or a message, it is the one that the interpreter makes. */
public class DeferredTraces {
    private static final int TURNS = 12_000;
    private static final int[] THREE = {1, 2, 3};
    private static final int[][] ROWS = {THREE, null};
    private static final Object[] THINGS = {"text", 1};
    private static final Object[] STRINGS = new String[1];

    private static int turn;
    private static Throwable kept;

    static class Custom extends RuntimeException {
        final int code;

        Custom(int code) {
            super("custom");
            this.code = code;
        }
    }

    static int fail(int kind) {
        return switch (kind) {
            case 0 -> ROWS[turn & 1].length;
            case 1 -> THREE[(turn & 1) * 7];
            case 2 -> ((String) THINGS[turn & 1]).length();
            case 3 -> (STRINGS[0] = THINGS[turn & 1]).hashCode();
            case 4 -> 1 / (~turn & 1);
            case 5 -> new long[-(turn & 1)].length;
            case 6 -> new byte[2][-3 * (turn & 1)].length;
            default -> {
                if (turn % 2 == 1) throw new Custom(kind);
                yield 0;
            }
        };
    }

    static synchronized int failLocked(int kind) {
        return fail(kind);
    }

    static boolean isSeldom() {
        return turn % 512 == 511;
    }

    /** The path that wants it is not compiled, so deoptimization makes it. */
    static Throwable wantedAtLast(int kind) {
        try {
            fail(kind);
        } catch (RuntimeException e) {
            if (turn == TURNS - 1) return e;
        }
        return null;
    }

    static Throwable wantedSeldom(int kind) {
        try {
            failLocked(kind);
        } catch (RuntimeException e) {
            if (isSeldom()) return e;
        }
        return null;
    }

    static Throwable merged(int kind) {
        Throwable last = null;
        for (int i = 0; i < 2; i++) {
            try {
                fail(i == 0 ? 1 : kind);
            } catch (RuntimeException e) {
                last = e;
            }
        }
        return isSeldom() ? last : null;
    }

    static Throwable asked(int kind) {
        try {
            fail(kind);
        } catch (RuntimeException e) {
            if (isSeldom()) return new Error(e.getMessage() + " in " + e.getStackTrace()[0].getMethodName());
        }
        return null;
    }

    static Throwable wrapped(int kind) {
        try {
            try {
                fail(kind);
            } catch (RuntimeException e) {
                throw new IllegalStateException("around", e);
            }
        } catch (IllegalStateException e) {
            if (isSeldom()) return e;
        }
        return null;
    }

    static Throwable refilled(int kind) {
        try {
            fail(kind);
        } catch (RuntimeException e) {
            e.fillInStackTrace();
            if (isSeldom()) return e;
        }
        return null;
    }

    static Throwable passedOn(int kind) {
        try {
            fail(kind);
        } finally {
            kept = null;
        }
        return null;
    }

    static String describe(Throwable thrown) {
        String frames = Arrays.stream(thrown.getStackTrace())
                .map(frame -> frame.getMethodName() + ":" + frame.getLineNumber()).collect(Collectors.joining(" "));
        return thrown + " at " + frames + " " + thrown.getSuppressed().length
                + (thrown.getCause() != null ? " from " + describe(thrown.getCause()) : "");
    }

    static void run(String name, IntFunction<Throwable> use) {
        Set<String> seen = new LinkedHashSet<>();
        for (turn = 0; turn < TURNS; turn++) {
            try {
                for (int i = 0; i < (turn == TURNS - 1 ? 8 : 1); i++) {
                    kept = use.apply((turn / 2 + turn / 512 + i) % 8);
                    if (kept != null) seen.add(describe(kept));
                }
            } catch (RuntimeException e) {
                if (isSeldom()) seen.add(describe(e));
            }
        }
        System.out.println(name);
        seen.stream().sorted().forEach(line -> System.out.println("  " + line));
    }

    public static void main(String[] args) {
        run("wanted at last", DeferredTraces::wantedAtLast);
        run("wanted seldom", DeferredTraces::wantedSeldom);
        run("merged", DeferredTraces::merged);
        run("asked", DeferredTraces::asked);
        run("wrapped", DeferredTraces::wrapped);
        run("refilled", DeferredTraces::refilled);
        run("passed on", DeferredTraces::passedOn);
    }
}
