// modes: default
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.SplittableRandom;

/** Math.log10 errs by less than a unit in the last place, never descends, and is exact at powers of ten. */
public class DecimalLogarithm {
    private static final MathContext DIGITS = MathContext.DECIMAL128;
    private static final BigDecimal LN_2 = ln(BigDecimal.valueOf(2));
    private static final BigDecimal LN_10 = ln(new BigDecimal("1.25")).add(LN_2.multiply(BigDecimal.valueOf(3)));

    /** Of a number from a half to two. */
    static BigDecimal ln(BigDecimal x) {
        BigDecimal ratio = x.subtract(BigDecimal.ONE).divide(x.add(BigDecimal.ONE), DIGITS);
        BigDecimal square = ratio.multiply(ratio, DIGITS), sum = BigDecimal.ZERO;
        for (int odd = 49; odd > 0; odd -= 2) {
            sum = sum.multiply(square, DIGITS).add(BigDecimal.valueOf(2).divide(BigDecimal.valueOf(odd), DIGITS));
        }
        return sum.multiply(ratio, DIGITS);
    }

    static double unitsOfError(double fraction, int exponent) {
        BigDecimal wanted = ln(new BigDecimal(fraction)).add(LN_2.multiply(BigDecimal.valueOf(exponent))).divide(LN_10, DIGITS);
        double actual = Math.log10(Math.scalb(fraction, exponent));
        return new BigDecimal(actual).subtract(wanted).abs().doubleValue() / Math.ulp(actual);
    }

    public static void main(String[] args) {
        SplittableRandom random = new SplittableRandom(1);
        double worst = 0;
        boolean ascends = true, isExact = true;
        for (int i = 0; i < 1000; i++) {
            double fraction = 1 + Math.scalb(random.nextDouble(-0.4, 0.4), i % 4 == 0 ? -random.nextInt(45) : 0);
            worst = Math.max(worst, unitsOfError(fraction, i % 3 == 0 ? random.nextInt(-1000, 1000) : i % 3 - 1));
        }
        for (double x = 0x1p-4; x < 16; x += Math.scalb(1.0, Math.getExponent(x) - 8)) {
            ascends &= Math.log10(Math.nextDown(x)) <= Math.log10(x) && Math.log10(x) <= Math.log10(Math.nextUp(x));
        }
        for (int n = -300; n <= 300; n++) isExact &= Math.log10(Double.parseDouble("1e" + n)) == n;
        System.out.println((worst < 0.6) + " " + ascends + " " + isExact);
        for (double x : new double[] {1, 0, -0.0, -1, Double.NaN, 1 / 0.0, Double.MIN_VALUE, Double.MAX_VALUE}) {
            System.out.println(Math.log10(x));
        }
    }
}
