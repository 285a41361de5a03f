// flags: -Xbatch
import java.util.Arrays;

/** Copies in optimized code: each length around the inlined ones, overlaps, and late failures. */
public class ShortCopies {
  static void bytes(byte[] from, int start, byte[] to, int at, int count) {
    System.arraycopy(from, start, to, at, count);
  }

  static void longs(long[] from, int start, long[] to, int at, int count) {
    System.arraycopy(from, start, to, at, count);
  }

  static void objects(Object[] from, int start, Object[] to, int at, int count) {
    System.arraycopy(from, start, to, at, count);
  }

  static Number[] duplicate(Number[] numbers, int length) {
    return length < 0 ? numbers.clone() : Arrays.copyOf(numbers, length);
  }

  static char[] resize(char[] chars, int length) {
    return Arrays.copyOf(chars, length);
  }

  static void report(Runnable copy) {
    try {
      copy.run();
      System.out.println("copied");
    } catch (RuntimeException e) {
      System.out.println(e.getClass().getName());
    }
  }

  public static void main(String[] args) {
    byte[] b = new byte[100];
    long[] l = new long[100];
    Object[] old = new Object[1000];
    char[] text = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ".toCharArray();
    System.gc();
    long sum = 0;
    for (int round = 0; round < 12000; round++) {
      int count = round % 71, start = round % 13, at = round % 17;
      l[round % 100] = b[round % 100] = (byte) (round * 7);
      bytes(b, start, b, at, count);
      longs(l, start, l, at, count);
      // Only the card marks keep these alive, also where a copy crosses from one card to the next.
      Object[] young = new Object[round % 19];
      for (int i = 0; i < young.length; i++) young[i] = new int[] {round + i};
      objects(young, 0, old, round * 37 % 980, young.length);
      if (old[round % 1000] instanceof int[] kept) sum += kept[0];
      sum = sum * 31 + Arrays.hashCode(b) + Arrays.hashCode(l) + Arrays.hashCode(resize(text, count));
      sum += Arrays.hashCode(duplicate(new Number[] {round, 2L, 3.0}, round % 6 - 1));
    }
    System.out.println(sum);
    report(() -> bytes(b, 97, b, 0, 4));
    report(() -> longs(l, 0, l, -1, 1));
    report(() -> longs(l, 100, l, 100, 0));
    report(() -> objects(new Object[] {"text"}, 0, new Integer[1], 0, 1));
    report(() -> resize(text, -1));
    System.out.println(duplicate(new Integer[2], -1).getClass() + " " + duplicate(new Long[2], 1).getClass());
  }
}
