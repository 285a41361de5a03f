import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;

/** Calls, type tests, switches, boxes and the other things that javac makes. */
class Language extends Group {
    interface Marked {}

    static class A { int id() { return 0; } }
    static class B extends A { @Override int id() { return 1; } }
    static class C extends B { @Override int id() { return 2; } }
    static class D extends C { @Override int id() { return 3; } }
    static class E extends D { @Override int id() { return 4; } }
    static class F extends E implements Marked { @Override int id() { return 5; } }
    static class G extends F { @Override int id() { return 6; } }
    static class H extends G { @Override int id() { return 7; } }
    static class Deep extends H {}
    static class Deeper extends Deep {}

    static class Resource implements AutoCloseable {
        static int closed;

        @Override
        public void close() {
            closed++;
        }
    }

    static class Finalized {
        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() {
            escaped = null;
        }
    }

    static int sum(int... values) {
        int sum = 0;
        for (int value : values) sum += value;
        return sum;
    }

    static int bottomless(int depth) {
        return bottomless(depth + 1) + 1;
    }

    static int decode(int code) {
        return switch (code) {
            case 0 -> 11; case 1 -> 7; case 2 -> 5; case 3 -> 19; case 4 -> 2; case 5 -> 31; case 6 -> 3; case 7 -> 13;
            case 8 -> 1; case 9 -> 17; case 10 -> 23; case 11 -> 29; case 12 -> 37; case 13 -> 41; case 14 -> 43;
            default -> 0;
        };
    }

    @Override
    void measure() throws Throwable {
        types();
        sugar();
    }

    private void types() throws Throwable {
        A[] all = {new A(), new B(), new C(), new D(), new E(), new F(), new Deep(), new Deeper()};
        Object[] things = {all, "x", new int[0], new String[0][], List.of(), 1, new Marked[0], all[7]};
        Marked[] marked = new Marked[1];
        time("virtual-of-eight", n -> { long s = 0; for (int i = 0; i < n; i++) s += all[i & 7].id(); return s; });
        time("virtual-of-two", n -> { long s = 0; for (int i = 0; i < n; i++) s += all[i & 1].id(); return s; });
        time("hash-code-of-many", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += things[i & 7].hashCode() & 0;
            return s;
        });
        time("equals-of-many", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += things[i & 7].equals(things[1]) ? 1 : 0;
            return s;
        });
        time("is-deep-class", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += all[i & 7] instanceof Deep ? 1 : 0;
            return s;
        });
        time("is-interface", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += things[i & 7] instanceof Marked ? 1 : 0;
            return s;
        });
        time("is-array", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += things[i & 7] instanceof Object[] ? 1 : 0;
            return s;
        });
        time("is-interface-array", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += things[i & 7] instanceof Comparable<?>[][] ? 1 : 0;
            return s;
        });
        time("cast-to-interface", n -> {
            for (int i = 0; i < n; i++) marked[0] = (Marked) all[5 + (i & 1)];
            return n;
        });
        time("same-class", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += things[i & 7].getClass() == String.class ? 1 : 0;
            return s;
        });
    }

    private void sugar() throws Throwable {
        TimeUnit[] units = TimeUnit.values();
        Map<TimeUnit, Integer> ranks = new EnumMap<>(Map.of(TimeUnit.NANOSECONDS, 1, TimeUnit.SECONDS, 2));
        IntUnaryOperator[] steps = {x -> x + 1, x -> x * 3, x -> x ^ 5, Math::abs};
        Function<Integer, Integer> twice = x -> 2 * x, composed = twice.andThen(twice).compose(twice);
        String[] words = {"one", null, "three", "four"};
        time("switch-table", n -> { long s = 0; for (int i = 0; i < n; i++) s += decode(i & 15); return s; });
        time("switch-enum", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) {
                s += switch (units[i & 3]) { case NANOSECONDS -> 3; case SECONDS -> 5; default -> 7; };
            }
            return s;
        });
        time("enum-map", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += ranks.getOrDefault(units[i & 3], 0);
            return s;
        });
        time("enum-set", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += EnumSet.of(units[i & 3], TimeUnit.DAYS).size();
            return s;
        });
        time("varargs", n -> { long s = 0; for (int i = 0; i < n; i++) s += sum(i, 2, 3, 4); return s; });
        time("boxed-sum", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) { Long total = s; total += i; s = total; }
            return s;
        });
        time("boxed-double", n -> { for (int i = 0; i < n; i++) escaped = Double.valueOf(i); return n; });
        time("lambda-of-four", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += steps[i & 3].applyAsInt(i);
            return s;
        });
        time("lambda-capturing", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) { int k = i; IntSupplier made = () -> k; escaped = made; }
            return s;
        });
        time("lambda-composed", n -> { long s = 0; for (int i = 0; i < n; i++) s += composed.apply(i); return s; });
        time("optional", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) {
                s += Optional.ofNullable(words[i & 3]).map(String::length).filter(k -> k > 3).orElse(0);
            }
            return s;
        });
        time("resource", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) try (Resource resource = new Resource()) { s += i; }
            return s;
        });
        time("small-list", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) for (String word : List.of("a", "b", "c")) s += word.length();
            return s;
        });
        time("finalizable", n -> { for (int i = 0; i < n; i++) escaped = new Finalized(); return n; });
        time("stack-overflow", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) try { bottomless(0); } catch (StackOverflowError e) { s++; }
            return s;
        });
    }
}
