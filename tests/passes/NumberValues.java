public class NumberValues {
    int field;

    // GRAPH: sharesValuesAndChecks after NumberValues
    // CHECK: BoundsCheck
    // CHECK: LoadElement
    // CHECK: Mul
    // CHECK-NOT: BoundsCheck|LoadElement|Mul
    static int sharesValuesAndChecks(int[] array, int i) { return array[i] * i + i * array[i]; }

    // GRAPH: forwardsStore after NumberValues
    // CHECK-NOT: LoadField
    static int forwardsStore(NumberValues object, int i) {
        object.field = i;
        return object.field;
    }

    // GRAPH: reloadsAfterStoreThatMayAlias after NumberValues
    // CHECK: StoreField
    // CHECK: StoreField
    // CHECK: LoadField
    static int reloadsAfterStoreThatMayAlias(NumberValues first, NumberValues second) {
        first.field = 1;
        second.field = 2;
        return first.field;
    }

    public static void main(String[] args) {
        NumberValues object = new NumberValues();
        for (int i = 0; i < 1000; i++) {
            sharesValuesAndChecks(new int[4], i & 3);
            forwardsStore(object, i);
            reloadsAfterStoreThatMayAlias(object, object);
        }
    }
}
