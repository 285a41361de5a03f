import java.util.Arrays;

/** Inner classes, nests and sealed classes. */
public class Nesting {
  sealed interface Shape permits Circle, Square {}

  record Circle() implements Shape {}

  private static final class Square implements Shape {
    protected class Corner {}
  }

  static Object inInitialiser = new Object() {};

  static void describe(Class<?> type) {
    System.out.println(type.getName() + " '" + type.getSimpleName() + "' " + type.getModifiers());
    System.out.println(type.getDeclaringClass());
    System.out.println(type.getEnclosingClass());
    System.out.println(type.getEnclosingMethod());
    System.out.println(type.getNestHost());
    System.out.println(Arrays.toString(type.getPermittedSubclasses()));
  }

  static void printSorted(Class<?>[] types) {
    String[] names = new String[types.length];
    for (int i = 0; i < names.length; i++) names[i] = types[i].getName();
    Arrays.sort(names);
    System.out.println(Arrays.toString(names));
  }

  public static void main(String[] args) {
    class Local {}
    describe(Nesting.class);
    describe(Shape.class);
    describe(Square.Corner.class);
    describe(Local.class);
    describe(inInitialiser.getClass());
    describe(Square[].class);
    describe(long.class);
    printSorted(Nesting.class.getDeclaredClasses());
    printSorted(Circle.class.getNestMembers());
    System.out.println(Circle.class.isNestmateOf(Local.class));
    System.out.println(Circle.class.isNestmateOf(String.class));
  }
}
