public class Lower {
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

    public static void main(String[] args) {
        Lower object = new Lower();
        for (int i = 0; i < 1000; i++) {
            loadIsTheNullCheck(object);
            checkWithoutAccessStays(object);
        }
    }
}
