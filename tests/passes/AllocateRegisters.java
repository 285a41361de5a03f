// flags: -XX:CompileCommand=dontinline,AllocateRegisters::opaque -XX:CompileCommand=quiet
public class AllocateRegisters {
    static void opaque() {}
    static void opaque(double d, int i) {}

    // GRAPH: rareCallSpillsOnItsOwnPath after ArrangeBlocks
    // CHECK: loop
    // CHECK-NOT: Spill|Reload|fp-
    // CHECK: Poll
    // CHECK: Spill
    // CHECK: Call
    // CHECK: Reload
    static int rareCallSpillsOnItsOwnPath(int[] values) {
        int sum = 0;
        for (int value : values) {
            if (value < 0) opaque();
            sum += value;
        }
        return sum;
    }

    // GRAPH: slowPathSavesOnlyWhatIsLive after AllocateRegisters
    // CHECK: Allocate.New saves xmm\d+$
    static Object slowPathSavesOnlyWhatIsLive(double[] result, double a, double b) {
        double product = a * b;
        Object made = new Object();
        result[0] = product;
        return made;
    }

    // GRAPH: leafCallLeavesSomeRegisters after AllocateRegisters
    // CHECK-NOT: Spill
    // CHECK: CallLeaf
    // CHECK-NOT: Reload
    static long leafCallLeavesSomeRegisters(long a, double b) {
        long square = a * a;
        return square + (long) (b % 3);
    }

    // GRAPH: passesInRegisters after AllocateRegisters
    // CHECK: i\d+:rsi = Parameter
    // CHECK: d\d+:xmm2 = Parameter
    // CHECK-NOT: Spill|Reload|Push
    // CHECK: CallJava.Call d\d+:xmm1 i\d+:rcx
    static void passesInRegisters(int i, double d) { opaque(d, i); }

    public static void main(String[] args) {
        int[] values = new int[200];
        values[100] = -1;
        for (int i = 0; i < 1000; i++) {
            rareCallSpillsOnItsOwnPath(i % 20 == 1 ? values : new int[i % 40]);
            slowPathSavesOnlyWhatIsLive(new double[1], i, i);
            leafCallLeavesSomeRegisters(i, i);
            passesInRegisters(i, i);
        }
    }
}
