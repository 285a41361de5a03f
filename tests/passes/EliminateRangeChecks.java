public class EliminateRangeChecks {
    // GRAPH: checksBeforeTheLoop before EliminateRangeChecks
    // CHECK: loop from
    // CHECK: BoundsCheck
    // GRAPH: checksBeforeTheLoop after EliminateRangeChecks
    // CHECK: Guard
    // CHECK: loop from
    // CHECK-NOT: BoundsCheck
    static int checksBeforeTheLoop(int[] array, int n) {
        int sum = 0;
        for (int i = 0; i < n; i++) sum += array[i + 1];
        return sum;
    }

    // GRAPH: keepsCheckOfLoadedIndex after EliminateRangeChecks
    // CHECK: loop from
    // CHECK: LoadElement
    // CHECK: BoundsCheck
    static int keepsCheckOfLoadedIndex(int[] array) {
        int sum = 0;
        for (int i = 0; i < array.length; i++) sum += array[array[i]];
        return sum;
    }

    // The last turn is short of the limit, and its index ends the array.
    // GRAPH: pairs after EliminateRangeChecks
    // CHECK-NOT: BoundsCheck
    static int pairs(int[] array) {
        int sum = 0;
        for (int i = 0; i < array.length; i += 3) sum += array[i] ^ array[i + 2];
        return sum;
    }

    // GRAPH: butterflies after EliminateRangeChecks
    // CHECK-NOT: BoundsCheck
    static void butterflies(int[] array, int half) {
        for (int i = 0, stride = 2 * half; i < array.length; i += stride) array[i] += array[i + half];
    }

    // GRAPH: column after EliminateRangeChecks
    // CHECK-NOT: BoundsCheck
    static int column(int[] array, int width, int rows) {
        int sum = 0, row = 0;
        do sum += array[row * width + 1]; while (++row < rows);
        return sum;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 1000; i++) {
            pairs(new int[30]);
            butterflies(new int[64], 1 + i % 2);
            column(new int[30], 3, 10);
        }
        for (int i = 0; i < 1000; i++) {
            checksBeforeTheLoop(new int[6], 5);
            keepsCheckOfLoadedIndex(new int[6]);
        }
    }
}
