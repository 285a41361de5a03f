import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Iterator;
import java.util.function.IntUnaryOperator;
import java.util.zip.CRC32;

/** What generated programs run with. Its main prints a checksum for each seed from FIRST to before END. */
public class Support {
    static final int ROUNDS = 60;
    private static final long[] EDGES = {0, 1, -1, 127, 128, -129, 65535, Integer.MAX_VALUE,
        Integer.MIN_VALUE, 1L << 32, Long.MAX_VALUE, Long.MIN_VALUE};
    private static final double[] FLOATING_EDGES = {0.0, -0.0, Double.NaN, 1 / 0.0, -1e300, 0x1p31, 0.5};

    public interface Subject {
        long run(Globals g, int round, int i, long l, double d);
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        boolean printsRounds = Boolean.getBoolean("rounds");
        for (long seed = Long.parseLong(args[0]); seed < Long.parseLong(args[1]); seed++) {
            Subject subject = (Subject) Class.forName("P" + seed).getConstructor().newInstance();
            System.out.println(seed + " " + checksum(subject, seed, printsRounds));
        }
    }

    static long checksum(Subject subject, long seed, boolean printsRounds) {
        Globals g = new Globals(seed);
        long sum = 0, random = seed;
        for (int round = 0; round < ROUNDS; round++) {
            random = next(random);
            int pick = (int) (random >>> 40);
            boolean isEdge = round % 3 == 2;
            int i = isEdge ? (int) EDGES[pick % EDGES.length] : (int) (random >> 32) >> pick;
            long l = isEdge ? EDGES[pick / 16 % EDGES.length] : random >> pick;
            double d = isEdge ? FLOATING_EDGES[pick % FLOATING_EDGES.length] : (short) pick / 8.0;
            try {
                sum += subject.run(g, round, i, l, d);
            } catch (RuntimeException thrown) {
                sum += describeThrown(thrown);
                if (round % 8 == 0) sum += describeTrace(thrown);
            }
            sum = next(sum) + g.digest();
            if (g.thrown != null && round % 4 == 1) sum += describeTrace(g.thrown);
            g.thrown = null;
            if (round % 10 == 9 || printsRounds) sum += g.digestOfArrays();
            if (printsRounds) System.out.println("round " + round + " " + sum);
        }
        return sum;
    }

    static long next(long x) { return x * 6364136223846793005L + 1442695040888963407L; }

    /** The bits of a NaN are not specified, so all count as one. */
    static long bits(double value) {
        long bits = Double.doubleToLongBits(value);
        return bits ^ bits >>> 32;
    }

    static int describe(Object object) {
        if (object instanceof Cell cell) return cell.aInt;
        if (object instanceof Integer box) return box;
        if (object instanceof Long box) return box.hashCode();
        if (object instanceof Pair pair) return pair.first();
        return object == null ? -1 : object instanceof Object[] array ? array.length : -2;
    }

    static int describeThrown(RuntimeException thrown) {
        return thrown instanceof Failure failure ? failure.cell.aInt : thrown.getClass().getName().hashCode();
    }

    /** What a memory segment says has its address in it. */
    static int describeMessage(RuntimeException thrown) {
        String message = String.valueOf(thrown.getMessage());
        return message.contains("MemorySegment") ? 1 : message.hashCode();
    }

    static int describeTrace(RuntimeException thrown) {
        int sum = describeMessage(thrown);
        for (StackTraceElement frame : thrown.getStackTrace()) {
            sum = sum * 31 + frame.getMethodName().hashCode() + frame.getLineNumber();
        }
        return sum;
    }

    static int sum(int... values) {
        int sum = 0;
        for (int value : values) sum += value;
        return sum;
    }

    /** More arguments than there are registers for them. */
    static long spread(int a, double b, long c, float d, int e, int f, double g, long h, int i, int j) {
        return a + 3 * bits(b) + 5 * c + 7 * bits(d) + 11 * e + 13 * f + 17 * bits(g) + 19 * h + 23 * i + j;
    }

    static int failAtTimes(int round, int value) {
        if (round > ROUNDS / 2 && (value & 7) == 3) throw new Failure(new Cell(value, null));
        return value + 1;
    }

    /** Gives a Late instead of an Early, once the callers are optimized. Nothing else names that class. */
    @SuppressWarnings("unchecked")
    static <T> T loadLate(int round, T present) {
        if (round < ROUNDS - 10) return present;
        try {
            String name = present.getClass().getName().replace("Early", "Late");
            return (T) Class.forName(name).getConstructor().newInstance();
        } catch (ReflectiveOperationException impossible) {
            throw new AssertionError(impossible);
        }
    }

    /** Too rare to be inlined. */
    static void change(Cell cell) { cell.aLong = cell.copy().digest(); }

    static IntUnaryOperator adder(int amount) { return value -> value + amount; }
}

class Failure extends RuntimeException {
    final Cell cell;

    Failure(Cell cell) { this.cell = cell; }
}

class Cell implements Cloneable {
    int aInt;
    long aLong;
    float aFloat;
    double aDouble;
    byte aByte;
    short aShort;
    char aChar;
    boolean flag;
    volatile int shared;
    Cell aCell;
    Object aObject;

    Cell(int value, Cell next) {
        aInt = value;
        aCell = next;
    }

    static Cell orElse(Object object, Cell other) { return object instanceof Cell cell ? cell : other; }

    synchronized int addLocked(int amount) { return aInt += amount; }

    Cell copy() {
        try {
            return (Cell) clone();
        } catch (CloneNotSupportedException impossible) {
            throw new AssertionError(impossible);
        }
    }

