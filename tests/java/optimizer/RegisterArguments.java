// flags: -Xbatch -XX:BaselineThreshold=2 -XX:OptimizerThreshold=50 -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,RegisterArguments*::take* -XX:CompileCommand=exclude,RegisterArguments$Slow::take*
import java.util.function.IntToLongFunction;

/** Arguments of every shape arrive, whichever tiers the caller and the callee are in. */
public class RegisterArguments {
    interface Taker {
        // The long lies across the end of the registers.
        long take(int a, double b, Object c, float d, byte e, char f, long g, double h, String i);
    }

    static long mix(long... values) {
        long sum = 0;
        for (long value : values) sum = sum * 1_000_003 + value;
        return sum;
    }

    static class Plain implements Taker {
        public long take(int a, double b, Object c, float d, byte e, char f, long g, double h, String i) {
            return mix(a, (long) b, ((int[]) c)[0], (long) d, e, f, g, (long) h, i.length());
        }
    }

    static class Slow extends Plain {
        public long take(int a, double b, Object c, float d, byte e, char f, long g, double h, String i) {
            return super.take(e, h, c, -d, (byte) a, f, g + 1, b, i + a);
        }
    }

    static class Locked extends Plain {
        public synchronized long take(int a, double b, Object c, float d, byte e, char f, long g, double h, String i) {
            return a == 900 ? -1 : super.take(a, b + h, c, d, e, f, -g, h, i);
        }
    }

    static class Late1 extends Plain {}
    static class Late2 extends Slow {}
    static class Late3 extends Locked {}

    static long byInterface(Taker taker, int n) {
        return taker.take(n, n * 2.5, new int[] {n + 1}, n + 2, (byte) -n, (char) -n, n * 5_000_000_000L, -n, "x");
    }

    static long byClass(Plain taker, int n) {
        return taker.take(-n, 1e9, new int[] {7}, 0, (byte) 1, 'c', Long.MIN_VALUE, n, "" + n);
    }

    static double takeReals(float a, float b, float c, float d, float e, float f, float g, float h, float i, float j) {
        return a + 2 * b + 3 * c + 5 * d + 7 * e + 11 * f + 13 * g + 17 * h + 19 * i + 23 * j;
    }

    // Each call turns the registers in a cycle.
    static long takeRotated(int depth, int a, int b, long c, long d, double e, double f) {
        return depth == 0 ? mix(a, b, c, d, (long) e, (long) f) : takeRotated(depth - 1, b, a, d, c, f, e + 1);
    }

    static int depth;

    static long takeAll(Object first, double real, Object last) {
        depth++;
        try {
            return takeAll(last, real + 1, first);
        } catch (StackOverflowError e) {
            return first != last && real < depth ? 1 : 0;
        }
    }

    static void report(String name, int count, IntToLongFunction body) {
        long sum = 0;
        for (int n = 0; n < count; n++) sum = sum * 31 + body.applyAsLong(n);
        System.out.println(name + " " + sum);
    }

    public static void main(String[] args) {
        // The last three are first met by optimized code, which must search for their method.
        Plain[] takers = {new Plain(), new Slow(), new Locked(), new Plain() {}, new Plain() {}, new Plain() {},
                          new Late1(), new Late2(), new Late3()};
        report("interface", 1200, n -> byInterface(takers[n % (n < 600 ? 6 : 9)], n));
        report("virtual", 600, n -> byClass(takers[n % 9], n));
        report("reals", 300, n -> (long) takeReals(n, 1, n + 2, 3, n - 4, 5, -n, 7, n * 2, n * 3));
        report("rotated", 300, n -> takeRotated(n % 7, n, -n, 1L << n, 4, n, 0.5));
        report("native", 300, n -> (n % 2 == 0 ? (Object) "s" : takers[n % 9]).hashCode() * 0L + n);
        report("overflow", 2, n -> takeAll(new Object(), 0, takers));
    }
}
