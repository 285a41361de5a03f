// flags: -Xbatch -XX:OptimizerThreshold=300
// A check that was moved out of a loop still fails on the right turn, after the earlier ones ran.
import java.util.Arrays;

public class LoopChecks {
    static void up(int[] a, int from, int to, int shift) {
        for (int i = from; i < to; i++) a[i + shift]++;
    }

    static void down(int[] a, int from, int to, int shift) {
        for (int i = from; i >= to; i -= 3) a[shift - i]++;
    }

    static void scaled(int[] a, int from, int to, int shift) {
        for (int i = from; i <= to; i++) a[2 * i + shift]++;
    }

    interface Loop {
        void run(int[] a, int from, int to, int shift);
    }

    static void check(Loop loop, int[] warm, int[]... edges) {
        for (int[] edge : edges) {
            for (int i = 0; i < 600; i++) loop.run(new int[12], warm[0], warm[1], warm[2]);
            int[] a = new int[12];
            try {
                loop.run(a, edge[0], edge[1], edge[2]);
            } catch (ArrayIndexOutOfBoundsException e) {
                System.out.print("out of bounds ");
            }
            System.out.println(Arrays.toString(a));
        }
    }

    static long divide(int small, long large) {
        return small / 7 + small % 10 + small / -3 + small / 16 + small % 8 + small / Integer.MAX_VALUE
                + large / 7 + large % 1_000_000_007 + large / 1024 + large / Long.MAX_VALUE;
    }

    static synchronized long nested(int size) {
        long sum = 0;
        for (int i = 0; i < size; i++) {
            synchronized (LoopChecks.class) {
                for (int j = 0; j < size; j++) {
                    for (int k = j; k < size; k++) sum = sum * 3 + (i ^ j ^ k);
                }
            }
        }
        return sum;
    }

    public static void main(String[] args) {
        int max = Integer.MAX_VALUE;
        check(LoopChecks::up, new int[] {0, 12, 0}, new int[] {max - 3, max, 4 - max},
                new int[] {5, 13, 0}, new int[] {0, 4, -1}, new int[] {9, 2, 50});
        check(LoopChecks::down, new int[] {11, 0, 11}, new int[] {5, -20, 7},
                new int[] {-max + 4, -max - 1, -max + 4});
        check(LoopChecks::scaled, new int[] {0, 5, 1}, new int[] {max - 2, max, 7}, new int[] {0, 6, 0});

        long sum = 0;
        for (long i = -2_000; i < 2_000; i++) {
            sum = sum * 31 + divide((int) (i * 0x9e3779b1L), i * 0x9e3779b97f4a7c15L);
            sum += divide(max + (int) i, Long.MAX_VALUE + i);
        }
        System.out.println(sum + " " + nested(60) + " " + Thread.holdsLock(LoopChecks.class));
    }
}
