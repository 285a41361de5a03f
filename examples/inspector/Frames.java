/** The life of one frame. */
public class Frames {
    static class Point {
        int x;
        long y;
    }

    static long lesson(int n) {
        long big = 5_000_000_000L;
        {
            int first = n + 1;
            big += first;
        }
        float second = 1.5f;
        Point point = new Point();
        point.y = add(n, big);
        try {
            point.x = divide(n, 0);
        } catch (ArithmeticException e) {
            point.x = -1;
        }
        return point.x + point.y;
    }

    static long add(int a, long b) {
        return a + b;
    }

    static int divide(int a, int b) {
        return a / b;
    }

    public static void main(String[] args) {
        Example.begin();
        for (int n = 41; ; n++) {
            long result = lesson(n);
            System.out.println(result);
            Example.pause(1000);
        }
    }
}
