import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;

/** What sampling_agent.cc has recorded through AsyncGetCallTrace. */
class CallTraces {
  static {
    System.loadLibrary("sampling_agent");
  }

  /** Its frames are "Class.method:line", from the oldest. It has none if it is unknown. */
  record Trace(int count, List<String> frames) {
    List<String> methods() {
      List<String> methods = new ArrayList<>();
      for (String frame : frames) methods.add(frame.substring(0, frame.indexOf(':')));
      return methods;
    }
  }

  /** Each signal is followed by one after each of so many instructions, less one. */
  static native void start(int count, int instructions);

  static native boolean isDone();

  static native String finish();

  static native int callBack(Class<?> klass, int value);

  static native boolean isFoundByKey(Thread thread);

  static native boolean hasOwnId(Thread thread);

  static List<Trace> collect() {
    List<Trace> traces = new ArrayList<>();
    for (String line : finish().split("\n")) {
      List<String> words = Arrays.asList(line.split(" "));
      traces.add(new Trace(Integer.parseInt(words.get(0)), words.subList(1, words.size())));
    }
    return traces;
  }

  static int count(List<Trace> traces, Predicate<Trace> matches) {
    int count = 0;
    for (Trace trace : traces) count += matches.test(trace) ? trace.count : 0;
    return count;
  }

  static void expectFew(String what, List<Trace> traces, double share, Predicate<Trace> matches) {
    boolean areFew = count(traces, matches) <= share * count(traces, trace -> true);
    System.out.println("few are " + what + ": " + areFew);
    if (areFew && !Boolean.getBoolean("verbose")) return;
    for (Trace trace : traces) {
      if (matches.test(trace)) System.out.println(trace);
    }
  }
}

public class SampledStacks {
  static final Map<String, Set<String>> CALLEES =
      Map.of(
          "main", Set.of("atEachInstruction"),
          "atEachInstruction", Set.of("mixture", "isDone", "start"),
          "mixture", Set.of("recurse", "applyAsInt", "locked", "copy", "fail", "callBack"),
          "recurse", Set.of("recurse"),
          "callBack", Set.of("calledBack"),
          "calledBack", Set.of("recurse"));
  static final IntUnaryOperator[] OPERATORS = {new Twice(), new Half(), new Root()};
  static final RuntimeException FAILURE = new RuntimeException();
  static int[] kept = new int[200];
  static long sink;

  static class Twice implements IntUnaryOperator {
    public int applyAsInt(int value) {
      return value * 2;
    }
  }

  static class Half implements IntUnaryOperator {
    public int applyAsInt(int value) {
      return (int) (value % 2.5);
    }
  }

  static class Root implements IntUnaryOperator {
    public int applyAsInt(int value) {
      return (int) Math.pow(value, 0.3);
    }
  }

  static int recurse(int depth, long other) {
    return depth == 0 ? (int) other : recurse(depth - 1, other + depth) + 1;
  }

  static int calledBack(int value) {
    return recurse(2, value);
  }

  static synchronized int locked(int value) {
    return value + 1;
  }

  static int copy(int length) {
    int[] copy = new int[kept.length];
    System.arraycopy(kept, 0, copy, 0, length);
    kept = copy;
    return length;
  }

  static void fail(int turn) {
    if (turn % 64 == 0) throw FAILURE;
  }

  static int mixture(int turn) {
    int sum = recurse(5, turn) + OPERATORS[turn % 3].applyAsInt(turn) + locked(turn);
    sum += copy(turn % 200);
    try {
      fail(turn);
    } catch (RuntimeException e) {
      sum++;
    }
    return turn % 32 == 0 ? CallTraces.callBack(SampledStacks.class, sum) : sum;
  }

  static void atEachInstruction(int count, int instructions) {
    for (int turn = 0; turn < 100; turn++) sink += mixture(turn);
    CallTraces.start(count, instructions);
    for (int turn = 0; !CallTraces.isDone(); turn++) sink += mixture(turn);
  }

  static String nameOf(String method) {
    return method.substring(method.indexOf('.') + 1);
  }

  // Of the test's own methods, each is called by one that may call it.
  static boolean isWrong(CallTraces.Trace trace) {
    List<String> methods = trace.methods();
    if (methods.isEmpty()) return false;
    for (int i = 1; i < methods.size(); i++) {
      if (methods.get(i).startsWith("java/")) continue;
      Set<String> callees = CALLEES.getOrDefault(nameOf(methods.get(i - 1)), Set.of());
      if (!callees.contains(nameOf(methods.get(i)))) return true;
    }
    return !methods.get(0).equals("SampledStacks.main");
  }

  // No call and no loop, so that optimized code has no safepoint in it.
  static long mix(long x) {
    x = (x ^ x >>> 29) * 0x9e3779b97f4a7c15L / (x | 3);
    x = (x ^ x >>> 31) * 0xbf58476d1ce4e5b9L / (x | 5) + x;
    return x + 0x94d049bb133111ebL;
  }

  static long thrice(long x) {
    x = mix(x);
    x = mix(x);
    return mix(x);
  }

  static long once(long x) {
    return mix(x);
  }

  static long split(long x) {
    for (int i = 0; i < 500; i++) x = once(thrice(x));
    return x;
  }

  static void checkSplit() {
    for (int i = 0; i < 30; i++) sink += split(i);
    CallTraces.start(1200, 1);
    while (!CallTraces.isDone()) sink += split(sink);
    List<CallTraces.Trace> traces = CallTraces.collect();
    traces.removeIf(trace -> !trace.methods().contains("SampledStacks.mix"));
    double inThrice = CallTraces.count(traces, t -> t.methods().contains("SampledStacks.thrice"));
    double share = inThrice / CallTraces.count(traces, trace -> true);
    System.out.println("three calls of four take " + (share > 0.6 && share < 0.9 ? 0.75 : share));
    Set<String> lines = new TreeSet<>();
    for (CallTraces.Trace trace : traces) {
      for (String frame : trace.frames()) {
        if (frame.matches(".*\\.(thrice|mix):.*")) lines.add(nameOf(frame));
      }
    }
    lines.remove("mix:155"); // It has one quick instruction.
    System.out.println(lines);
  }

  static void shift(int[] large) {
    System.arraycopy(large, 1, large, 0, large.length - 1);
  }

  // Nearly all of this is spent in the C library, called with no anchor.
  static void checkLeaf() {
    int[] large = new int[100_000];
    for (int i = 0; i < 100; i++) shift(large);
    CallTraces.start(200, 1);
    while (!CallTraces.isDone()) shift(large);
    CallTraces.expectFew(
        "without the leaf's caller",
        CallTraces.collect(),
        0.5,
        trace -> !trace.methods().contains("SampledStacks.shift"));
  }

  public static void main(String[] args) {
    Thread self = Thread.currentThread();
    System.out.println(CallTraces.isFoundByKey(self) + " " + CallTraces.hasOwnId(self));
    atEachInstruction(Integer.getInteger("count", 15_000), 100);
    List<CallTraces.Trace> traces = CallTraces.collect();
    CallTraces.expectFew("unknown", traces, 0.02, trace -> trace.frames().isEmpty());
    CallTraces.expectFew("wrong", traces, 0.005, SampledStacks::isWrong);
    checkSplit();
    checkLeaf();
  }
}
