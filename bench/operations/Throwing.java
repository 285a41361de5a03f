import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;

/** Exceptions, made by the VM and by programs, and stack traces. */
class Throwing extends Group {
    static class Signal extends RuntimeException {
        Signal() {
            super(null, null, false, false);
        }
    }

    static int descend(int depth, RuntimeException thrown) {
        if (depth > 0) return descend(depth - 1, thrown) + 1;
        throw thrown != null ? thrown : new IllegalArgumentException("bottom");
    }

    static int descendWithCleanup(int depth, RuntimeException thrown, int[] count) {
        try {
            if (depth == 0) throw thrown;
            return descendWithCleanup(depth - 1, thrown, count);
        } finally {
            count[0]++;
        }
    }

    static int traceBelow(int depth) {
        return depth == 0 ? new Throwable().getStackTrace().length & 0 : traceBelow(depth - 1) + 1;
    }

    static int even(int x) {
        if (x % 2 != 0) throw new IllegalArgumentException("odd");
        return x;
    }

    static int firstOf(int[] values) {
        return values[0];
    }

    @Override
    void measure() throws Throwable {
        checks();
        throwing();
        traces();
    }

    private void checks() throws Throwable {
        int[][] rows = {{1}, null, {2, 3}, {}};
        Object[] things = {"x", 1, "yz", 2.0};
        Object[] strings = new String[1];
        int[] three = {1, 2, 3};
        List<String> list = List.of("a", "b", "c");
        time("null", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) try { s += rows[i & 3].length; } catch (NullPointerException e) { s--; }
            return s;
        });
        time("null-in-callee", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) try { s += firstOf(rows[i & 1]); } catch (RuntimeException e) { s--; }
            return s;
        });
        time("null-kept", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) {
                try { s += rows[i & 3].length; } catch (NullPointerException e) { escaped = e; }
            }
            return s;
        });
        time("bounds", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) try { s += three[i & 3]; } catch (ArrayIndexOutOfBoundsException e) { s--; }
            return s;
        });
        time("bounds-kept", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) {
                try { s += three[i & 3]; } catch (ArrayIndexOutOfBoundsException e) { escaped = e; }
            }
            return s;
        });
        time("cast", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) {
                try { s += ((String) things[i & 3]).length(); } catch (ClassCastException e) { s--; }
            }
            return s;
        });
        time("store", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) try { strings[0] = things[i & 3]; } catch (ArrayStoreException e) { s--; }
            return s;
        });
        time("division", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) try { s += 100 / (i & 3); } catch (ArithmeticException e) { s--; }
            return s;
        });
        time("negative-size", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) {
                try { escaped = new int[(i & 3) - 1]; } catch (NegativeArraySizeException e) { s--; }
            }
            return s;
        });
        time("overflow", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) {
                try { s += Math.addExact(Integer.MAX_VALUE - 2, i & 3); } catch (ArithmeticException e) { s--; }
            }
            return s;
        });
        time("char-at", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) try { s += "abc".charAt(i & 3); } catch (IndexOutOfBoundsException e) { s--; }
            return s;
        });
        time("list-get", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) {
                try { s += list.get(i & 3).length(); } catch (IndexOutOfBoundsException e) { s--; }
            }
            return s;
        });
        time("require-non-null", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) {
                try { s += Objects.requireNonNull(rows[i & 3]).length; } catch (NullPointerException e) { s--; }
            }
            return s;
        });
    }

    private void throwing() throws Throwable {
        Signal signal = new Signal();
        int[] count = new int[1];
        String[] numbers = {"12", "x", "345", "6"};
        time("caught-nearby", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) try { s += even(i); } catch (IllegalArgumentException e) { s--; }
            return s;
        });
        time("ready-nearby", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) try { if ((i & 1) == 0) throw signal; s++; } catch (Signal e) { s += 2; }
            return s;
        });
        time("traceless-nearby", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) try { if ((i & 1) == 0) throw new Signal(); s++; } catch (Signal e) { s += 2; }
            return s;
        });
        time("new-through-10", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) try { s += descend(10, null); } catch (IllegalArgumentException e) { s++; }
            return s;
        });
        time("ready-through-30", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) try { s += descend(30, signal); } catch (Signal e) { s++; }
            return s;
        });
        time("through-finally", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) try { s += descendWithCleanup(6, signal, count); } catch (Signal e) { s++; }
            return s;
        });
        time("wrapped", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) {
                try { try { descend(2, null); } catch (RuntimeException e) { throw new Error(e); } }
                catch (Error e) { s++; }
            }
            return s;
        });
        time("parse-failure", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) {
                try { s += Integer.parseInt(numbers[i & 3]); } catch (NumberFormatException e) { s--; }
            }
            return s;
        });
        time("end-of-iterator", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) try { List.of().iterator().next(); } catch (NoSuchElementException e) { s++; }
            return s;
        });
    }

    private void traces() throws Throwable {
        time("new-exception", n -> { for (int i = 0; i < n; i++) escaped = new Exception("made"); return n; });
        time("trace-of-30", n -> { long s = 0; for (int i = 0; i < n; i++) s += traceBelow(30); return s; });
        time("own-trace", n -> {
            for (int i = 0; i < n; i++) escaped = Thread.currentThread().getStackTrace();
            return n;
        });
        StackWalker walker = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
        time("caller-class", n -> { for (int i = 0; i < n; i++) escaped = walker.getCallerClass(); return n; });
        time("walk-all", n -> {
            for (int i = 0; i < n; i++) {
                escaped = walker.walk(frames -> frames.map(StackWalker.StackFrame::getMethodName).toList());
            }
            return n;
        });
    }
}
