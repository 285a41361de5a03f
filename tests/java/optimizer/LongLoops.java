/**
 * A loop over a long array polls as it goes, so collections move the array under it. It gives what it
 * would in one piece, whether it was first compiled for short arrays or not.
 */
public class LongLoops {
    static volatile boolean isDone;

    static void fill(int[] array, int first) {
        for (int i = 0; i < array.length; i++) array[i] = first + i;
    }

    static long sumBackwards(int[] array) {
        long sum = 0;
        for (int i = array.length - 1; i >= 0; i--) sum += array[i];
        return sum;
    }

    static int copyWithTwoCounters(int[] from, int[] to, int at, int count) {
        for (int i = 0; i < count; i++, at++) to[at] = from[i] * 3;
        return at;
    }

    static int find(int[] array, int wanted) {
        for (int i = 0; i < array.length; i++) {
            if (array[i] == wanted) return i;
        }
        return -1;
    }

    static int hash(int[] array) {
        int hash = 1;
        for (int element : array) hash = hash * 31 + element;
        return hash;
    }

    static String run(int length) {
        int[] from = new int[length], to = new int[length + 5];
        fill(from, 7);
        int end = copyWithTwoCounters(from, to, 5, length);
        return end + " " + sumBackwards(to) + " " + find(to, 3 * (length + 3)) + " " + hash(to);
    }

    public static void main(String[] args) throws InterruptedException {
        for (int i = 0; i < 300; i++) run(100);
        Thread collector = new Thread(() -> {
            for (int i = 0; i < 20 && !isDone; i++) System.gc();
        });
        collector.start();
        for (int length : new int[] {65_535, 65_536, 65_537, 131_072, 200_001}) {
            String first = run(length);
            System.out.println(first + " " + first.equals(run(length)));
        }
        isDone = true;
        collector.join();
    }
}
