// needs: avx2
public class Vectorize {
    // The loop stays, for the turns that are left over.
    // GRAPH: add before Vectorize
    // CHECK-NOT: VectorLoop
    // GRAPH: add after Vectorize
    // CHECK: ^  VectorLoop
    // CHECK: loop from
    // CHECK: StoreElement
    static void add(float[] sum, float[] a, float[] b) {
        for (int i = 0; i < sum.length; i++) sum[i] = a[i] + b[i];
    }

    // GRAPH: total after Vectorize
    // CHECK: l\d+ = VectorLoop
    // CHECK: loop from
    static long total(int[] array) {
        long total = 0;
        for (int i = array.length - 1; i >= 0; i--) total += array[i];
        return total;
    }

    // No turn is given to the vectors if the arrays turn out to be one.
    // GRAPH: shift after Vectorize
    // CHECK: l\d+ = Select u< l\d+ \d+L 0L l\d+
    // CHECK: VectorLoop
    static void shift(int[] target, int[] source) {
        for (int i = 0; i < source.length - 1; i++) target[i + 1] = source[i] + 1;
    }

    // The order of a floating-point sum shows in its result.
    // GRAPH: ordered after Vectorize
    // CHECK-NOT: VectorLoop
    static float ordered(float[] array) {
        float total = 0;
        for (int i = 0; i < array.length; i++) total += array[i];
        return total;
    }

    // GRAPH: strided after Vectorize
    // CHECK-NOT: VectorLoop
    static void strided(int[] array) {
        for (int i = 0; i < array.length; i += 2) array[i] = 1;
    }

    // GRAPH: brief after Vectorize
    // CHECK-NOT: VectorLoop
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
            ordered(floats);
            strided(ints);
            brief(new int[3]);
        }
    }
}
