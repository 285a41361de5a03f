import java.lang.reflect.*;

/** Method.invoke and Constructor.newInstance: selection, conversions and refusals. */
public class ReflectiveCalls {
  interface Named {
    default String name() {
      return "default";
    }
  }

  static class Base implements Named {
    private String secret() {
      return "base secret";
    }

    String open() {
      return "base";
    }
  }

  static class Derived extends Base {
    Derived(double size, CharSequence label) {
      if (label == null) throw new IllegalStateException("no label");
      System.out.println(size);
    }

    String secret() {
      return "derived secret";
    }

    @Override
    String open() {
      return "derived";
    }
  }

  static class Identity {
    static boolean of(boolean x) { return x; }
    static byte of(byte x) { return x; }
    static char of(char x) { return x; }
    static short of(short x) { return x; }
    static int of(int x) { return x; }
    static long of(long x) { return x; }
    static float of(float x) { return x; }
    static double of(double x) { return x; }
  }

  static Object attempt(Executable target, Object receiver, Object... arguments) throws Exception {
    try {
      return target instanceof Method method
          ? method.invoke(receiver, arguments)
          : ((Constructor<?>) target).newInstance(arguments);
    } catch (InvocationTargetException e) {
      return e.getCause();
    } catch (IllegalArgumentException | NullPointerException e) {
      return e.getClass().getSimpleName();
    }
  }

  public static void main(String[] args) throws Exception {
    Class<?>[] types = {
      boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class,
      double.class
    };
    Object[] values = {true, (byte) -1, 'A', (short) -2, -3, Long.MIN_VALUE, 1.5f, -2.5, "", null};
    for (Class<?> type : types) {
      Method identity = Identity.class.getDeclaredMethod("of", type);
      StringBuilder line = new StringBuilder(type.getName());
      for (Object value : values) {
        Object result = attempt(identity, null, value);
        line.append(' ').append(result instanceof String ? "-" : result);
      }
      System.out.println(line);
    }

    Constructor<?> constructor = Derived.class.getDeclaredConstructors()[0];
    Object derived = attempt(constructor, null, 'c', "label");
    System.out.println(attempt(constructor, null, 1, null));
    System.out.println(attempt(constructor, null, 1, 2));
    System.out.println(attempt(constructor, null, 1));
    Method open = Base.class.getDeclaredMethod("open");
    System.out.println(attempt(open, derived));
    System.out.println(attempt(open, "stranger"));
    System.out.println(attempt(open, null));
    System.out.println(attempt(Base.class.getDeclaredMethod("secret"), derived));
    System.out.println(attempt(Named.class.getMethod("name"), derived));

    // After some calls the library generates an accessor class, which the caller check must skip.
    Method forName = Class.class.getMethod("forName", String.class);
    int found = 0;
    for (int i = 0; i < 40; i++) {
      if (attempt(forName, null, "ReflectiveCalls") == ReflectiveCalls.class) found++;
    }
    System.out.println(found);
  }
}
