public class CarryStoredValues {
    int position;

    // GRAPH: skip after CarryStoredValues
    // CHECK: LoadField .position
    // CHECK: loop from
    // CHECK-NOT: LoadField
    // CHECK: StoreField .position
    // CHECK-NOT: LoadField
    int skip(int[] array) {
        int sum = 0;
        for (position = array[0]; position < array.length; ) sum += array[position++];
        return sum;
    }

    // GRAPH: both after CarryStoredValues
    // CHECK: Guard != a0 a1
    // CHECK: loop from
    // CHECK-NOT: LoadField
    void both(CarryStoredValues other, int turns) {
        for (int i = 0; i < turns; i++) {
            position += i;
            other.position ^= i;
        }
    }

    public static void main(String[] args) {
        CarryStoredValues cursor = new CarryStoredValues();
        for (int i = 0; i < 1000; i++) {
            cursor.skip(new int[20]);
            cursor.both(new CarryStoredValues(), 20);
        }
    }
}
