// flags: -Xbatch -XX:OptimizerThreshold=300
// Frames that are rebuilt from inlined code keep their values, their locks and their traces.
public class InlinedFrames {
    static class Shape {
        long area(long side) { return side * side; }
    }

    static class Late extends Shape {
        @Override
        long area(long side) { return -side; }
    }

    static Shape shape = new Shape();
    static final Object LOCK = new Object();

    static void maybeReplace(int turn) throws Exception {
        if (turn == 5_000) {
            shape = (Shape) Class.forName("InlinedFrames$Late").getDeclaredConstructor().newInstance();
        }
    }

    static synchronized double inner(int[] values, int index, double scale) {
        synchronized (LOCK) {
            if (index == 7) {
                System.out.println(Thread.holdsLock(LOCK) + " " + Thread.holdsLock(InlinedFrames.class));
            }
            return values[index] * scale;
        }
    }

    static double outer(int[] values, int index, long bias) {
        synchronized (LOCK) {
            return bias + inner(values, index, 0.5) + index;
        }
    }

    static int parse(int value) {
        if (value % 100 == 99) throw new IllegalStateException("at " + value);
        return value;
    }

    static int guarded(int value) {
        int result = -1;
        try {
            synchronized (LOCK) {
                result = parse(value);
            }
        } catch (IllegalStateException e) {
            result = e.getStackTrace().length;
        } finally {
            result++;
        }
        return result;
    }

    public static void main(String[] args) throws Exception {
        int[] values = {1, 2, 3, 4, 5, 6, 7, 8};
        double sum = 0;
        for (int i = 0; i < 3_000; i++) sum += outer(values, i & 3, 1L << 33);
        System.out.println(sum + " " + outer(values, 7, 1L << 40));
        for (int[] array : new int[][] {values, null}) {
            for (int i = 0; i < 3_000; i++) outer(values, i & 3, 0);
            try {
                outer(array, 8, 0);
            } catch (RuntimeException e) {
                System.out.println(e.getClass().getName() + " in " + e.getStackTrace()[0].getMethodName());
            }
            System.out.println(Thread.holdsLock(LOCK) + " " + Thread.holdsLock(InlinedFrames.class));
        }

        long total = 0;
        for (int i = 0; i < 5_000; i++) total += guarded(i);
        System.out.println(total + " " + Thread.holdsLock(LOCK));

        total = 0;
        for (int turn = 0; turn < 6_000; turn++) {
            maybeReplace(turn);
            total += shape.area(turn);
        }
        System.out.println(total);
    }
}