    long digest() {
        return aInt + 3 * aLong + Support.bits(aFloat + aDouble) + 5 * aByte + 7 * aShort + 11 * aChar
                + (flag ? 13 : 0) + shared;
    }
}

record Pair(int first, double second) {
    Pair plus(Pair other) { return new Pair(first + other.first, second + other.second); }
}

record Range(int end) implements Iterable<Pair> {
    public Iterator<Pair> iterator() {
        return new Iterator<>() {
            int next;

            public boolean hasNext() { return next < end; }

            public Pair next() { return new Pair(next++, end); }
        };
    }
}

interface Sized {
    default int size() { return 1; }

    long spreadApart(int a, double b, long c, float d, int e, int f, long g, int h, Cell i);
}

abstract class Shape implements Sized {
    final int side;

    Shape(int side) { this.side = side; }

    abstract long area(int scale);

    public long spreadApart(int a, double b, long c, float d, int e, int f, long g, int h, Cell i) {
        return Support.spread(a, b, c, d, e, f, side, g, h, i.aInt);
    }

    /** Of more classes than a profile holds. */
    static Shape of(int n) {
        if ((n & 15) == 6) return new Dot(n);
        return (n & 1) == 0 ? new Square(n) : (n & 2) == 0 ? new Circle(n) : (n & 4) == 0 ? new Cube(n) : new Line(n);
    }
}

class Square extends Shape {
    Square(int side) { super(side); }

    long area(int scale) { return (long) side * side + scale; }
}

class Cube extends Square {
    Cube(int side) { super(side); }

    long area(int scale) { return 6 * super.area(scale); }

    public int size() { return 3; }
}

class Circle extends Shape {
    Circle(int side) { super(side); }

    long area(int scale) { return (long) (3.14 * side * scale); }

    public int size() { return side; }
}

class Line extends Shape {
    Line(int side) { super(side); }

    long area(int scale) { return scale; }
}

class Dot extends Line {
    Dot(int side) { super(side); }

    public long spreadApart(int a, double b, long c, float d, int e, int f, long g, int h, Cell i) {
        return super.spreadApart(h, d, g, (float) b, f, e, c, a, i);
    }
}

/** Where a program's objects escape to. It has a field of each Type. */
class Globals {
    static final int MAX_LENGTH = 80;

    int aInt = 5;
    long aLong = -7;
    float aFloat = 1.5f;
    double aDouble = -2.25;
    byte aByte = -3;
    short aShort = -300;
    char aChar = 40000;
    Cell aCell = new Cell(1, new Cell(2, null));
    Pair aPair = new Pair(3, 4);
    Shape aShape = new Square(5);
    Object aObject = aCell;
    RuntimeException thrown;
    Integer aIntBox = 6;
    Long aLongBox = 700L;
    int[] aInts;
    long[] aLongs;
    float[] aFloats;
    double[] aDoubles;
    byte[] aBytes;
    short[] aShorts;
    char[] aChars;
    Cell[] aCells = {aCell, null, new Cell(8, aCell)};
    final int[] aWalked = new int[100];
    private final ByteBuffer[] buffers = {ByteBuffer.allocate(512), ByteBuffer.allocateDirect(512),
        ByteBuffer.allocateDirect(512).order(ByteOrder.LITTLE_ENDIAN), ByteBuffer.allocate(520).slice(8, 512)};

    Globals(long seed) {
        Arrays.setAll(aWalked, i -> i * 37 % 101);
        int length = 12 + (int) (seed % (MAX_LENGTH - 11));
        aInts = new int[length];
        aLongs = new long[length];
        aFloats = new float[length];
        aDoubles = new double[length];
        aBytes = new byte[length];
        aShorts = new short[length];
        aChars = new char[length];
        for (int i = 0; i < length; i++) {
            aLongs[i] = seed = Support.next(seed);
            aInts[i] = (int) (seed >> 32) >> i;
            aBytes[i] = (byte) (seed >> 40);
            aShorts[i] = (short) (seed >> 44);
            aChars[i] = (char) (seed >> 48);
            aDoubles[i] = aFloats[i] = aShorts[i] / 16f;
        }
    }

    ByteBuffer buffer(int number) { return buffers[number % buffers.length].clear(); }

    long digest() {
        long sum = aInt + aLong + Support.bits(aFloat) + Support.bits(aDouble) + aByte + aShort + aChar
                + aPair.first() + Support.bits(aPair.second()) + aShape.side + aIntBox + aLongBox
                + Support.describe(aObject) + Support.describe(aCells[0]) + Support.describe(aCells[1]);
        // A small box must be the cached one, and no lock may be left over.
        if (aIntBox == Integer.valueOf(aIntBox.intValue())) sum += 17;
        if (aLongBox == Long.valueOf(aLongBox.longValue())) sum += 19;
        if (Thread.holdsLock(aCell)) sum += 23;
        Cell cell = aCell;
        for (int i = 0; i < 3 && cell != null; i++, cell = cell.aCell) {
            sum = sum * 31 + cell.digest() + Support.describe(cell.aObject)
                    + (cell == aObject ? 29 : 0) + (cell == cell.aCell ? 37 : 0);
        }
        return sum;
    }

    long digestOfArrays() {
        // In an interpreter, their hashCode would take longer than the program.
        CRC32 ofBuffers = new CRC32();
        for (ByteBuffer buffer : buffers) ofBuffers.update(buffer.clear());
        return ofBuffers.getValue() + Arrays.hashCode(aInts) + Arrays.hashCode(aLongs) + Arrays.hashCode(aFloats)
                + Arrays.hashCode(aDoubles) + Arrays.hashCode(aBytes) + Arrays.hashCode(aShorts)
                + Arrays.hashCode(aChars) + Arrays.hashCode(aWalked);
    }
}
