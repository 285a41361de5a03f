import java.nio.ByteBuffer;
import java.util.Objects;

public class HoistLinearChecks {
    // GRAPH: scaledLongIndex before HoistLinearChecks
    // CHECK: loop from
    // CHECK: Guard u<
    // GRAPH: scaledLongIndex after HoistLinearChecks
    // CHECK: Guard u<
    // CHECK: loop from
    // CHECK-NOT: Guard
    static long scaledLongIndex(long count, long length) {
        long sum = 0;
        for (long i = 0; i < count; i++) sum += Objects.checkIndex(4 * i + 1, length);
        return sum;
    }

    // GRAPH: arrayByLongCounter after HoistLinearChecks
    // CHECK: loop from
    // CHECK-NOT: BoundsCheck
    static int arrayByLongCounter(int[] array, long count) {
        int sum = 0;
        for (long i = count - 1; i >= 0; i -= 3) sum += array[(int) i];
        return sum;
    }

    // GRAPH: intUpToLong after HoistLinearChecks
    // CHECK: loop from
    // CHECK: Branch \S+ i\d+ i\d+
    static int intUpToLong(ByteBuffer buffer, long count) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum += buffer.get(i);
        return sum;
    }

    // GRAPH: keepsCheckOfSquare after HoistLinearChecks
    // CHECK: loop from
    // CHECK: Guard u<
    static long keepsCheckOfSquare(long count, long length) {
        long sum = 0;
        for (long i = 0; i < count; i++) sum += Objects.checkIndex(i * i, length);
        return sum;
    }

    public static void main(String[] args) {
        ByteBuffer buffer = ByteBuffer.allocateDirect(8);
        for (int i = 0; i < 1000; i++) {
            scaledLongIndex(5, 100);
            arrayByLongCounter(new int[20], 20);
            intUpToLong(buffer, 8);
            keepsCheckOfSquare(5, 100);
        }
    }
}
