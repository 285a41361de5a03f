import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.*;

/** Touching a mapped file past its new end is the program's error, and no crash. */
public class ShrunkenMapping {
  static void touch(int way, ByteBuffer buffer) {
    switch (way) {
      case 0 -> buffer.getLong(0);
      case 1 -> buffer.put(0, (byte) 1);
      case 2 -> buffer.get(0, new byte[4096]);
      case 3 -> buffer.put(0, new byte[4096]);
      case 4 -> buffer.mismatch(ByteBuffer.allocate(8192));
      default -> buffer.asIntBuffer().get(new int[1024]);
    }
    Thread.yield(); // A VM may throw the error a little later.
  }

  public static void main(String[] args) throws Exception {
    Path path = Files.createTempFile("mapping", null);
    try (FileChannel file =
        FileChannel.open(
            path,
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE)) {
      ByteBuffer buffer = file.map(FileChannel.MapMode.READ_WRITE, 0, 8192);
      for (int way = 0; way < 6; way++) {
        // A comparison reads the first byte by itself.
        file.write(ByteBuffer.allocate(8192), 0);
        file.truncate(way == 4 ? 4096 : 0);
        try {
          touch(way, buffer);
        } catch (InternalError e) {
          System.out.println(e.getClass());
        }
      }
    }
  }
}
