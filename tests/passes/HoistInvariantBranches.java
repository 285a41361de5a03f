import java.nio.ByteBuffer;

public class HoistInvariantBranches {
    static final ByteBuffer BUFFER = ByteBuffer.allocateDirect(64);

    interface Scaled {
        int factor();
    }

    record Twice(int half) implements Scaled {
        public int factor() { return 2 * half; }
    }

    record Once(int factor) implements Scaled {}

    // GRAPH: dispatch before HoistInvariantBranches
    // CHECK: loop from
    // CHECK: LoadField .half
    // GRAPH: dispatch after HoistInvariantBranches
    // CHECK: LoadField .half
    // CHECK: loop from
    // CHECK-NOT: LoadField
    static int dispatch(Scaled scaled) {
        int sum = 0;
        for (int i = 0; i < 16; i++) sum += BUFFER.get(i) * scaled.factor();
        return sum;
    }

    // GRAPH: rareExit before HoistInvariantBranches
    // CHECK: 12345
    // GRAPH: rareExit after HoistInvariantBranches
    // CHECK-NOT: 12345
    static int rareExit(int mode) {
        int sum = 0;
        for (int i = 0; i < 16; i++) {
            if (mode == 7) return 12345;
            sum += BUFFER.get(i);
        }
        return sum;
    }

    // GRAPH: copiesLoopForEachArm after HoistInvariantBranches
    // CHECK: Branch \S+ i0 0
    // CHECK: loop from
    // CHECK: loop from
    static void copiesLoopForEachArm(boolean writes) {
        for (int i = 0; i < 16; i++) {
            if (writes) BUFFER.put(i, (byte) 1);
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 1000; i++) {
            dispatch(i % 2 == 0 ? new Twice(i) : new Once(i));
            rareExit(i < 12 ? i : 0);
            copiesLoopForEachArm(i % 2 == 0);
        }
    }
}
