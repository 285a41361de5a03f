public class UnrollConstantLoops {
    // GRAPH: nested after UnrollConstantLoops
    // CHECK-NOT: loop from
    // CHECK: BoundsCheck 5 
    // CHECK-NOT: loop from
    static int nested(int[] array) {
        int sum = 0;
        for (int row = 0; row < 2; row++) {
            for (int column = 0; column < 3; column++) sum += array[row * 3 + column];
        }
        return sum;
    }

    // GRAPH: literal after Lower
    // CHECK-NOT: NewArray
    static int literal(int a, int b) {
        int sum = 0;
        for (int value : new int[] {a, b, a ^ b}) sum += value;
        return sum;
    }

    // GRAPH: longer after UnrollConstantLoops
    // CHECK: loop from
    static int longer(int[] array) {
        int sum = 0;
        for (int i = 0; i < 9; i++) sum += array[i];
        return sum;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 1000; i++) {
            nested(new int[9]);
            literal(i, 3);
            longer(new int[9]);
        }
    }
}
