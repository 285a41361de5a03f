import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

public class AnalyzeEscapes {
    static Object kept;
    static final List<String> WORDS = new ArrayList<>(List.of("a", "bb", "ccc"));

    static final class Point {
        int x, y;

        Point(int x, int y) {
            this.x = x;
            this.y = y;
        }
    }

    // GRAPH: lockedAndDescribed before AnalyzeEscapes
    // CHECK: = New
    // CHECK: MonitorEnter
    // GRAPH: lockedAndDescribed after AnalyzeEscapes
    // CHECK-NOT: New|Monitor|Field
    // CHECK: Guard .*=\{ 8:i\d+ 12:3\}
    // CHECK-NOT: New|Monitor|Field
    static int lockedAndDescribed(int i) {
        Point point = new Point(i, 3);
        synchronized (point) {
            return point.y / i;
        }
    }

    // GRAPH: catchesFailedCheck before AnalyzeEscapes
    // CHECK: = New
    // CHECK: Call
    // GRAPH: catchesFailedCheck after AnalyzeEscapes
    // CHECK-NOT: New|Call|Invoke|Throw
    static int catchesFailedCheck(int i) {
        try {
            return 100 / (i & 3);
        } catch (ArithmeticException e) {
            return -1;
        }
    }

    // GRAPH: catchesOwnException after AnalyzeEscapes
    // CHECK-NOT: New|Call|Invoke|Throw|Monitor
    static int catchesOwnException(int i) {
        try {
            if (i % 2 == 0) throw new IllegalStateException("even");
            return i;
        } catch (IllegalStateException e) {
            return e.getMessage().length();
        }
    }

    // GRAPH: joinsInOnePiece after AnalyzeEscapes
    // CHECK-NOT: = New\b
    // CHECK: = NewArray
    // CHECK-NOT: NewArray|= Call\b
    static int joinsInOnePiece(int i) {
        kept = new StringBuilder().append("number ").append(i).append('.').toString();
        return i;
    }

    // GRAPH: escapesOnOnePath after AnalyzeEscapes
    // CHECK-NOT: New
    // CHECK: Branch
    // CHECK: = New
    // CHECK: StoreField .kept
    // CHECK-NOT: New
    static int escapesOnOnePath(int i) {
        Point point = new Point(i, i);
        if (i % 8 == 0) kept = point;
        return i;
    }

    // GRAPH: alwaysEscapes after AnalyzeEscapes
    // CHECK: = New
    // CHECK: StoreField .kept
    static void alwaysEscapes(int i) { kept = new Point(i, i); }

    // GRAPH: mergesTwoAllocations after AnalyzeEscapes
    // CHECK-NOT: New
    // CHECK: i\d+ = Phi
    // CHECK-NOT: New|LoadField
    static int mergesTwoAllocations(int i) {
        Point point = (i & 1) == 0 ? new Point(i, 1) : new Point(2, i);
        return point.x - point.y;
    }

    // GRAPH: replacedOnEachTurn after AnalyzeEscapes
    // CHECK-NOT: New|Field
    static int replacedOnEachTurn(int n) {
        Point point = new Point(0, 1);
        for (int i = 0; i < n; i++) point = new Point(point.y, point.x + point.y);
        return point.x;
    }

    // GRAPH: sumsInBox before AnalyzeEscapes
    // CHECK: = Box
    // GRAPH: sumsInBox after AnalyzeEscapes
    // CHECK-NOT: = (Box|New)
    static long sumsInBox(int n) {
        Long sum = 0L;
        for (int i = 0; i < n; i++) sum += 1000;
        return sum;
    }

    // GRAPH: comparesBox after AnalyzeEscapes
    // CHECK-NOT: = (Box|New)
    static boolean comparesBox(int i, Object other) { return Integer.valueOf(i) == other; }

    // GRAPH: iteratorLambdaAndVarargs after AnalyzeEscapes
    // CHECK-NOT: New
    static int iteratorLambdaAndVarargs(int i) {
        IntUnaryOperator scale = value -> value * i;
        int total = 0;
        for (String word : WORDS) total += scale.applyAsInt(sum(word.length(), i, 2));
        return total;
    }

    static int sum(int... values) {
        int sum = 0;
        for (int value : values) sum += value;
        return sum;
    }

    public static void main(String[] args) {
        for (int i = 1; i < 1000; i++) {
            lockedAndDescribed(i);
            catchesFailedCheck(i);
            catchesOwnException(i);
            joinsInOnePiece(i);
            escapesOnOnePath(i);
            alwaysEscapes(i);
            mergesTwoAllocations(i);
            replacedOnEachTurn(i & 3);
            sumsInBox(i & 3);
            comparesBox(i, 7);
            iteratorLambdaAndVarargs(i);
        }
    }
}
