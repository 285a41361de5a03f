import java.util.Arrays;

/** Small arrays of arrays are allocated in line, and others row by row. */
public class NestedArrays {
    static Object fixed(int columns) {
        return new int[3][columns];
    }

    static Object none(int columns) {
        return new String[0][columns];
    }

    static Object partial(int depth) {
        return new byte[2][2][depth][];
    }

    static Object varying(int rows) {
        return new long[rows][rows / 2];
    }

    static int kept(int x) {
        int[][] cells = new int[2][2];
        cells[0][1] = x;
        cells[1][1] = 2 * x;
        return cells[0][1] + cells[1][1] + cells[1][0];
    }

    static String show(java.util.function.IntFunction<Object> maker, int length) {
        try {
            Object[] made = (Object[]) maker.apply(length);
            return made.getClass().getSimpleName() + Arrays.deepToString(made) + (made.length > 1 && made[0] == made[1]);
        } catch (NegativeArraySizeException e) {
            return e.toString();
        }
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < 20_000; i++) {
            sum += ((int[][]) fixed(i & 3))[2].length + ((Object[]) none(i)).length + kept(i);
            sum += ((byte[][][][]) partial(i & 1))[1][1].length + ((long[][]) varying(1 + i % 9))[i % 9].length;
        }
        System.out.println(sum);
        for (int length : new int[] {2, 0, -4}) {
            System.out.println(show(NestedArrays::fixed, length) + " " + show(NestedArrays::none, length));
            System.out.println(show(NestedArrays::partial, length) + " " + show(NestedArrays::varying, length));
        }
        long[][] large = (long[][]) varying(700);
        System.out.println(Arrays.stream(large).distinct().mapToInt(row -> row.length).sum());
    }
}
