// flags: -Xmx256m
import java.util.Arrays;

/** A long copy goes in pieces, between which objects may move. It acts as one copy all the same. */
public class HugeCopies {
  // More than compiled code copies by itself, and no multiple of a piece.
  static final int LENGTH = 4_300_001;

  static void shift(long[] array, int from, int to, int length) {
    System.arraycopy(array, from, array, to, length);
  }

  static void overlap(int from, int to) {
    long[] array = new long[LENGTH + 3];
    for (int i = 0; i <= LENGTH; i += 1000) array[from + i] = i + 1;
    array[from + LENGTH - 1] = -1;
    shift(array, from, to, LENGTH);
    int right = 0;
    for (int i = 0; i < LENGTH - 1; i += 1000) if (array[to + i] == i + 1) right++;
    System.out.println(right + " " + array[to + LENGTH - 1]);
  }

  static void stopsAtTheFirstMisfit() {
    Object[] source = new Object[LENGTH];
    source[0] = source[3_000_000] = source[3_000_002] = source[LENGTH - 1] = "fits";
    source[3_000_001] = 1;
    String[] target = new String[LENGTH];
    try {
      System.arraycopy(source, 0, target, 0, LENGTH);
    } catch (ArrayStoreException e) {
      System.out.println(
          Arrays.asList(target[0], target[3_000_000], target[3_000_002], target[LENGTH - 1]));
    }
  }

  static Object garbage;

  static void cloneKeepsYoungObjects() {
    int[][] original = new int[LENGTH][];
    for (int i = 0; i < LENGTH; i += 100_000) original[i] = new int[] {i};
    int[][] clone = original.clone();
    original = null;
    for (int i = 0; i < 1000; i++) garbage = new byte[32 * 1024];
    int right = 0;
    for (int i = 0; i < LENGTH; i += 100_000) if (clone[i][0] == i) right++;
    System.out.println(clone.length + " " + right);
  }

  public static void main(String[] args) {
    long[] small = new long[100];
    for (int i = 0; i < 50_000; i++) shift(small, 0, 1, 99);
    overlap(0, 3);
    overlap(3, 0);
    stopsAtTheFirstMisfit();
    cloneKeepsYoungObjects();
  }
}
