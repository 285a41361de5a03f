import java.lang.reflect.Array;
import java.util.Arrays;

/** System.arraycopy at every small length and overlap, its failures, and clone. */
public class ArrayCopies {
    static boolean copiesRight(int from, int to, int length) {
        int size = length + 10;
        byte[] bytes = new byte[size];
        char[] chars = new char[size];
        int[] ints = new int[size];
        long[] longs = new long[size];
        Integer[] boxes = new Integer[size];
        for (int i = 0; i < size; i++) {
            longs[i] = ints[i] = chars[i] = (char) i;
            bytes[i] = (byte) i;
            boxes[i] = i;
        }
        for (Object array : new Object[] {bytes, chars, ints, longs, boxes}) {
            System.arraycopy(array, from, array, to, length);
        }
        for (int i = 0; i < size; i++) {
            int expected = i >= to && i < to + length ? i - to + from : i;
            if (bytes[i] != (byte) expected || chars[i] != expected || ints[i] != expected
                    || longs[i] != expected || boxes[i] != expected) return false;
        }
        return true;
    }

    static void attempt(Object source, int from, Object target, int to, int length) {
        try {
            System.arraycopy(source, from, target, to, length);
            System.out.println("copied");
        } catch (NullPointerException e) {
            System.out.println("null");
        } catch (RuntimeException e) {
            System.out.println(e);
        }
    }

    static class Point implements Cloneable {
        long x = 3;
        Object label = "p";

        Point copy() throws CloneNotSupportedException {
            return (Point) clone();
        }
    }

    public static void main(String[] args) throws Exception {
        boolean right = true;
        for (int length = 0; length <= 38; length++) {
            for (int from = 0; from < 10; from += 3) {
                for (int to = 0; to < 10; to++) right &= copiesRight(from, to, length);
            }
        }
        for (int length : new int[] {512, 513, 1001}) {
            right &= copiesRight(0, 1, length) & copiesRight(1, 0, length);
        }
        System.out.println("overlapping copies: " + right);

        attempt(null, 0, new int[1], 0, 0);
        attempt("text", 0, new int[1], 0, 0);
        attempt(new int[1], 0, "text", 0, 0);
        attempt(new int[1], 0, new long[1], 0, 0);
        attempt(new int[1], 0, new Object[1], 0, 0);
        attempt(new String[1], 0, new byte[1], 0, 0);
        attempt(new int[4], -1, new int[4], 0, 1);
        attempt(new Object[4], 0, new Object[5], -2, 1);
        attempt(new int[4], 0, new int[4], 0, -3);
        attempt(new char[4], 2, new char[9], 0, Integer.MAX_VALUE);
        attempt(new String[4], 0, new Object[3], 1, 3);
        attempt(new int[4], 4, new int[4], 4, 0);
        attempt(new Integer[] {1}, 0, new String[1], 0, 1);
        String[] partial = new String[4];
        attempt(new Object[] {"a", null, 3, "d"}, 0, partial, 0, 4);
        System.out.println(Arrays.toString(partial));

        Point point = new Point();
        synchronized (point) {
            Point copy = point.copy();
            System.out.println(copy.x + " " + copy.label + " locked " + Thread.holdsLock(copy));
        }
        System.out.println(Arrays.toString(new short[] {1, 2, 3}.clone()));
        try {
            new ArrayCopies().clone();
        } catch (CloneNotSupportedException e) {
            System.out.println(e);
        }
        System.out.println(Arrays.deepToString((Object[]) Array.newInstance(int.class, 2, 1, 2)));
    }
}
