// flags: --add-modules jdk.incubator.vector
// needs: avx2
import jdk.incubator.vector.*;

public class UnboxVectors {
    static final VectorSpecies<Integer> INTS = IntVector.SPECIES_256;
    static Object kept;

    // The two sums begin as one object.
    // GRAPH: sums before UnboxVectors
    // CHECK: a\d+ = Phi
    // CHECK: VectorUnbox
    // GRAPH: sums after UnboxVectors
    // CHECK-NOT: VectorBox|VectorUnbox|New|Call
    // CHECK: x\d+ = Phi
    // CHECK: x\d+ = Phi
    // CHECK-NOT: VectorBox|VectorUnbox|New|Call
    static int sums(int[] array) {
        IntVector even = IntVector.zero(INTS), odd = even;
        for (int i = 0; i < array.length; i += 16) {
            even = even.add(IntVector.fromArray(INTS, array, i));
            odd = odd.add(IntVector.fromArray(INTS, array, i + 8));
        }
        return even.sub(odd).reduceLanes(VectorOperators.ADD);
    }

    // The object is made on the path that needs it, and a state describes it elsewhere.
    // GRAPH: escapes after UnboxVectors
    // CHECK-NOT: New
    // CHECK: Branch
    // CHECK: NewArray \[I 8 .*=\{ 0:x\d+\}
    // CHECK: VectorStore
    // CHECK: New .*Int256Vector
    static void escapes(int[] array, int i) {
        IntVector doubled = IntVector.fromArray(INTS, array, 0).mul(2);
        if (i % 8 == 0) kept = doubled;
        doubled.intoArray(array, 8);
    }

    // GRAPH: given after UnboxVectors
    // CHECK: LoadField .payload
    // CHECK: VectorPayload Ix8
    // CHECK-NOT: New|Call
    static void given(IntVector vector, int[] array) {
        vector.neg().intoArray(array, 0);
    }

    public static void main(String[] args) {
        int[] array = new int[32];
        for (int i = 0; i < 400; i++) {
            sums(array);
            escapes(array, i);
            given((IntVector) kept, array);
        }
    }
}
