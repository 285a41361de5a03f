// flags: -XX:+VerifyBarriers -Xlog:gc+ref=trace:file=weak.log -Xbatch -XX:BaselineThreshold=10 -XX:OptimizerThreshold=100 --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
import java.io.BufferedReader;
import java.io.FileReader;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import jdk.internal.misc.Unsafe;

// Each kind of store and weak load, often enough to pass through every tier. The VM ends if a store
// misses a hook of the barrier, and logs each weak load.
public class Barriers {
  static final int ROUNDS = 600;
  static final int LONG = 200;
  static final Unsafe U = Unsafe.getUnsafe();
  static final String OLD = "old";
  static final String NEW = "new";
  static final long FIRST = U.objectFieldOffset(Cell.class, "first");
  static final long ELEMENT = Unsafe.ARRAY_OBJECT_BASE_OFFSET;
  static final long REFERENT = U.objectFieldOffset(Reference.class, "referent");
  static final VarHandle ELEMENTS = MethodHandles.arrayElementVarHandle(Object[].class);
  static final Object[] OBJECTS = filled(new Object[LONG], NEW);
  static final String[] STRINGS = filled(new String[LONG], NEW);

  static Object shared;
  static volatile Object sink;

  static final class Cell implements Cloneable {
    Object first = OLD;
    Object second = OLD;
    volatile Object fenced = OLD;
    Object[] objects = filled(new Object[LONG], OLD);
    String[] strings = filled(new String[2], OLD);
    WeakReference<Object> weak = new WeakReference<>(OLD);
    int round;

    Cell copy() throws CloneNotSupportedException {
      return (Cell) clone();
    }
  }

  record Pair(Object left, Object right) {}

  static final class Target {}

  interface Store {
    void to(Cell cell) throws Exception;
  }

  interface Probe {
    Object of(Cell cell);
  }

  interface Load {
    Object run();
  }

  static native void setField(Cell cell, Object value);

  static native void setStatic(Object value);

  static native void setElement(Object[] array, Object value);

  static native Object newArray(Object value);

  static native Object getReferent(Object reference);

  static native long newWeak(Object object);

  static native Object localOfWeak(long weak);

  static native Object returnWeak(long weak);

  static native boolean isCleared(long weak);

  static <T> T[] filled(T[] array, T value) {
    Arrays.fill(array, value);
    return array;
  }

  // Each slot is written once, so that no second store can put back what the first has changed. The
  // objects are old, so no card gives a store away.
  static void stores(String name, Store store, Probe probe, Object expected) throws Exception {
    List<Cell> cells = new ArrayList<>();
    for (int i = 0; i < ROUNDS; i++) {
      cells.add(new Cell());
      cells.get(i).round = i;
    }
    System.gc();
    for (Cell cell : cells) store.to(cell);
    for (Cell cell : cells) {
      if (probe.of(cell) != expected) throw new AssertionError(name + " in round " + cell.round);
    }
    System.out.println(name);
  }

  // The last round takes a branch that compiled code has left out, with a pair that it never made.
  static void deoptimize(Cell cell) {
    Pair pair = new Pair(NEW, new Object[] {cell});
    if (cell.round == ROUNDS - 1) sink = pair;
    cell.first = pair.left();
  }

  static void fields() throws Exception {
    Probe first = c -> c.first;
    stores("field", c -> c.first = NEW, first, NEW);
    stores("null field", c -> c.first = null, first, null);
    stores("neighbours", c -> c.first = c.second = c.fenced = NEW, c -> c.second, NEW);
    stores("volatile field", c -> c.fenced = NEW, c -> c.fenced, NEW);
    Store toStatic =
        c -> {
          setStatic(OLD);
          shared = c.round % 2 == 0 ? NEW : null;
        };
    stores("static", toStatic, c -> shared, null);
    stores("new object", c -> c.first = new Pair(OLD, NEW), c -> ((Pair) c.first).right(), NEW);
    stores("clone", c -> c.first = c.copy(), c -> ((Cell) c.first).second, OLD);
    stores("deoptimization", Barriers::deoptimize, first, NEW);
    stores("clear", c -> c.weak.clear(), c -> c.weak.get(), null);
    Field field = Cell.class.getDeclaredField("first");
    stores("reflection", c -> field.set(c, NEW), first, NEW);
    stores("JNI field", c -> setField(c, null), first, null);
    Store toNull =
        c -> {
          try {
            (c.round % 100 == 99 ? null : c).first = NEW;
          } catch (NullPointerException e) {
            c.first = NEW;
          }
        };
    stores("field of null", toNull, first, NEW);
  }

