// flags: --add-modules jdk.incubator.vector -Xbatch -XX:BaselineThreshold=2 -XX:OptimizerThreshold=40
import static jdk.incubator.vector.VectorOperators.ADD;

import java.util.ArrayList;
import java.util.List;
import jdk.incubator.vector.*;

/** Vectors that live in registers, in all the places where their objects are needed after all. */
public class VectorObjects {
  static final VectorSpecies<Integer> WIDE = IntVector.SPECIES_256, NARROW = IntVector.SPECIES_128;
  static final int[] NUMBERS = new int[64];
  static Object kept;

  record Pair(IntVector low, VectorMask<Integer> high) {}

  static IntVector at(int i) {
    return IntVector.fromArray(WIDE, NUMBERS, i);
  }

  /** A path that compiled code has never taken finds a vector, a mask and a shuffle. */
  static Object surprised(int round) {
    IntVector sum = at(0);
    VectorMask<Integer> seen = WIDE.maskAll(false);
    VectorShuffle<Integer> order = at(1).toShuffle();
    for (int i = 8; i < 40; i += 8) {
      sum = sum.add(at(i));
      seen = seen.or(sum.lt(-round * 5));
      if (round == 99 && i == 24) return sum + " " + seen + " " + order;
    }
    return sum.reduceLanes(ADD, seen);
  }

  static Object collecting(int round) {
    List<Object> all = new ArrayList<>();
    IntVector sum = IntVector.zero(WIDE);
    for (int i = 0; i < 16; i++) {
      sum = sum.add(at(i));
      kept = new int[round * 20];
      if (i % 5 == 0) all.add(sum);
      if (round == 90 && i == 7) System.gc();
    }
    return all;
  }

  static Object inObject(int round) {
    Pair pair = new Pair(at(0), at(1).lt(0));
    for (int i = 0; i < 9; i++) {
      pair = new Pair(pair.low.add(i, pair.high), pair.high.not());
      if (round % 10 == i && i > 6) kept = pair;
    }
    return round == 99 ? pair : pair.low.lane(3);
  }

  /** The variable changes its species, or becomes null, only once the code is compiled. */
  static Object changing(int round) {
    Vector<Integer> value = at(0);
    for (int i = 0; i < 6; i++) {
      value = round == 70 && i == 5 ? null : round > 80 && i == 2 ? NARROW.broadcast(4) : value.neg();
    }
    return value;
  }

  static Object fromOutside(IntVector start, int round) {
    IntVector earlier = null;
    for (int i = 0; i < 5; i++) {
      if (earlier != null) start = start.sub(earlier);
      earlier = start;
      start = start.mul(3).add(round);
    }
    return start;
  }

  static Object failing(int round) {
    IntVector sum = at(0);
    try {
      for (int i = 0; i < 40 + round / 4; i += 8) sum = sum.add(at(i + 3)).div(at(i).sub(round - 70));
      return sum.add(round == 60 ? NARROW.zero() : sum);
    } catch (RuntimeException thrown) {
      return thrown.getClass().getSimpleName() + sum;
    }
  }

  static Object locked(int round) {
    IntVector value = at(round % 8).abs();
    synchronized (value) {
      return Thread.holdsLock(value) + " " + value;
    }
  }

  /** The API allows one unit in the last place, and the library's own code may be off by as much. */
  static Object elementary(int round) {
    float[] floats = new float[8], results = new float[24];
    double[] doubles = new double[4], wide = new double[8];
    double[] edges = {0, -0.0, 1, -1, Double.NaN, 1 / 0.0, -1 / 0.0, Double.MIN_VALUE, 1e-40, 709.7, 710,
      -744.5, 88.7, -103, Double.MAX_VALUE, 1e-9};
    for (int i = 0; i < 8; i++) {
      double x = round % 2 == 0 ? edges[(round / 2 + i) % 16] : Math.scalb(1.0 * NUMBERS[i] + round, round % 9 - 9);
      floats[i] = (float) (doubles[i / 2] = x);
    }
    FloatVector f = FloatVector.fromArray(FloatVector.SPECIES_256, floats, 0);
    f.lanewise(VectorOperators.EXP).intoArray(results, 0);
    f.lanewise(VectorOperators.LOG).intoArray(results, 8);
    f.lanewise(VectorOperators.TANH).intoArray(results, 16);
    DoubleVector d = DoubleVector.fromArray(DoubleVector.SPECIES_256, doubles, 0);
    d.lanewise(VectorOperators.EXP).intoArray(wide, 0);
    d.lanewise(VectorOperators.LOG).intoArray(wide, 4);
    for (int i = 0; i < 24; i++) {
      float x = floats[i % 8], wanted = (float) (i < 8 ? Math.exp(x) : i < 16 ? Math.log(x) : Math.tanh(x));
      if (Math.abs(Float.floatToIntBits(wanted) - (long) Float.floatToIntBits(results[i])) > 1)
        throw new AssertionError(i / 8 + " of " + x + " is " + results[i]);
    }
    for (int i = 0; i < 8; i++) {
      double x = doubles[i % 4], wanted = i < 4 ? Math.exp(x) : Math.log(x);
      if (Math.abs(Double.doubleToLongBits(wanted) - Double.doubleToLongBits(wide[i])) >>> 1 != 0)
        throw new AssertionError(i / 4 + " of " + x + " is " + wide[i]);
    }
    return "close";
  }

  static void check(String name, java.util.function.IntFunction<Object> test) {
    int hash = 0;
    for (int round = 0; round < 99; round++) hash = 31 * hash + String.valueOf(test.apply(round)).hashCode();
    System.out.println(name + " " + hash + " " + test.apply(99));
  }

  public static void main(String[] args) {
    for (int i = 0; i < NUMBERS.length; i++) NUMBERS[i] = (i * 7919 % 401 - 200) | 1;
    check("surprised", VectorObjects::surprised);
    check("collecting", VectorObjects::collecting);
    check("in an object", round -> inObject(round) + " " + (kept instanceof Pair ? kept : ""));
    check("changing", VectorObjects::changing);
    check("from outside", round -> fromOutside(round < 80 ? at(2) : IntVector.broadcast(NARROW, 2), round));
    check("failing", VectorObjects::failing);
    check("locked", VectorObjects::locked);
    check("elementary", VectorObjects::elementary);
  }
}
