import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.IntUnaryOperator;

/** Hot methods whose code rests on things that the run's properties decide. */
public class Warm {
    record Scale(int factor, String name) {}

    static class Shape {
        int sides() {
            return 3;
        }
    }

    static class Square extends Shape {
        @Override
        int sides() {
            return 4;
        }
    }

    static class Late {
        static int value = 5;

        static {
            System.out.println("Late is initialised");
        }
    }

    static final int STEP = Integer.getInteger("step", 1);
    static final boolean DOUBLES = Boolean.getBoolean("doubles");
    static final Scale SCALE = new Scale(Integer.getInteger("factor", 2), "scale");
    static final int[] TABLE = new int[Integer.getInteger("length", 8)];
    static final Object FIRST = new Object();
    static final Object SECOND = Boolean.getBoolean("same") ? FIRST : new Object();
    static final IntUnaryOperator OPERATOR = Boolean.getBoolean("negate") ? i -> -i : i -> i + 1;
    static final MethodHandle PICK = find(System.getProperty("pick", "max"));
    static Shape shape;
    static boolean usesLate;

    static MethodHandle find(String name) {
        try {
            MethodType type = MethodType.methodType(int.class, int.class, int.class);
            return MethodHandles.lookup().findStatic(Math.class, name, type);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static int work(int i) throws Throwable {
        int sum = (DOUBLES ? 2 * i : i) + SCALE.name().length() + TABLE.length + (FIRST == SECOND ? 1 : 0);
        sum += OPERATOR.applyAsInt(i) + (int) PICK.invokeExact(i, 1000) + shape.sides();
        sum += (i + ":" + (long) i + (float) 1 + usesLate + (double) 1 + 2L * i).length();
        return usesLate ? sum + Late.value : sum;
    }

    /** These numbers are not in the class file, so this is compiled in each run. */
    static long scale() {
        long total = 0;
        for (int i = 0; i < 300_000; i++) total += i / STEP + i % SCALE.factor();
        return total;
    }

    public static void main(String[] arguments) throws Throwable {
        String kind = System.getProperty("shape", "Shape");
        shape = (Shape) Class.forName("Warm$".concat(kind)).getDeclaredConstructor().newInstance();
        int lateFrom = Integer.getInteger("late", 0);
        long total = scale();
        for (int i = 0; i < 300_000; i++) {
            if (i == lateFrom) {
                System.out.println("Late is needed");
                usesLate = true;
            }
            total += work(i);
        }
        System.out.println(total);
    }
}
