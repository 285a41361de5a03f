// java: 17
// flags: --add-modules jdk.incubator.vector -Xbatch -XX:BaselineThreshold=2 -XX:OptimizerThreshold=40
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import jdk.incubator.vector.*;

/** Vectors to and from buffers and byte arrays, which the API takes only in Java 17. */
public class VectorBuffers {
  static final VectorSpecies<Integer> INTS = IntVector.SPECIES_256;

  static int mix(ByteBuffer buffer, byte[] bytes, int end) {
    IntVector sum = IntVector.zero(INTS);
    for (int i = 1; i < end; i += 32) {
      int before = buffer.get(i) + bytes[i];
      sum = sum.add(IntVector.fromByteBuffer(INTS, buffer, i, ByteOrder.BIG_ENDIAN)).add(before);
      sum.intoByteBuffer(buffer, i, ByteOrder.LITTLE_ENDIAN);
      sum.add(IntVector.fromByteArray(INTS, bytes, i, ByteOrder.LITTLE_ENDIAN)).intoByteArray(bytes, i, ByteOrder.BIG_ENDIAN);
      sum = sum.sub(buffer.get(i) + bytes[i]);
    }
    return sum.reduceLanes(VectorOperators.XOR);
  }

  public static void main(String[] args) {
    byte[] bytes = new byte[140];
    for (ByteBuffer buffer : new ByteBuffer[] {ByteBuffer.wrap(bytes, 3, 130).slice(), ByteBuffer.allocateDirect(130)}) {
      int hash = 0;
      for (int round = 0; round < 60; round++) hash = 31 * hash + mix(buffer.put(round, (byte) round), bytes, 100);
      try {
        mix(buffer, bytes, 130);
      } catch (IndexOutOfBoundsException expected) {
        System.out.println(hash + " " + buffer.hashCode());
      }
    }
  }
}
