public class SelectInstructions {
    int field;
    boolean flag;
    double real;

    // GRAPH: addsFromMemory after SelectInstructions
    // CHECK-NOT: Load
    // CHECK: Binary.Add i\d+:any \[a\d+:reg\+\d+\] faults
    static int addsFromMemory(SelectInstructions object, int i) { return i + object.field; }

    // GRAPH: multipliesFromMemory after SelectInstructions
    // CHECK: RealBinary.Mul .* \[a\d+:reg\+\d+\]
    static double multipliesFromMemory(SelectInstructions object, double d) { return object.real * d; }

    // GRAPH: loadStaysAboveAStore after SelectInstructions
    // CHECK: Load.LoadField
    // CHECK: Store.StoreField
    // CHECK: Binary.Add i\d+:any i\d+:any
    int loadStaysAboveAStore(int i) {
        int old = field;
        field = i;
        return old + i;
    }

    // GRAPH: nullCheckStaysAboveALoad after SelectInstructions
    // CHECK: Load.LoadField .* faults
    // CHECK: Load.LoadField
    static int nullCheckStaysAboveALoad(SelectInstructions object) {
        int first = object.field;
        return first + (int) object.real;
    }

    // GRAPH: testsAByteInMemory after SelectInstructions
    // CHECK: Check.Guard \[a\d+:reg\+\d+\] 0
    int testsAByteInMemory(int i) { return flag ? 0 : i; }

    // GRAPH: scalesAndAdds after SelectInstructions
    // CHECK-NOT: Shift|Binary
    // CHECK: Lea.Add \[i\d+:reg\+i\d+:reg\*4\+7\]
    // CHECK-NOT: Shift|Binary
    static int scalesAndAdds(int a, int b) { return a + b * 4 + 7; }

    // GRAPH: readsAnUnsignedByte after SelectInstructions
    // CHECK: Check.BoundsCheck i\d+:reg \[a\d+:reg\+\d+\] faults
    // CHECK: ZeroExtend.And \[a\d+:reg\+i\d+:reg\*1\+16\] 255
    static int readsAnUnsignedByte(byte[] bytes, int i) { return bytes[i] & 0xff; }

    // GRAPH: updatesInPlace after SelectInstructions
    // CHECK-NOT: Load|Binary
    // CHECK: Update.StoreElement \[.*\*4\+16\] 1$
    static void updatesInPlace(int[] counts, int i) { counts[i]++; }

    public static void main(String[] args) {
        SelectInstructions object = new SelectInstructions();
        for (int i = 0; i < 1000; i++) {
            addsFromMemory(object, i);
            multipliesFromMemory(object, i);
            object.loadStaysAboveAStore(i);
            nullCheckStaysAboveALoad(object);
            object.testsAByteInMemory(i);
            scalesAndAdds(i, i);
            updatesInPlace(new int[1], 0);
            readsAnUnsignedByte(new byte[1], 0);
        }
    }
}
