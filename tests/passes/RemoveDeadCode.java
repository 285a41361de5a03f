public class RemoveDeadCode {
    // GRAPH: dropsUnusedValueButNotItsCheck before RemoveDeadCode
    // CHECK: LoadElement
    // CHECK: Mul
    // GRAPH: dropsUnusedValueButNotItsCheck after RemoveDeadCode
    // CHECK: BoundsCheck
    // CHECK-NOT: LoadElement|Mul
    static int dropsUnusedValueButNotItsCheck(int[] array, int i) {
        int unused = array[i] * i;
        return i;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 1000; i++) dropsUnusedValueButNotItsCheck(new int[4], i & 3);
    }
}
