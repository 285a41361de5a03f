/** A full collection marks a long array in pieces. Every element survives, whatever the length. */
public class LongArrays {
  public static void main(String[] args) {
    for (int length : new int[] {256, 257, 16383, 16384, 16385, 16384 + 257, 32768, 100_001}) {
      Object[] array = new Object[length];
      for (int i = 0; i < length; i++) array[i] = new int[] {i};
      System.gc();
      int right = 0;
      for (int i = 0; i < length; i++) if (((int[]) array[i])[0] == i) right++;
      System.out.println(right);
    }
  }
}
