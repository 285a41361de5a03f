import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * Two threads each write a variable and then read the other's. With sequential consistency, they
 * cannot both miss the other's write. Each counts up, so neither has to wait for the other.
 */
public class VolatileOrder {
    static final int ROUNDS = 30_000;
    static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(int[].class);

    static class Cell {
        volatile long value;
    }

    interface Step {
        int writeAndRead(int side, int round);
    }

    static volatile int left, right;

    static void check(String name, Step step) throws InterruptedException {
        int[][] seen = new int[2][ROUNDS + 2];
        Crew.together(2, side -> {
            for (int round = 1; round <= ROUNDS; round++) seen[side][round] = step.writeAndRead(side, round);
        });
        int violations = 0;
        for (int round = 1; round <= ROUNDS; round++) {
            int missed = seen[0][round] + 1;
            if (missed <= ROUNDS && seen[1][missed] < round) violations++;
        }
        System.out.println(name + ": " + violations);
    }

    public static void main(String[] args) throws Exception {
        check("static", (side, round) -> {
            if (side == 0) {
                left = round;
                return right;
            }
            right = round;
            return left;
        });
        Cell[] cells = {new Cell(), new Cell()};
        check("field", (side, round) -> {
            Cell other = cells[1 - side];
            cells[side].value = round;
            return (int) other.value;
        });
        int[] elements = new int[64];
        check("handle", (side, round) -> {
            ELEMENT.setVolatile(elements, 32 * side, round);
            return (int) ELEMENT.getVolatile(elements, 32 - 32 * side);
        });
        int[] fenced = new int[64];
        check("fence", (side, round) -> {
            fenced[32 * side] = round;
            VarHandle.fullFence();
            return fenced[32 - 32 * side];
        });
    }
}
