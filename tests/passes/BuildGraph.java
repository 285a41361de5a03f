public class BuildGraph {
    static final int FACTOR = Integer.parseInt("37");

    // GRAPH: inlinesAndFolds after BuildGraph
    // CHECK-NOT: Call|LoadField
    // CHECK: Mul i\d+ 37
    static int inlinesAndFolds(int i) { return scale(i); }

    static int scale(int i) { return i * FACTOR; }

    // GRAPH: prunesWhatNeverRan after BuildGraph
    // CHECK: Guard
    // CHECK-NOT: Branch|Call
    static int prunesWhatNeverRan(int i) {
        if (i < 0) System.out.println(i);
        return i;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 1000; i++) {
            inlinesAndFolds(i);
            prunesWhatNeverRan(i);
        }
    }
}
