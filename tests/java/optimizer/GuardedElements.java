// flags: -Xbatch

/** An element at a constant index is read only where the test of the array's length has held. */
public class GuardedElements {
    static int[] neighbour;

    static int countSixth(Object[] array, int turns) {
        int[] sum = new int[1]; // A virtual object makes values be numbered twice before any moves.
        int length = array.length;
        for (int i = 0; i < turns; i++) {
            if (length > 5) sum[0] += array[5] instanceof String ? 1 : 0;
        }
        return sum[0];
    }

    // What lies after it is no reference.
    static Object[] empty() {
        Object[] array = new Object[0];
        neighbour = new int[] {0x7fff_fff1, 0x7fff_fff1, 0x7fff_fff1, 0x7fff_fff1};
        return array;
    }

    public static void main(String[] args) {
        Object[][] arrays = {{"", 1, "", 1, "", ""}, {1, "", 1, "", 1, 1}};
        int sum = 0;
        for (int i = 0; i < 3000; i++) sum += countSixth(i % 5 == 4 ? empty() : arrays[i % 2], 20);
        System.out.println(sum);
    }
}
