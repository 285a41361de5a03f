public class ThreadJumps {
    static int lower, higher;

    static int order(double a, double b) {
        if (a == b) return 0;
        if (a < b) return -1;
        return 1;
    }

    static int order(double a, double b, double c) {
        int first = order(a, b);
        return first != 0 ? first : order(a, c);
    }

    // GRAPH: resultIsNeverTested before ThreadJumps
    // CHECK: Phi
    // GRAPH: resultIsNeverTested after ThreadJumps
    // CHECK-NOT: Phi
    static void resultIsNeverTested(double a, double b, double c) {
        int order = order(a, b, c);
        if (order < 0) {
            lower++;
        } else if (order > 0) {
            higher++;
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 1000; i++) resultIsNeverTested(1, i % 3, i / 3 % 3);
    }
}
