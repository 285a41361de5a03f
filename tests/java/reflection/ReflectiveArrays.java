import java.lang.reflect.Array;
import java.util.Arrays;

/** java.lang.reflect.Array, with its conversions and its messages. */
public class ReflectiveArrays {
  static Object step(int number, long[] longs, String[] strings) {
    switch (number) {
      case 0 -> Array.setByte(longs, 0, (byte) -5);
      case 1 -> Array.set(longs, 1, '\uffff');
      case 2 -> Array.setFloat(longs, 0, 1);
      case 3 -> Array.set(longs, 0, null);
      case 4 -> Array.set(longs, 0, "text");
      case 5 -> Array.setLong(longs, 2, 1);
      case 6 -> Array.set(strings, 0, "kept");
      case 7 -> Array.set(strings, 0, 1);
      case 8 -> Array.setInt(strings, 0, 1);
      case 9 -> { return Array.getDouble(longs, 0); }
      case 10 -> { return Array.getInt(longs, 0); }
      case 11 -> { return Array.get(longs, 1).getClass(); }
      case 12 -> { return Array.get(strings, -1); }
      case 13 -> { return Array.getLength("text"); }
      case 14 -> { return Array.getBoolean(new boolean[] {true}, 0); }
      case 15 -> { return Array.getFloat(new short[] {-3}, 0); }
      case 16 -> { return Array.getChar(new byte[1], 0); }
      case 17 -> { return Array.newInstance(void.class, 1); }
      case 18 -> { return Array.newInstance(int.class, -4); }
      case 19 -> { return Arrays.deepToString((Object[]) Array.newInstance(int[].class, 2, 1)); }
      case 20 -> { return Array.newInstance(int.class, new int[0]); }
      case 21 -> { return Array.newInstance(int.class, 0, -1); }
      case 22 -> { return Array.newInstance(int.class, new int[255]).getClass().getName().length(); }
      case 23 -> { return Array.newInstance(int[].class, new int[255]); }
      default -> { return Array.getLength(strings); }
    }
    return Arrays.toString(longs).concat(Arrays.toString(strings));
  }

  public static void main(String[] args) {
    long[] longs = new long[2];
    String[] strings = new String[1];
    for (int number = 0; number <= 24; number++) {
      try {
        System.out.println(step(number, longs, strings));
      } catch (RuntimeException e) {
        System.out.println(e);
      }
    }
  }
}
