// flags: -Xbatch -XX:BaselineThreshold=2 -XX:OptimizerThreshold=200
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;

/** Loops with conditions, conversions, several totals and ways out, which become vector code. */
public class WiderLoops {
  static final int LENGTH = 150;
  static final double[] EDGES = {0, -0.0, Double.NaN, 1 / 0.0, -1 / 0.0, 3e9, -3e9, 1e19, 0x1p31, -2.5};
  static final Random random = new Random(3);
  static final byte[] bytes = new byte[LENGTH];
  static final char[] chars = new char[LENGTH];
  static final int[] ints = new int[LENGTH], more = new int[LENGTH];
  static final long[] longs = new long[LENGTH];
  static final float[] floats = new float[LENGTH];
  static final double[] doubles = new double[LENGTH];

  static long totals(byte[] a, int[] b, int n) {
    int lines = 0, most = 7, product = 3;
    long signed = 1;
    for (int i = 0; i < n; i++) {
      if (a[i] > 9) lines++;
      if (b[i] > most) most = b[i];
      product *= b[i] | 1;
      signed = b[i] < 0 ? signed - b[i] : signed + (a[i] & 255);
    }
    return ((lines * 31L + most) * 31 + product) * 31 + signed;
  }

  /** The second total takes each value of the first, so the order of the turns shows. */
  static long running(int[] a, int n) {
    int sum = 0, sums = 0, firstHighest = 0, highest = 0;
    for (int i = 0; i < n; i++) sums += sum += a[i];
    for (int i = 0; i < n; i++) {
      if (a[i] > highest) {
        highest = a[i];
        firstHighest = i;
      }
    }
    return sums * 31L + firstHighest;
  }

  static long extremes(float[] a, double[] b, int n) {
    float least = 0;
    double most = -0.0;
    for (int i = 0; i < n; i++) least = Math.min(least, Math.abs(a[i]) * (i & 1) * -0f);
    for (int i = n - 1; i >= 0; i--) most = Math.max(most, b[i]);
    return Float.floatToIntBits(least) + Double.doubleToLongBits(most);
  }

  static long conversions(int n) {
    for (int i = 0; i < n; i++) bytes[i] = (byte) floats[i];
    for (int i = 0; i < n; i++) ints[i] = (int) Math.floor(doubles[i]);
    for (int i = 0; i < n; i++) longs[i] = (long) floats[i] + (long) doubles[i];
    for (int i = 0; i < n; i++) floats[i] = (float) (doubles[i] * chars[i]) + more[i];
    return 0;
  }

  static long narrow(char[] text, byte[] a, int n, int count) {
    for (int i = 0; i < n; i++) text[i] = text[i] >= 'a' && text[i] <= 0x9000 ? (char) (text[i] - 32) : text[i];
    for (int i = 0; i < n; i++) a[i] = (byte) (Math.min(a[i] & 255, 200) * (a[i] >> 3) + (a[i] >>> 28) + i);
    for (int i = 0; i < n; i++) text[i] += a[i] << count ^ Integer.numberOfLeadingZeros(text[i]) >>> a[i];
    return 0;
  }

  /** Only some turns use the target, so it may be null or short. */
  static long sometimes(int[] target, int[] a, int n, int bound) {
    for (int i = 0; i < n; i++) {
      if (a[i] > bound) target[i] = i;
    }
    return 0;
  }

  static long guarded(int[] brief, int[] a, int n) {
    for (int i = 0; i < n; i++) a[i] += i < brief.length ? brief[i] : 1;
    return 0;
  }

  static long search(int[] a, long[] b, int n, int wanted) {
    int first = 0, last = n - 1, sum = 0;
    while (first < n && a[first] != wanted) first++;
    for (; last >= 0; last--) {
      if (a[last] == wanted) break;
      sum += a[last];
      b[last] = sum == 0 ? 0 : 1;
    }
    for (int i = n - 1; i >= 0; i--) {
      if (a[i] == wanted) return (first * 31L + last) * 31 + i + sum;
      sum ^= a[i];
      b[i] += Long.bitCount(b[i]);
    }
    return sum;
  }

  static long counted(int n) {
    long sum = 0;
    for (int i = -n; i < n; i++) sum += i * i % 7;
    return sum;
  }

  static long buffer(ByteBuffer buffer, int n) {
    long sum = 0;
    for (int i = 0; i < n / 4; i++) buffer.putInt(4 * i, i);
    for (int i = 0; i < n / 4; i++) sum += buffer.getInt();
    return sum * 31 + buffer.position();
  }

  static long bits(long[] a, int n) {
    long sum = 0;
    for (int i = 0; i < n; i++) sum += Long.bitCount(a[i]);
    for (int i = 0; i < n; i++) sum += Long.bitCount(a[i] >> 63);
    for (int i = 0; i < n; i++) a[i] = Long.numberOfTrailingZeros(a[i] << 40);
    return sum;
  }

  interface Loop {
    long run(int n);
  }

  static void check(String name, Loop loop) {
    long hash = 0;
    for (int round = 0; round < 60; round++) {
      for (int i = 0; i < LENGTH; i++) {
        long bits = longs[i] = random.nextLong();
        bytes[i] = (byte) bits;
        chars[i] = (char) (bits >> 8);
        ints[i] = more[LENGTH - 1 - i] = (int) (bits >> 32);
        doubles[i] = (bits & 0x7e0) == 0 ? EDGES[i % EDGES.length] : bits * 0x1p-54;
        floats[i] = (float) doubles[i];
      }
      try {
        hash = 31 * hash + loop.run(round % 5 == 4 ? round / 5 : LENGTH - round + (round == 57 ? 58 : 0));
      } catch (IndexOutOfBoundsException | NullPointerException expected) {
        hash += expected instanceof NullPointerException ? 1 : 2;
      }
      hash += Arrays.deepHashCode(new Object[] {bytes, chars, ints, more, longs, floats});
    }
    System.out.println(name + " " + hash);
  }

  public static void main(String[] args) {
    check("totals", n -> totals(bytes, ints, n));
    check("running", n -> running(ints, n));
    check("extremes", n -> extremes(floats, doubles, n));
    check("conversions", WiderLoops::conversions);
    check("narrow", n -> narrow(chars, bytes, n, ints[0]));
    check("sometimes", n -> sometimes(more, ints, n, 2_000_000_000)
        + sometimes(n % 2 == 0 ? null : new int[40], ints, n, n < 100 ? 0 : Integer.MAX_VALUE));
    check("guarded", n -> guarded(n % 3 == 0 ? Arrays.copyOf(more, 50) : more, ints, n));
    check("search", n -> search(ints, longs, n, ints[(ints[0] >>> 1) % LENGTH]));
    check("counted", WiderLoops::counted);
    check("buffer", n -> buffer(ByteBuffer.wrap(bytes), n));
    check("bits", n -> bits(longs, n));
  }
}
