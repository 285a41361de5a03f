/** One allocation that never leaves its method, and one that does. */
public class Escape {
    record Point(int x, int y) {}

    static Point farthest;

    static int distance(int x, int y) {
        Point local = new Point(x, y);
        return local.x() * local.x() + local.y() * local.y();
    }

    static void remember(int x, int y) {
        farthest = new Point(x, y);
    }

    public static void main(String[] args) {
        Example.begin();
        while (true) {
            int sum = 0;
            for (int i = 0; i < 20_000; i++) sum += distance(i, sum);
            for (int i = 0; i < 500; i++) remember(i, sum);
            Example.pause(20);
        }
    }
}
