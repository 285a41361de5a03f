// flags: -Xbatch
import java.util.*;

/** Loops that become vector code, at many lengths and with every near overlap of their arrays. */
public class VectorLoops {
  static void shifted(int[] to, int at, int[] from, int start, int count, int k) {
    for (int i = 0; i < count; i++) to[at + i] = Math.max(from[start + i] * k, to[at + i] >> 3) ^ 5;
  }

  static void storeThenLoad(long[] a, long[] b, int gap, int last) {
    for (int i = 0; i <= last; i++) {
      a[i + 5] = b[i] << 7;
      b[i] += a[i + gap] >>> 9;
    }
  }

  static void bytes(byte[] a, byte[] b, int count, int k) {
    for (int i = 1; i < count; i++) a[i] = (byte) ((a[i] + k ^ b[i - 1]) - 3);
  }

  static void chars(char[] a, int count) {
    for (int i = 0; i < count; i++) a[i] = (char) (a[i] * 77 + a[i + 1]);
    for (int i = 0; i < count; i++) a[i] = (char) (a[i] * 3 >> 1);
  }

  static void reals(double[] d, float[] f, int count, double k) {
    for (int i = 0; i < count; i++) d[i] = Math.sqrt(d[i + 1] * k + d[i]) / 1.5;
    for (int i = 0; i < count; i++) f[i] = 0.3f * (f[i] - f[i + 2]) + 1;
  }

  static long totals(int[] a, long[] b, double[] d, int count) {
    int dot = 11, least = 99;
    long bits = 6;
    double ordered = 0;
    for (int i = 0; i < count; i++) dot += a[i] * a[i + 1];
    for (int i = 0; i < count; i++) least = Math.min(least, a[i]);
    for (int i = 0; i < count; i++) bits ^= b[i];
    for (int i = 0; i < count; i++) ordered += d[i];
    return dot * 31L + least + bits + Double.doubleToLongBits(ordered);
  }

  static void descending(int[] to, int at, int[] from, int start, int count) {
    for (int i = count; i >= 0; i--) to[at + i] = Math.max(to[at + i] - 9, from[start + i] + 3);
    for (int i = count; i > 2; i--) from[i] ^= to[i - 2] >>> 3;
  }

  static long mixedWidths(byte[] b, char[] c, int[] a, long[] l, int count) {
    int small = 3;
    long large = 4;
    for (int i = 0; i < count; i++) small += (b[i] & 255) + (c[i] >> 2) - b[i + 1];
    for (int i = 0; i < count; i++) large += a[i];
    for (int i = 0; i < count; i++) c[i] += b[i];
    for (int i = 0; i < count; i++) b[i] = (byte) (a[i] >> 5);
    for (int i = 0; i < count; i++) l[i] = Long.rotateLeft(Math.abs(l[i] >> 2) * a[i], 9) + c[i];
    for (int i = count; i > 0; i--) large = Math.max(large, l[i]);
    return small + large;
  }

  static void signs(float[] f, double[] d, int count) {
    for (int i = 0; i < count; i++) f[i] = -f[i];
    for (int i = 0; i < count; i++) d[i] = Math.abs(-d[i] + 2);
  }

  public static void main(String[] args) {
    Random random = new Random(5);
    int[] ints = random.ints(120).toArray(), others = random.ints(120).toArray();
    long[] longs = random.longs(120).toArray(), more = random.longs(120).toArray();
    double[] doubles = random.doubles(120).toArray();
    float[] floats = new float[120];
    char[] chars = new char[120];
    byte[] small = new byte[120], spare = new byte[120];
    long sum = 0;
    for (int round = 0; round < 6000; round++) {
      int count = 1 + random.nextInt(100), at = random.nextInt(120), fresh = random.nextInt();
      longs[at] = more[at] = random.nextLong();
      floats[at] = ints[at] = others[at] = fresh;
      chars[at] = (char) fresh;
      spare[at] = (byte) fresh;
      boolean same = random.nextBoolean();
      shifted(ints, random.nextInt(12), same ? ints : others, random.nextInt(12), count, fresh);
      storeThenLoad(longs, same ? longs : more, random.nextInt(12), count);
      bytes(small, same ? small : spare, count, fresh);
      chars(chars, count);
      descending(ints, random.nextInt(19), same ? ints : others, random.nextInt(19), count);
      sum += mixedWidths(small, chars, ints, longs, count) + Arrays.hashCode(ints);
      signs(floats, doubles, count);
      reals(doubles, floats, count, at);
      sum = sum * 31 + totals(ints, more, doubles, count) + longs[at] + Float.floatToIntBits(floats[at / 2]);
      sum += Arrays.hashCode(small) + Arrays.hashCode(chars);
    }
    System.out.println(sum);
  }
}
