import java.nio.ByteBuffer;

/** A difference between buffers is found at any place, in the heap or outside it, and none beyond them. */
public class BufferMismatch {
  static ByteBuffer between(ByteBuffer whole, int length, int margin) {
    return whole.put(2, (byte) margin).put(3 + length, (byte) margin).slice(3, length);
  }

  public static void main(String[] args) {
    int compared = 0;
    for (int length = 0; length <= 100; length++) {
      ByteBuffer a = between(ByteBuffer.allocateDirect(128), length, 1);
      ByteBuffer b = between(length % 3 == 0 ? ByteBuffer.allocate(128) : ByteBuffer.allocateDirect(128), length, 2);
      if (!a.equals(b) || !a.asShortBuffer().equals(b.asShortBuffer())) throw new AssertionError(length);
      for (int at = length - 1; at >= 0; at--, compared++) {
        b.put(at, (byte) (1 << at % 8));
        if (a.mismatch(b) != at || b.mismatch(a) != at
            || a.asIntBuffer().mismatch(b.asIntBuffer()) != (at / 4 < length / 4 ? at / 4 : -1)) {
          throw new AssertionError(at + " of " + length);
        }
      }
    }
    System.out.println(compared);
  }
}
