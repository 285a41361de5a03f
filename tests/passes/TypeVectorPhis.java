// flags: --add-modules jdk.incubator.vector
// needs: avx2
import jdk.incubator.vector.*;

public class TypeVectorPhis {
    // What comes from outside is tested once, before the loop.
    // GRAPH: continues before TypeVectorPhis
    // CHECK-NOT: LoadClass
    // CHECK: loop from
    // CHECK: LoadClass
    // GRAPH: continues after TypeVectorPhis
    // CHECK: LoadClass
    // CHECK: loop from
    // GRAPH: continues after UnboxVectors
    // CHECK: loop from
    // CHECK-NOT: LoadClass|New
    static int continues(IntVector sum, int[] array) {
        for (int i = 0; i < array.length; i += 8) sum = sum.add(IntVector.fromArray(IntVector.SPECIES_256, array, i));
        return sum.reduceLanes(VectorOperators.ADD);
    }

    public static void main(String[] args) {
        for (int i = 0; i < 400; i++) continues(IntVector.zero(IntVector.SPECIES_256), new int[16]);
    }
}
