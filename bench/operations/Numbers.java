import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;

/** Arithmetic that is more than an instruction, and large numbers. */
class Numbers extends Group {
    final double[] reals = new double[256];
    final long[] longs = new Random(1).longs(256).toArray();
    final int[] ints = new Random(2).ints(256).toArray();

    @Override
    void measure() throws Throwable {
        floating();
        integers();
        large();
    }

    private void floating() throws Throwable {
        Arrays.setAll(reals, i -> 0.3 + i * 1.01);
        time("sin", n -> { double s = 0; for (int i = 0; i < n; i++) s += Math.sin(reals[i & 255]); return (long) s; });
        time("cos", n -> { double s = 0; for (int i = 0; i < n; i++) s += Math.cos(reals[i & 255]); return (long) s; });
        time("tan", n -> { double s = 0; for (int i = 0; i < n; i++) s += Math.tan(reals[i & 255]); return (long) s; });
        time("asin", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += Math.asin(reals[i & 255] / 300);
            return (long) s;
        });
        time("acos", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += Math.acos(reals[i & 255] / 300);
            return (long) s;
        });
        time("atan", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += Math.atan(reals[i & 255]);
            return (long) s;
        });
        time("atan2", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += Math.atan2(reals[i & 255], 2.5);
            return (long) s;
        });
        time("sinh", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += Math.sinh(reals[i & 255] / 99);
            return (long) s;
        });
        time("cosh", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += Math.cosh(reals[i & 255] / 99);
            return (long) s;
        });
        time("tanh", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += Math.tanh(reals[i & 255] / 99);
            return (long) s;
        });
        time("exp", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += Math.exp(reals[i & 255] / 99);
            return (long) s;
        });
        time("expm1", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += Math.expm1(reals[i & 255] / 99);
            return (long) s;
        });
        time("log", n -> { double s = 0; for (int i = 0; i < n; i++) s += Math.log(reals[i & 255]); return (long) s; });
        time("log10", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += Math.log10(reals[i & 255]);
            return (long) s;
        });
        time("log1p", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += Math.log1p(reals[i & 255]);
            return (long) s;
        });
        time("pow", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += Math.pow(reals[i & 255], 1.3);
            return (long) s;
        });
        time("cbrt", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += Math.cbrt(reals[i & 255]);
            return (long) s;
        });
        time("hypot", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += Math.hypot(reals[i & 255], 3);
            return (long) s;
        });
        time("sqrt", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += Math.sqrt(reals[i & 255]);
            return (long) s;
        });
        time("round", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += Math.round(reals[i & 255]);
            return (long) s;
        });
        time("floor", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += Math.floor(reals[i & 255]);
            return (long) s;
        });
        time("signum", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += Math.signum(reals[i & 255] - 99);
            return (long) s;
        });
        time("copy-sign", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += Math.copySign(1.5, reals[i & 255] - 99);
            return (long) s;
        });
        time("max", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += Math.max(reals[i & 255], 99);
            return (long) s;
        });
        time("ieeeremainder", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += Math.IEEEremainder(reals[i & 255], 7);
            return (long) s;
        });
        time("scalb", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += Math.scalb(reals[i & 255], i & 7);
            return (long) s;
        });
        time("ulp", n -> { double s = 0; for (int i = 0; i < n; i++) s += Math.ulp(reals[i & 255]); return (long) s; });
        time("strict-sin", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += StrictMath.sin(reals[i & 255]);
            return (long) s;
        });
        time("strict-log", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += StrictMath.log(reals[i & 255]);
            return (long) s;
        });
        time("strict-pow", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += StrictMath.pow(reals[i & 255], 1.3);
            return (long) s;
        });
        time("round-float", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Math.round((float) reals[i & 255]);
            return s;
        });
        time("remainder", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += reals[i & 255] % 7.5;
            return (long) s;
        });
        time("remainder-float", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += (float) reals[i & 255] % 7.5f;
            return (long) s;
        });
        time("to-int", n -> { long s = 0; for (int i = 0; i < n; i++) s += (int) reals[i & 255]; return s; });
        time("to-long", n -> { long s = 0; for (int i = 0; i < n; i++) s += (long) reals[i & 255]; return s; });
        time("from-long", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += (double) (longs[i & 255] >> 20);
            return (long) s;
        });
        time("to-bits", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Double.doubleToLongBits(reals[i & 255]);
            return s;
        });
        time("compare", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Double.compare(reals[i & 255], 100);
            return s;
        });
        time("is-finite", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) {
                s += Double.isFinite(reals[i & 255]) && !Double.isInfinite(reals[i & 127]) ? 1 : 0;
            }
            return s;
        });
    }

    private void integers() throws Throwable {
        time("divide", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += ints[i & 255] / ((i & 1023) + 1);
            return s;
        });
        time("divide-long", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += longs[i & 255] / ((i & 1023) + 1);
            return s;
        });
        time("divide-unsigned", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Integer.divideUnsigned(ints[i & 255], (i & 1023) + 1);
            return s;
        });
        time("divide-unsigned-long", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Long.divideUnsigned(longs[i & 255], (i & 1023) + 1);
            return s;
        });
        time("remainder-unsigned-long", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Long.remainderUnsigned(longs[i & 255], (i & 1023) + 1);
            return s;
        });
        time("compare-unsigned", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Long.compareUnsigned(longs[i & 255], longs[i >> 1 & 255]);
            return s;
        });
        time("floor-mod", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Math.floorMod(ints[i & 255], 1000) + Math.floorDiv(longs[i & 255], 7);
            return s;
        });
        time("multiply-high", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Math.multiplyHigh(longs[i & 255], 0x9e3779b97f4a7c15L);
            return s;
        });
        time("add-exact", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) {
                s += Math.addExact(ints[i & 255] >> 2, i & 255) + Math.subtractExact(longs[i & 255] >> 2, i);
            }
            return s;
        });
        time("multiply-exact", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Math.multiplyExact(ints[i & 255] >> 12, i & 255);
            return s;
        });
        time("min-long", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Math.min(longs[i & 255], longs[i >> 1 & 255]);
            return s;
        });
        time("reverse", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Integer.reverse(ints[i & 255]) + Long.reverse(longs[i & 255]);
            return s;
        });
        time("reverse-short", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) {
                s += Short.reverseBytes((short) ints[i & 255]) + Character.reverseBytes((char) i);
            }
            return s;
        });
        time("highest-bit", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Long.highestOneBit(longs[i & 255]) + Integer.rotateLeft(i, i);
            return s;
        });
        time("box", n -> { for (int i = 0; i < n; i++) escaped = Long.valueOf(longs[i & 255]); return n; });
        Random random = new Random(3), gaussian = new Random(7);
        SplittableRandom splittable = new SplittableRandom(4);
        time("random", n -> { long s = 0; for (int i = 0; i < n; i++) s += random.nextInt(1000); return s; });
        time("random-gaussian", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += gaussian.nextGaussian();
            return (long) s;
        });
        time("random-splittable", n -> {
            double s = 0;
            for (int i = 0; i < n; i++) s += splittable.nextDouble();
            return (long) s;
        });
        time("random-of-thread", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += ThreadLocalRandom.current().nextInt(1000) >> 10;
            return s;
        });
    }

    private void large() throws Throwable {
        BigInteger a = new BigInteger(2048, new Random(5)), b = new BigInteger(1000, new Random(6)).setBit(0);
        BigDecimal price = new BigDecimal("1234.5678");
        time("big-add", n -> { for (int i = 0; i < n; i++) escaped = a.add(b); return n; });
        time("big-multiply", n -> { for (int i = 0; i < n; i++) escaped = a.multiply(b); return n; });
        time("big-divide", n -> { for (int i = 0; i < n; i++) escaped = a.divide(b); return n; });
        time("big-shift-left", n -> { for (int i = 0; i < n; i++) escaped = a.shiftLeft(i & 15 | 1); return n; });
        time("big-shift-right", n -> { for (int i = 0; i < n; i++) escaped = a.shiftRight(i & 15 | 1); return n; });
        time("big-to-text", n -> { for (int i = 0; i < n; i++) escaped = b.toString(); return n; });
        time("big-gcd", n -> { for (int i = 0; i < n; i++) escaped = a.gcd(b); return n; });
        time("big-small", n -> {
            for (int i = 0; i < n; i++) escaped = BigInteger.valueOf(i).multiply(BigInteger.TEN).add(BigInteger.ONE);
            return n;
        });
        time("decimal-round", n -> {
            for (int i = 0; i < n; i++) {
                escaped = price.multiply(BigDecimal.valueOf(i)).setScale(2, RoundingMode.HALF_EVEN);
            }
            return n;
        });
    }
}