  static void copyMisfit(Cell cell) {
    try {
      System.arraycopy(new Object[] {NEW, cell}, 0, cell.strings, 0, 2);
    } catch (ArrayStoreException e) {
      sink = e;
    }
  }

  static void arrays() throws Exception {
    Probe head = c -> c.objects[0];
    Probe made = c -> ((Object[]) c.first)[0];
    stores("element", c -> c.objects[0] = NEW, head, NEW);
    stores("null element", c -> c.objects[0] = null, head, null);
    stores("fill", c -> Arrays.fill(c.objects, null), head, null);
    stores("new array", c -> c.first = new Object[] {NEW}, made, NEW);
    stores("nested arrays", c -> c.first = new Object[2][2], c -> ((Object[][]) c.first)[1][1], null);
    stores("short copy", c -> System.arraycopy(OBJECTS, 0, c.objects, 0, 1 + c.round % 4), head, NEW);
    stores("empty copy", c -> System.arraycopy(OBJECTS, 0, c.objects, LONG, c.round >> 20), head, OLD);
    stores("long copy", c -> System.arraycopy(STRINGS, 0, c.objects, 0, LONG), head, NEW);
    stores("checked copy", c -> System.arraycopy(OBJECTS, 0, c.strings, 0, 2), c -> c.strings[1], NEW);
    stores("failed copy", Barriers::copyMisfit, c -> c.strings[0], NEW);
    stores("array clone", c -> c.first = c.strings.clone(), made, OLD);
    stores("copyOf", c -> c.first = Arrays.copyOf(c.objects, 1 + c.round % 20), made, OLD);
    stores("Array.set", c -> Array.set(c.objects, 0, null), head, null);
    stores("VarHandle", c -> ELEMENTS.setRelease(c.objects, 0, NEW), head, NEW);
    stores("JNI element", c -> setElement(c.objects, null), head, null);
    stores("JNI array", c -> c.first = newArray(NEW), made, NEW);
  }

  static void unsafe() throws Exception {
    Probe first = c -> c.first;
    Probe head = c -> c.objects[0];
    stores("put field", c -> U.putReference(c, FIRST, null), first, null);
    stores("put", c -> U.putReference(c.objects, ELEMENT, null), head, null);
    stores("put volatile", c -> U.putReferenceVolatile(c.objects, ELEMENT, NEW), head, NEW);
    stores("compare and set", c -> U.compareAndSetReference(c, FIRST, OLD, null), first, null);
    stores("failed compare", c -> U.compareAndSetReference(c, FIRST, NEW, null), first, OLD);
    stores("exchange", c -> U.compareAndExchangeReference(c, FIRST, OLD, NEW), first, NEW);
    stores("get and set", c -> U.getAndSetReference(c, FIRST, NEW), first, NEW);
  }

  static long logged(Class<?> type) throws Exception {
    String line = "Weak load of a " + type.getName();
    // A channel's buffers are thread-local, so reading through one would lengthen the log.
    try (BufferedReader log = new BufferedReader(new FileReader("weak.log"))) {
      return log.lines().filter(l -> l.endsWith(line)).count();
    }
  }

  static void loads(String name, Class<?> type, Load load) throws Exception {
    long before = logged(type);
    for (int i = 0; i < ROUNDS; i++) sink = load.run();
    long seen = logged(type) - before;
    System.out.println(name + ": " + (seen >= ROUNDS ? "weak" : seen == 0 ? "not weak" : seen));
  }

  static void weakLoads() throws Exception {
    Target target = new Target();
    WeakReference<Object> weak = new WeakReference<>(target);
    SoftReference<Object> soft = new SoftReference<>(target);
    Pair pair = new Pair(target, target);
    long handle = newWeak(target);
    String text = new String(OLD);
    loads("WeakReference.get", Target.class, () -> weak.get());
    loads("SoftReference.get", Target.class, () -> soft.get());
    loads("refersTo", Target.class, () -> weak.refersTo(target));
    loads("Unsafe referent", Target.class, () -> U.getReference(weak, REFERENT));
    loads("Unsafe field", Target.class, () -> U.getReference(pair, REFERENT));
    loads("JNI referent", Target.class, () -> getReferent(weak));
    loads("NewLocalRef", Target.class, () -> localOfWeak(handle));
    loads("returned handle", Target.class, () -> returnWeak(handle));
    loads("IsSameObject", Target.class, () -> isCleared(handle));
    loads("intern", String.class, () -> text.intern());
    Reference.reachabilityFence(target);
  }

  public static void main(String[] args) throws Exception {
    System.loadLibrary("barriers");
    fields();
    arrays();
    unsafe();
    weakLoads();
  }
}
