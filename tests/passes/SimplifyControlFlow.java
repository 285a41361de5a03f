public class SimplifyControlFlow {
    static int count;

    // GRAPH: diamondBecomesSelect before SimplifyControlFlow
    // CHECK: Branch
    // GRAPH: diamondBecomesSelect after SimplifyControlFlow
    // CHECK-NOT: Branch
    // CHECK: Select
    static int diamondBecomesSelect(int a, int b) { return (a & 1) == 0 ? a : b; }

    // GRAPH: effectKeepsItsBranch after SimplifyControlFlow
    // CHECK: Branch
    // CHECK: StoreField
    static void effectKeepsItsBranch(int a) {
        if ((a & 1) == 0) count = a;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 1000; i++) {
            diamondBecomesSelect(i, 7);
            effectKeepsItsBranch(i);
        }
    }
}
