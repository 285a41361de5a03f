// flags: -Xbatch -XX:OptimizerThreshold=100 -XX:+StressDeopt
import java.util.Arrays;

/** The check that a leaf call has done its work must not offer a place to start that call again. */
public class NoRepeatedEffects {
  static void shift(Object array) {
    System.arraycopy(array, 0, array, 1, 99);
  }

  static void shiftFour(Object array) {
    shift(array);
    shift(array);
    shift(array);
    shift(array);
  }

  static void shiftMany(Object array) {
    shiftFour(array);
    shiftFour(array);
    shiftFour(array);
    shiftFour(array);
    shiftFour(array);
    shiftFour(array);
    shiftFour(array);
    shiftFour(array);
  }

  public static void main(String[] args) {
    int[] array = new int[100];
    int wrong = 0;
    for (int round = 0; round < 20000; round++) {
      Arrays.setAll(array, i -> i);
      shiftMany(array);
      if (array[99] != 99 - 32) wrong++;
    }
    System.out.println(wrong + " wrong");
  }
}
