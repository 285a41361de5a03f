// flags: -Xbatch -XX:BaselineThreshold=2 -XX:OptimizerThreshold=50
import java.util.TreeMap;

/** Checks that keep failing throw the same exceptions from compiled code, with the same frames. */
public class RecurringExceptions {
    static final TreeMap<String, Integer> seen = new TreeMap<>();
    int field = 3;

    int get() { return field; }

    static int risky(int i, int[] array, RecurringExceptions object, Object text) {
        array[i % 5] += 1;
        return object.get() + ((String) text).length() + (int) (100L / (i % 7));
    }

    static int caughtHere(int i, int[] array, RecurringExceptions object, Object text) {
        int[] progress = {i};
        try {
            synchronized (seen) {
                progress[0] += array[3];
                progress[0] += risky(i, array, object, text);
            }
        } catch (ArithmeticException | NullPointerException | IndexOutOfBoundsException e) {
            note(e);
        }
        return progress[0];
    }

    static void note(RuntimeException e) {
        StackTraceElement top = e.getStackTrace()[0];
        String key = top.getMethodName() + ":" + top.getLineNumber() + " " + e;
        seen.merge(key + (Thread.holdsLock(seen) ? " locked" : ""), 1, Integer::sum);
    }

    public static void main(String[] args) {
        int[] array = new int[4];
        long sum = 0;
        for (int i = 0; i < 1500; i++) {
            try {
                sum += caughtHere(i, i % 11 == 0 ? null : array,
                        i % 13 == 0 ? null : new RecurringExceptions(), i % 17 == 0 ? array : "ab");
            } catch (ClassCastException e) {
                note(e);
            }
        }
        seen.forEach((key, count) -> System.out.println(count + " " + key));
        System.out.println(sum);
    }
}
