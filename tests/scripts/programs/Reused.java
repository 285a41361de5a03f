import java.io.File;
import java.util.function.IntUnaryOperator;

/** Hot code with a lambda, an array class and an inlined callee. Each byte of input runs it again. */
public class Reused {
    record Cell(int value) {}

    static class Dormant {}

    static final IntUnaryOperator OPERATOR = i -> i % 100 == 0 ? rarely(i) : i;
    static Cell[] kept;

    static int rarely(int i) {
        return i + 1500;
    }

    static int work(int i) {
        Cell cell = new Cell(i);
        kept = new Cell[1];
        return OPERATOR.applyAsInt(cell.value());
    }

    public static void main(String[] arguments) throws Exception {
        do {
            long total = 0;
            for (int i = 0; i < 300_000; i++) total += work(i);
            System.out.println(total);
            new File("ready").createNewFile();
        } while (System.in.read() >= 0);
        System.out.println(new Dormant().getClass());
    }
}
