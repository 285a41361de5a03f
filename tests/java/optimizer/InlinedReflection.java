// flags: -Xbatch
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.lang.reflect.Method;

/** The caller's class, an array's length, modifiers and a clone, once they are inlined. */
public class InlinedReflection {
  static class Sheep implements Cloneable {
    final String name;
    volatile long age;
    double weight = 1.5;
    byte legs = -4;
    int[] tags = {1};

    Sheep(String name) {
      this.name = name;
    }

    Sheep copy() throws CloneNotSupportedException {
      return (Sheep) super.clone();
    }
  }

  static class Ram extends Sheep {
    int horns = 2;

    Ram() {
      super("ram");
    }
  }

  static class Stone {
    Object copy() throws CloneNotSupportedException {
      return clone();
    }
  }

  static class Asker {
    static Class<?> who() {
      return MethodHandles.lookup().lookupClass();
    }
  }

  private static int secret(int i) {
    return i + 1;
  }

  static int length(Object array) {
    try {
      return Array.getLength(array);
    } catch (IllegalArgumentException e) {
      return -1;
    } catch (NullPointerException e) {
      return -2;
    }
  }

  public static void main(String[] args) throws Exception {
    Method secret = InlinedReflection.class.getDeclaredMethod("secret", int.class);
    Method lookup = MethodHandles.class.getMethod("lookup");
    Object[] candidates = {new int[3], new String[5], "text", null};
    Class<?>[] classes = {Sheep.class, String.class, ReflectionOutsider.class, int.class, Ram[].class};
    Sheep sheep = new Sheep("dolly");
    long sum = 0;
    int wrong = 0, refused = 0;
    for (int i = 0; i < 30000; i++) {
      sum += (int) secret.invoke(null, i) + length(candidates[i % (i < 25000 ? 2 : 4)]);
      if (Asker.who() != Asker.class) wrong++;
      if (((MethodHandles.Lookup) lookup.invoke(null)).lookupClass() != InlinedReflection.class) wrong++;
      sum += classes[i % (i < 26000 ? 2 : classes.length)].getModifiers();
      if (i == 27000) sheep = new Ram();
      Sheep copy = sheep.copy();
      copy.age++;
      if (copy == sheep || copy.tags != sheep.tags || copy.getClass() != sheep.getClass()) wrong++;
      sheep = copy;
      sum += copy.age + copy.legs + copy.name.length() + (long) (2 * copy.weight);
      try {
        if (i % 2 == 0) ReflectionOutsider.call(secret);
        else new Stone().copy();
      } catch (IllegalAccessException | CloneNotSupportedException e) {
        refused++;
      }
    }
    System.out.println(sum + " " + wrong + " " + refused + " " + ((Ram) sheep).horns);
  }
}

class ReflectionOutsider {
  static void call(Method method) throws Exception {
    method.invoke(null, 1);
  }
}
