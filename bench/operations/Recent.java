// java: 21+
import java.util.Random;
import java.util.concurrent.TimeUnit;

/** What Java 21 added to the language and the library. */
class Recent extends Group {
    sealed interface Tree {}

    record Leaf(int value) implements Tree {}

    record Fork(Tree left, Tree right) implements Tree {}

    record Empty() implements Tree {}

    static int sum(Tree tree) {
        return switch (tree) {
            case Fork(Leaf(int a), Leaf(int b)) -> a + b;
            case Fork(Tree left, Tree right) -> sum(left) + sum(right);
            case Leaf(int value) -> value;
            case Empty empty -> 0;
        };
    }

    static int kindOf(Object thing) {
        return switch (thing) {
            case null -> 0;
            case String text when text.isEmpty() -> 1;
            case CharSequence text -> 2;
            case Integer number -> 3;
            case TimeUnit unit -> 4;
            default -> 5;
        };
    }

    static int rankOf(TimeUnit unit) {
        return switch (unit) {
            case DAYS -> 1;
            case HOURS -> 2;
            case TimeUnit other when other.ordinal() < 2 -> 3;
            default -> 4;
        };
    }

    @Override
    void measure() throws Throwable {
        patterns();
        numbers();
    }

    private void patterns() throws Throwable {
        Tree pair = new Fork(new Leaf(1), new Leaf(2));
        Tree tree = new Fork(new Fork(pair, new Empty()), new Fork(new Leaf(3), pair));
        Object[] things = {"", "a", 1, TimeUnit.DAYS, null, 2.0, new StringBuilder(), tree};
        TimeUnit[] units = TimeUnit.values();
        time("record-patterns", n -> { long s = 0; for (int i = 0; i < n; i++) s += sum(tree); return s; });
        time("type-switch", n -> { long s = 0; for (int i = 0; i < n; i++) s += kindOf(things[i & 7]); return s; });
        time("enum-patterns", n -> { long s = 0; for (int i = 0; i < n; i++) s += rankOf(units[i % 7]); return s; });
    }

    private void numbers() throws Throwable {
        long[] longs = new Random(1).longs(256).toArray();
        time("unsigned-multiply-high", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Math.unsignedMultiplyHigh(longs[i & 255], 0x9e3779b97f4a7c15L);
            return s;
        });
        time("compress-bits", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Long.compress(longs[i & 255], 0x5555555555555555L);
            return s;
        });
        time("to-half", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Float.floatToFloat16(longs[i & 255] >> 50);
            return s;
        });
        time("from-half", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += Float.float16ToFloat((short) (i & 0x3fff));
            return (long) s;
        });
        time("clamp", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Math.clamp(longs[i & 255], -1000, 1000);
            return s;
        });
    }
}
