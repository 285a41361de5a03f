public class HoistInvariants {
    int field;

    // GRAPH: movesLoadAndProduct before HoistInvariants
    // CHECK: loop from
    // CHECK: LoadField
    // GRAPH: movesLoadAndProduct after HoistInvariants
    // CHECK: LoadField
    // CHECK: Mul
    // CHECK: loop from
    // CHECK-NOT: LoadField|Mul
    int movesLoadAndProduct(int n) {
        int sum = 0;
        for (int i = 0; i < n; i++) sum ^= field * n + i;
        return sum;
    }

    // GRAPH: keepsLoadThatTheLoopWrites after HoistInvariants
    // CHECK: loop from
    // CHECK: LoadField
    void keepsLoadThatTheLoopWrites(HoistInvariants other, int n) {
        for (int i = 0; i < n; i++) other.field = field + i;
    }

    // GRAPH: guessesThatArraysDiffer after HoistInvariants
    // CHECK: Guard != a\d+ a\d+
    // CHECK: LoadElement
    // CHECK: loop from
    // CHECK-NOT: LoadElement
    static void guessesThatArraysDiffer(int[] to, int[] from, int k) {
        for (int i = 0; i < to.length; i++) to[i] = from[k] + i;
    }

    // GRAPH: keepsElementOfTheSameArray after HoistInvariants
    // CHECK: loop from
    // CHECK: LoadElement
    static void keepsElementOfTheSameArray(int[] array, int k) {
        for (int i = 0; i < array.length; i++) array[i] = array[k] + i;
    }

    abstract static class Source {
        abstract int at(int i);
    }

    static class OnlySource extends Source {
        int[] values = new int[20];

        int at(int i) { return values[i]; }
    }

    // GRAPH: throughHierarchy after HoistInvariants
    // CHECK: LoadField .values
    // CHECK: loop from
    static int throughHierarchy(Source source) {
        int sum = 0;
        for (int i = 0; i < 20; i++) sum += source.at(i);
        return sum;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 1000; i++) throughHierarchy(new OnlySource());
        HoistInvariants object = new HoistInvariants();
        for (int i = 0; i < 1000; i++) {
            object.movesLoadAndProduct(5);
            object.keepsLoadThatTheLoopWrites(object, 5);
            guessesThatArraysDiffer(new int[5], new int[5], 2);
            keepsElementOfTheSameArray(new int[5], 2);
        }
    }
}
