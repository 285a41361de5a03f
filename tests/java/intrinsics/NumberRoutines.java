import java.math.BigInteger;
import java.util.Random;

/** BigInteger's products and powers, and Math against StrictMath. */
public class NumberRoutines {
  static final Random RANDOM = new Random(4);
  static final double[] EDGES = {
    0, -0.0, 1, -1, 0.5, -0.5, 1.5, 2, -2, 2.5, 3, -3, 1e22, 1e300, Double.MIN_VALUE,
    Double.MAX_VALUE, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN
  };

  /** Every third is all ones, which carries the most. */
  static BigInteger draw(int bits) {
    if (RANDOM.nextInt(3) == 0) return BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE);
    return new BigInteger(bits, RANDOM).setBit(bits - 1);
  }

  static void near(String name, double x, double actual, double strict) {
    if (Double.compare(actual, strict) == 0) return;
    if (strict != 0 && Double.isFinite(strict) && Math.abs(actual - strict) <= Math.ulp(strict)) return;
    System.out.println(name + " of " + x + " is " + actual + ", not " + strict);
  }

  static long functions(double x, double y) {
    near("sin", x, Math.sin(x), StrictMath.sin(x));
    near("cos", x, Math.cos(x), StrictMath.cos(x));
    near("tan", x, Math.tan(x), StrictMath.tan(x));
    near("log", x, Math.log(x), StrictMath.log(x));
    near("exp", x, Math.exp(x), StrictMath.exp(x));
    near("pow", x, Math.pow(x, y), StrictMath.pow(x, y));
    long sum = 0;
    for (double exact : new double[] {Math.floor(x), Math.ceil(x), Math.rint(x)}) {
      sum = Long.rotateLeft(sum, 7) + Double.doubleToLongBits(exact);
    }
    return sum;
  }

  public static void main(String[] args) {
    long products = 0, powers = 0, rounded = 0, fused = 0;
    for (int bits = 33; bits < 3000; bits += 31) {
      BigInteger a = draw(bits), b = draw(33 + RANDOM.nextInt(bits));
      products = products * 31 + a.multiply(b).hashCode() + b.multiply(a).hashCode() + a.pow(2).hashCode();
      if (bits < 1200) powers = powers * 31 + b.modPow(draw(20), a.setBit(0)).hashCode();
    }
    products += draw(40_000).multiply(draw(100)).hashCode() + new BigInteger("123456789".repeat(30)).hashCode();
    for (double x : EDGES) {
      for (double y : EDGES) rounded = rounded * 31 + functions(x, y);
    }
    for (int i = 0; i < 200; i++) {
      double x = RANDOM.nextGaussian() * 50, y = RANDOM.nextGaussian() * 5;
      rounded = rounded * 31 + functions(x, y);
      fused = fused * 31 + Math.multiplyHigh(RANDOM.nextLong(), i % 2 == 0 ? RANDOM.nextLong() : -1);
      if (i >= 20) continue;
      float a = (float) x, b = (float) y;
      fused += Double.doubleToLongBits(Math.fma(x, y, -x * y)) + Float.floatToIntBits(Math.fma(a, b, -a * b));
    }
    System.out.println(products + " " + powers + " " + rounded + " " + fused);
    System.out.println(Math.pow(3, 33) + " " + Math.pow(10, 15) + " " + Math.exp(0) + " " + Math.log(1));
  }
}
