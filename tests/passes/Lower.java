public class Lower {
    static Lower last;
    int field;

    // GRAPH: loadIsTheNullCheck before Lower
    // CHECK: NullCheck
    // GRAPH: loadIsTheNullCheck after Lower
    // CHECK-NOT: NullCheck
    // CHECK: LoadField .*\[loadIsTheNullCheck@
    static int loadIsTheNullCheck(Lower object) { return object.field; }

    // GRAPH: checkWithoutAccessStays after Lower
    // CHECK: NullCheck
    static int checkWithoutAccessStays(Lower object) { return object.one(); }

    private int one() { return 1; }

    // GRAPH: zeroesOnlyWhatWasWritten after Lower
    // CHECK: New
    // CHECK-NOT: StoreField .field
    // CHECK: StoreField .field a\d+ i\d+
    // CHECK: StoreField .field a\d+ 0
    static void zeroesOnlyWhatWasWritten(Lower[] holder, int i) {
        Lower object = last = new Lower();
        object.field = 0;
        holder[i].field = i;
        object.field = 0;
    }

    // GRAPH: keepsStoresThatCanBeSeen after Lower
    // CHECK-NOT: StoreField .field a\d+ 11
    // CHECK: StoreField .field a\d+ 12
    // CHECK: LoadField .field
    // CHECK: StoreField .field a\d+ 13
    // CHECK: Guard
    // CHECK: StoreField .field
    static void keepsStoresThatCanBeSeen(Lower object, Lower other) {
        if (object == null || other == null) return;
        object.field = 11;
        object.field = 12;
        int seen = other.field;
        object.field = 13;
        object.field = 100 / seen;
    }

    // The later turns' counters are needed only if a check fails.
    // GRAPH: leavesSumsToDeoptimization after Lower
    // CHECK: loop from
    // CHECK-NOT: Add i\d+ [123]$
    // CHECK: Add i\d+ 4$
    static int leavesSumsToDeoptimization(int[] indices, int[] values) {
        int sum = 0;
        for (int index : indices) sum = sum * 31 ^ values[index];
        return sum;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 1000; i++) leavesSumsToDeoptimization(new int[50], new int[1]);
        Lower object = new Lower();
        for (int i = 0; i < 1000; i++) {
            loadIsTheNullCheck(object);
            checkWithoutAccessStays(object);
            keepsStoresThatCanBeSeen(object, object);
            zeroesOnlyWhatWasWritten(new Lower[] {object}, 0);
        }
    }
}
