// flags: -Xbatch
import java.util.Arrays;

/** Fused products, squares and exact products, in scalars and in vectors. */
public class InlinedMath {
  static void fuse(double[] a, double[] b, double c) {
    for (int i = 0; i < a.length; i++) a[i] = Math.fma(a[i], b[i], c) - Math.fma(c, c, b[i]);
  }

  static void fuse(float[] a, float c) {
    for (int i = a.length - 1; i >= 0; i--) a[i] = Math.fma(a[i], a[i], c) / 2;
  }

  static long product(long a, long b) {
    try {
      return Math.multiplyExact(a, b);
    } catch (ArithmeticException e) {
      return 7;
    }
  }

  public static void main(String[] args) {
    long[] edges = {0, -1, 1L << 31, 1L << 32, -(1L << 31), Long.MIN_VALUE, Long.MAX_VALUE};
    double[] a = new double[37], b = new double[37];
    float[] f = new float[37];
    long sum = 0;
    for (int round = 0; round < 20000; round++) {
      for (int i = 0; i < a.length; i++) f[i] = (float) (a[i] = b[i] = 1 + (round + i) * 1e-7);
      fuse(a, b, -1);
      fuse(f, -1);
      sum = sum * 31 + Arrays.hashCode(a) + Arrays.hashCode(f);
      sum += Double.hashCode(Math.pow(a[3], 2) + Math.pow(round * (double) round, 0.5));
      sum += round < 19000 ? product(round, -3L << 40) : product(edges[round % 7], edges[round / 7 % 7]);
    }
    System.out.println(sum);
    System.out.println(Math.pow(-0.0, 0.5) + " " + Math.pow(Double.NEGATIVE_INFINITY, 0.5));
  }
}
