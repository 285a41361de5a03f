// needs: avx2
public class Vectorize {
    // The loop stays, for the turns that are left over.
    // GRAPH: add before Vectorize
    // CHECK-NOT: Vector
    // GRAPH: add after Vectorize
    // CHECK: loop from
    // CHECK: Vector Add Fx
    // CHECK: ^  VectorStore
    // CHECK: loop from
    // CHECK: StoreElement
    static void add(float[] sum, float[] a, float[] b) {
        for (int i = 0; i < sum.length; i++) sum[i] = a[i] + b[i];
    }

    // GRAPH: total after Vectorize
    // CHECK: Vector Convert Jx\d+ from I
    // CHECK: l\d+ = Vector First
    // CHECK: loop from
    static long total(int[] array) {
        long total = 0;
        for (int i = array.length - 1; i >= 0; i--) total += array[i];
        return total;
    }

    // No turn is given to the vectors if the arrays turn out to be one.
    // GRAPH: shift after Vectorize
    // CHECK: l\d+ = Select u< l\d+ \d+L 0L l\d+
    // CHECK: VectorStore
    static void shift(int[] target, int[] source) {
        for (int i = 0; i < source.length - 1; i++) target[i + 1] = source[i] + 1;
    }

    // Only the low bits are stored, so the lanes stay narrow.
    // GRAPH: narrow after Vectorize
    // CHECK-NOT: Vector Convert
    // CHECK: Vector Add Bx
    // CHECK-NOT: Vector Convert
    static void narrow(byte[] array) {
        for (int i = 0; i < array.length; i++) array[i] = (byte) (array[i] + (array[i] >> 2));
    }

    // GRAPH: chosen after Vectorize
    // CHECK: Vector Compare Fx
    // CHECK: Vector Blend
    static void chosen(float[] array) {
        for (int i = 0; i < array.length; i++) array[i] = array[i] > 3 ? array[i] : i & 1;
    }

    // GRAPH: highest after Vectorize
    // CHECK: Vector Max Ix
    static int highest(int[] array) {
        int highest = 0;
        for (int i = 0; i < array.length; i++) {
            if (array[i] > highest) highest = array[i];
        }
        return highest;
    }

    // GRAPH: search after Vectorize
    // CHECK: Vector (Compare|Mask)ToBits
    // CHECK: TrailingZeros
    static int search(int[] array, int wanted) {
        for (int i = 0; i < array.length; i++) {
            if (array[i] == wanted) return i;
        }
        return -1;
    }

    // GRAPH: recurring after Vectorize
    // CHECK-NOT: Vector
    static void recurring(int[] array) {
        for (int i = 2; i < array.length; i++) array[i] = array[i - 2] + 1;
    }

    // Each turn needs the total of those before it.
    // GRAPH: running after Vectorize
    // CHECK-NOT: Vector
    static void running(int[] array) {
        int total = 0;
        for (int i = 0; i < array.length; i++) array[i] = total += array[i];
    }

    // The order of a floating-point sum shows in its result.
    // GRAPH: ordered after Vectorize
    // CHECK-NOT: Vector
    static float ordered(float[] array) {
        float total = 0;
        for (int i = 0; i < array.length; i++) total += array[i];
        return total;
    }

    // GRAPH: strided after Vectorize
    // CHECK-NOT: Vector
    static void strided(int[] array) {
        for (int i = 0; i < array.length; i += 2) array[i] = 1;
    }

    // GRAPH: brief after Vectorize
    // CHECK-NOT: Vector
    static void brief(int[] array) {
        for (int i = 0; i < array.length; i++) array[i] = 1;
    }

    public static void main(String[] args) {
        float[] floats = new float[40];
        int[] ints = new int[40];
        for (int i = 0; i < 1000; i++) {
            add(floats, floats, floats);
            total(ints);
            shift(ints, ints);
            narrow(new byte[40]);
            floats[7] = 9;
            chosen(floats);
            highest(java.util.stream.IntStream.range(0, 40).toArray());
            search(ints, 12345);
            recurring(new int[40]);
            running(new int[40]);
            ordered(floats);
            strided(ints);
            brief(new int[3]);
        }
    }
}
