public class SimplifyCounters {
    // GRAPH: reverse after EliminateRangeChecks
    // CHECK-NOT: BoundsCheck
    static void reverse(int[] array) {
        for (int low = 0, high = array.length - 1; low < high; low++, high--) {
            int first = array[low];
            array[low] = array[high];
            array[high] = first;
        }
    }

    // GRAPH: spread after EliminateRangeChecks
    // CHECK-NOT: BoundsCheck
    static void spread(int[] from, int[] to, int start, int end) {
        for (int i = start, j = 1; i != end; i++, j += 2) to[j] = from[i];
    }

    // GRAPH: counts after SimplifyCounters
    // CHECK-NOT: loop from
    static long counts(int turns) {
        long total = 0;
        for (int i = 0; i < turns; i++) total += 3;
        return total;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 1000; i++) {
            reverse(new int[30]);
            spread(new int[30], new int[60], i % 2, 30);
            counts(30);
        }
    }
}
