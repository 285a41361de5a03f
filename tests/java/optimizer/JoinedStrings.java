/** A chain of appends gives the same string when it is made in one piece, or given up half way. */
public class JoinedStrings {
    private static final int TURNS = 12_000;
    private static final long[] NUMBERS = {0, 9, 10, -1, -10, 99, 100, 999_999_999_999L, Long.MIN_VALUE, Long.MAX_VALUE};
    private static final String[] WORDS = {"", "a", "caf\u00e9", "x".repeat(32), "y".repeat(65), "z".repeat(300)};

    private static int turn;
    private static int calls;

    static boolean isLast() {
        return turn == TURNS - 1;
    }

    static String word() {
        calls++;
        return WORDS[turn % WORDS.length];
    }

    static long number() {
        return NUMBERS[turn % NUMBERS.length];
    }

    static String orAtLast(String surprise) {
        return isLast() ? surprise : word();
    }

    static String failsAtLast() {
        if (isLast()) throw new IllegalStateException();
        return word();
    }

    static String ofEachKind() {
        return new StringBuilder().append(word()).append(number()).append('\u00ff').append((int) number()).toString();
    }

    static String nested() {
        return new StringBuffer(word()).append(new StringBuilder("<").append(turn).toString()).append('>').toString();
    }

    static String leftInACall() {
        return new StringBuilder("a").append(number()).append('c').append(orAtLast("late")).append(turn).toString();
    }

    static String withNull(String part) {
        return new StringBuilder().append(turn).append(part).append(word()).toString();
    }

    static String withWideText(String part) {
        return new StringBuilder().append(word()).append(part).append(number()).toString();
    }

    static String withWideCharacter(char part) {
        return new StringBuilder().append(word()).append(part).toString();
    }

    static String empty(String part) {
        return new StringBuilder().append(part).append(part).toString();
    }

    static String abandoned() {
        try {
            return new StringBuilder("a").append(failsAtLast()).toString();
        } catch (IllegalStateException e) {
            return "none";
        }
    }

    static void expect(String actual, Object... parts) {
        String wanted = "";
        for (Object part : parts) wanted = wanted.concat(String.valueOf(part));
        if (!actual.equals(wanted)) throw new AssertionError(actual + " in place of " + wanted);
        if (isLast()) System.out.println(actual.length() + " " + actual.hashCode());
    }

    public static void main(String[] args) {
        for (turn = 0; turn < TURNS; turn++) {
            String word = WORDS[turn % WORDS.length];
            expect(ofEachKind(), word, number(), '\u00ff', (int) number());
            expect(nested(), word, "<", turn, ">");
            expect(leftInACall(), "a", number(), "c", orAtLast("late"), turn);
            expect(withNull(orAtLast(null)), turn, orAtLast(null), word);
            expect(withWideText(orAtLast("\u20ac")), word, orAtLast("\u20ac"), number());
            expect(withWideCharacter(isLast() ? '\u0100' : 'c'), word, isLast() ? '\u0100' : 'c');
            expect(empty(isLast() ? "" : "e"), isLast() ? "" : "ee");
            expect(abandoned(), isLast() ? "none" : "a" + word);
        }
        System.out.println(calls + " calls");
    }
}
