public class PeelLoops {
    // GRAPH: separated after PeelLoops
    // CHECK: LoadElement
    // CHECK: loop from
    // CHECK: Branch
    // CHECK-NOT: Branch
    static int separated(int[] array) {
        int sum = 0;
        boolean isFirst = true;
        for (int value : array) {
            if (isFirst) isFirst = false;
            else sum *= 7;
            sum += value;
        }
        return sum;
    }

    // GRAPH: plain after PeelLoops
    // CHECK: LoadElement
    // CHECK-NOT: LoadElement
    static int plain(int[] array) {
        int sum = 0;
        for (int value : array) sum = sum * 7 + value;
        return sum;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 1000; i++) {
            separated(new int[20]);
            plain(new int[20]);
        }
    }
}
