// java: 21+
// flags: --enable-preview --add-modules jdk.incubator.vector -Xbatch -XX:BaselineThreshold=2 -XX:OptimizerThreshold=40
import static java.nio.file.StandardOpenOption.*;

import java.lang.foreign.*;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import jdk.incubator.vector.*;

/** Vectors to and from memory segments, also ones that are closed or have lost their file. */
public class VectorSegments {
  static final VectorSpecies<Integer> INTS = IntVector.SPECIES_256;

  static int mix(MemorySegment segment, int count) {
    IntVector sum = IntVector.zero(INTS);
    for (int i = 0; i < count; i += 8) {
      VectorMask<Integer> inside = INTS.indexInRange(i, count);
      int before = segment.get(ValueLayout.JAVA_BYTE, 4L * i);
      sum = sum.add(IntVector.fromMemorySegment(INTS, segment, 4L * i, ByteOrder.BIG_ENDIAN, inside)).addIndex(1);
      sum.add(before).intoMemorySegment(segment, 4L * i, ByteOrder.LITTLE_ENDIAN, inside);
      sum = sum.sub(segment.get(ValueLayout.JAVA_BYTE, 4L * i));
    }
    return sum.reduceLanes(VectorOperators.XOR);
  }

  static int sum(MemorySegment segment) {
    IntVector sum = IntVector.zero(INTS);
    for (long i = 0; i < segment.byteSize(); i += 1024)
      sum = sum.add(IntVector.fromMemorySegment(INTS, segment, i, ByteOrder.LITTLE_ENDIAN));
    return sum.reduceLanes(VectorOperators.ADD);
  }

  public static void main(String[] args) throws Exception {
    Arena arena = Arena.ofShared();
    MemorySegment outside = arena.allocate(4 * 29);
    for (MemorySegment segment : new MemorySegment[] {MemorySegment.ofArray(new byte[120]).asSlice(4), outside}) {
      int hash = 0;
      for (int round = 0; round < 60; round++) hash = 31 * hash + mix(segment, 29 - round % 9);
      try {
        mix(segment, 30);
      } catch (IndexOutOfBoundsException expected) {
        System.out.println(hash + " " + segment.asByteBuffer().hashCode());
      }
    }
    try (FileChannel file = FileChannel.open(Path.of("mapped"), CREATE, READ, WRITE, DELETE_ON_CLOSE)) {
      MemorySegment mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, 8192, arena).fill((byte) 1);
      for (int round = 0; round < 60; round++) sum(mapped);
      System.out.println(sum(mapped));
      file.truncate(4096);
      try {
        System.out.println(sum(mapped));
      } catch (InternalError expected) {
        System.out.println("the file has shrunk");
      }
      arena.close();
      sum(mapped);
    } catch (IllegalStateException expected) {
      System.out.println("closed");
    }
  }
}
