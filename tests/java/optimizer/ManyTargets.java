// flags: -Xbatch
import java.util.function.IntUnaryOperator;

/** Calls and switches with many targets, of which some first come after the code is optimized. */
public class ManyTargets {
  static final IntUnaryOperator[] OPERATORS = {
    x -> x + 1, x -> x * 3, x -> x ^ 5, x -> x - 7, x -> x >> 1, x -> -x, x -> 1 / (x & 1)
  };

  static int apply(int which, int x) {
    return OPERATORS[which].applyAsInt(x);
  }

  static int choose(int key, int x) {
    switch (key) {
      case -3: return x * -1 + -3;
      case -2: return x * 0 + -2;
      case -1: return x * 1 + -1;
      case 0: return x * 2 + 0;
      case 1: return x * 3 + 1;
      case 2: return x * 4 + 2;
      case 3: return x * 5 + 3;
      case 4: return x * 6 + 4;
      case 5: return x * 7 + 5;
      case 6: return x * 8 + 6;
      case 8: return x * 10 + 8;
      case 9: return x * 11 + 9;
      case 10: return x * 12 + 10;
      case 11: return x * 13 + 11;
      case 12: return x * 14 + 12;
      case 13: return x * 15 + 13;
      case 14: return x * 16 + 14;
      case 15: return x * 17 + 15;
      case 16: return x * 18 + 16;
      case 17: return x * 19 + 17;
      case 18: return x * 20 + 18;
      case 19: return x * 21 + 19;
      case 20: return x * 22 + 20;
      case 21: return x * 23 + 21;
      case 22: return x * 24 + 22;
      case 23: return x * 25 + 23;
      case 24: return x * 26 + 24;
      case 25: return x * 27 + 25;
      case 26: return x * 28 + 26;
      case 27: return x * 29 + 27;
      case 28: return x * 30 + 28;
      case 29: return x * 31 + 29;
      default: return x - 1;
    }
  }

  public static void main(String[] args) {
    for (int kinds = 3; kinds <= OPERATORS.length; kinds++) {
      int x = 1, failures = 0;
      for (int i = 0; i < 20000; i++) {
        try {
          x += apply(i % kinds, i) + choose(i % (6 * kinds) - 5, x);
        } catch (ArithmeticException e) {
          failures++;
        }
      }
      System.out.println(kinds + ": " + x + " " + failures);
    }
  }
}
