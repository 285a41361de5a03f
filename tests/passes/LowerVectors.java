// flags: --add-modules jdk.incubator.vector
// needs: avx2
import jdk.incubator.vector.*;

public class LowerVectors {
    // GRAPH: widened before LowerVectors
    // CHECK: Vector Convert Ix8 from B
    // CHECK: Vector Broadcast
    // GRAPH: widened after LowerVectors
    // CHECK: VectorLoad Convert Ix8 from B #19
    // CHECK: VectorLoad Broadcast Ix8 #20
    static void widened(byte[] bytes, int[] ints) {
        var wide = (IntVector) ByteVector.fromArray(ByteVector.SPECIES_64, bytes, 3).castShape(IntVector.SPECIES_256, 0);
        wide.add(ints[1]).intoArray(ints, 0);
    }

    // GRAPH: walks after LowerVectors
    // CHECK: l\d+ = Address
    // CHECK: loop from
    // CHECK-NOT: BoundsCheck
    // CHECK: VectorStore Ix8 #16 l\d+ i\d+
    static void walks(int[] ints) {
        for (int i = 0; i < ints.length; i += 8) IntVector.zero(IntVector.SPECIES_256).intoArray(ints, i);
    }

    public static void main(String[] args) {
        for (int i = 0; i < 400; i++) {
            widened(new byte[16], new int[8]);
            walks(new int[48]);
        }
    }
}
