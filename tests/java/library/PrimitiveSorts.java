import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;

/** Sorting ranges of numbers gives the order of their boxes, and leaves the rest of the array alone. */
public class PrimitiveSorts {
  static final long[] EDGES = {0, -1, 1, Long.MAX_VALUE, Long.MIN_VALUE, Integer.MAX_VALUE, Integer.MIN_VALUE};
  static final double[] REALS = {0.0, -0.0, Double.NaN, 1 / 0.0, -1 / 0.0, Float.MIN_VALUE, -Float.MIN_VALUE};
  static final Random random = new Random(1);

  static long draw(int shape, int index, int length) {
    return switch (shape) {
      case 0 -> random.nextLong();
      case 1 -> EDGES[random.nextInt(EDGES.length)];
      case 2 -> random.nextInt(50) == 0 ? 3 : EDGES[3 + length % 3];
      case 3 -> index;
      case 4 -> -index;
      default -> index % 100 - 50;
    };
  }

  static void check(Object[] boxes, Object sorted) {
    Arrays.sort(boxes, 1, boxes.length - 1);
    for (int i = 0; i < boxes.length; i++) {
      if (!boxes[i].equals(java.lang.reflect.Array.get(sorted, i))) throw new AssertionError(i + " of " + boxes.length);
    }
  }

  static void sortEachType(int shape, int length) {
    long[] longs = IntStream.range(0, length).mapToLong(i -> draw(shape, i, length)).toArray();
    int[] ints = Arrays.stream(longs).mapToInt(x -> (int) x).toArray();
    double[] doubles = Arrays.stream(longs).mapToDouble(x -> shape == 1 ? REALS[random.nextInt(7)] : x / 8.0).toArray();
    float[] floats = new float[length];
    Object[][] boxes = new Object[4][length];
    for (int i = 0; i < length; i++) {
      boxes[0][i] = longs[i];
      boxes[1][i] = ints[i];
      boxes[2][i] = doubles[i];
      boxes[3][i] = floats[i] = (float) doubles[i];
    }
    Arrays.sort(longs, 1, length - 1);
    Arrays.sort(ints, 1, length - 1);
    Arrays.sort(doubles, 1, length - 1);
    Arrays.sort(floats, 1, length - 1);
    check(boxes[0], longs);
    check(boxes[1], ints);
    check(boxes[2], doubles);
    check(boxes[3], floats);
  }

  public static void main(String[] args) {
    for (int length = 2; length < 140; length++) sortEachType(length % 3, length);
    for (int shape = 0; shape < 6; shape++) sortEachType(shape, 1100 + shape);
    int[] many = IntStream.range(0, 1 << 19).map(i -> i * 0x9e3779b1 & (1 << 19) - 1).toArray();
    Arrays.sort(many);
    System.out.println(IntStream.range(0, many.length).allMatch(i -> many[i] == i));
  }
}
