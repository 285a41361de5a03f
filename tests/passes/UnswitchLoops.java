public class UnswitchLoops {
    // Each copy keeps the loop's test and its second way out.
    // GRAPH: either after UnswitchLoops
    // CHECK: Branch .* i1 0
    // CHECK: loop from
    // CHECK-NOT: Branch .* i1 0
    // CHECK: loop from
    // CHECK-NOT: Branch .* i1 0
    static int either(int[] array, boolean doubles, int end) {
        for (int i = 0; i < array.length; i++) {
            if (i == end) return i;
            if (doubles) array[i] *= 2;
            else array[i]--;
        }
        return -1;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 1000; i++) either(new int[30], i % 2 == 0, 29 + i % 3);
    }
}
