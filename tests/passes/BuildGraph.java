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

    record Pair(int first, int second) {}

    // GRAPH: comparesRecords after BuildGraph
    // CHECK-NOT: Call
    static boolean comparesRecords(Pair pair, int i) { return pair.equals(new Pair(1, i & 1)); }

    // GRAPH: allocatesRows after BuildGraph
    // CHECK: NewArray \[\[I
    // CHECK: NewArray \[I
    // CHECK: NewArray \[I
    // CHECK-NOT: NewArray|Call
    static int[][] allocatesRows(int columns) { return new int[2][columns]; }

    public static void main(String[] args) {
        for (int i = 0; i < 1000; i++) {
            inlinesAndFolds(i);
            prunesWhatNeverRan(i);
            comparesRecords(new Pair(1, 0), i);
            allocatesRows(i & 7);
        }
    }
}
