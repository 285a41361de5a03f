import java.util.function.IntSupplier;

/** Instructions that first run after their method was compiled, and the errors that they raise. */
public class ColdSites {
    interface Shape {
        default long corners() { return 4; }
    }

    static class Fields {
        static volatile long total = trace("Fields");
        boolean flag;
        byte small;
        char letter;
        volatile double real;
        Object link;
    }

    static class Square implements Shape {
        static { trace("Square"); }
    }

    static class Helper {
        static { trace("Helper"); }
        static double half(long value, Object ignored) { return value / 2.0; }
    }

    static class Broken {
        static int value = 1 / trace("Broken");
    }

    static class Element {}

    static class Absent {}

    static int trace(String name) {
        System.out.println("initialising " + name);
        System.gc();
        return 0;
    }

    static String kept(Object first, long second, Object third) { return first + " " + second + " " + third; }

    static Object fresh() { return new StringBuilder("kept"); }

    static Object site(int which, Object given, int number) {
        switch (which) {
            case Integer.MIN_VALUE: return kept(fresh(), Fields.total += 1L << 40, fresh()).substring(0, 4);
            case -1000: {
                Fields fields = new Fields();
                fields.flag = true;
                fields.small = (byte) 200;
                fields.letter = (char) -1;
                fields.real = -0.0;
                fields.link = fresh();
                return "" + fields.flag + fields.small + (int) fields.letter + fields.real + fields.link;
            }
            case 1: return kept(fresh(), ((Shape) new Square()).corners(), new Square().corners());
            case 2: return kept(fresh(), 3, Helper.half(5, fresh()));
            case 3: return Broken.value;
            case 4: return new Element[2][number][].length + " " + new Element[number].length;
            case 5: return (given instanceof Absent) + " " + (Absent) given;
            case 6: return ((IntSupplier) () -> number).getAsInt() + Element.class.getName();
            case 7: return ((Fields) given).link;
            case 8: return ((Shape) given).corners();
            case 9: return (new byte[] {-1})[number] + (new long[] {1L << 33})[number];
            case 10: return (((Object[]) new String[1])[number] = given);
            case 11: synchronized (given) { return "locked"; }
            case Integer.MAX_VALUE: throw (RuntimeException) given;
            default: return null;
        }
    }

    static String attempt(int which, Object given, int number) {
        try {
            return String.valueOf(site(which, given, number));
        } catch (RuntimeException e) {
            return e.toString().replaceAll(" \\(.*", "");
        } catch (LinkageError e) {
            return e.getClass().getName();
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 200; i++) site(100 + i, null, 0);
        for (int which : new int[] {Integer.MIN_VALUE, -1000, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12,
                Integer.MAX_VALUE}) {
            System.out.println(which + ": " + attempt(which, null, 0));
            System.out.println(which + ": " + attempt(which, 7, 0));
            System.out.println(which + ": " + attempt(which, "text", -1));
        }
    }
}
