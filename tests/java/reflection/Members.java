import java.lang.annotation.*;
import java.lang.reflect.*;
import java.util.*;

/** What a class says about its members, their signatures and their annotations. */
public class Members {
  @Retention(RetentionPolicy.RUNTIME)
  @interface Mark {
    int number() default 7;

    long big() default 1L << 40;

    double real() default 0.5;

    float small() default 2.5f;

    String text() default "d\u00e9faut";
  }

  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.TYPE_USE)
  @interface Use {}

  @Mark(number = 1)
  abstract static class Sample<T extends Number> extends @Use ArrayList<T> implements Runnable {
    @Mark(number = 2)
    protected volatile List<@Use T> field;

    public static final int CONSTANT = 3;

    static {
      System.out.println("reflection must not initialise Sample");
    }

    private Sample(@Mark(number = 4) int size) throws IllegalStateException {}

    public synchronized <E extends Exception> @Use T[] method(long a, String... rest) throws E {
      return null;
    }
  }

  record Pair<A>(@Mark(number = 5) A first, @Use int second) {
    Pair {}
  }

  static void print(Object[] items) {
    String[] texts = new String[items.length];
    for (int i = 0; i < texts.length; i++) texts[i] = String.valueOf(items[i]);
    Arrays.sort(texts);
    System.out.println(Arrays.toString(texts));
  }

  public static void main(String[] args) throws Exception {
    Class<?> type = Sample.class;
    print(type.getDeclaredFields());
    print(type.getDeclaredMethods());
    print(type.getDeclaredConstructors());
    print(type.getConstructors());
    System.out.println(type.toGenericString());
    System.out.println(type.getAnnotatedSuperclass());
    Mark mark = type.getAnnotation(Mark.class);
    print(new Object[] {mark.number(), mark.big(), mark.real(), mark.small(), mark.text().length()});

    Field field = type.getDeclaredField("field");
    System.out.println(field.getAnnotatedType());
    System.out.println(field.getAnnotation(Mark.class).number());
    Method method = type.getDeclaredMethod("method", long.class, String[].class);
    System.out.println(method.toGenericString());
    System.out.println(method.getAnnotatedReturnType());
    System.out.println(method.getName() == "method");
    Annotation parameter = type.getDeclaredConstructor(int.class).getParameterAnnotations()[0][0];
    System.out.println(((Mark) parameter).number());

    for (RecordComponent component : Pair.class.getRecordComponents()) {
      print(new Object[] {component, component.getAnnotatedType(), component.getAccessor()});
      System.out.println(component.isAnnotationPresent(Mark.class));
    }
    print(Pair.class.getDeclaredConstructors()[0].getParameters());
    System.out.println(type.getRecordComponents());

    for (Class<?> other : new Class<?>[] {int.class, void.class, Sample[][].class, Mark.class}) {
      print(other.getInterfaces());
      print(other.getDeclaredFields());
      print(new Object[] {other, other.getSuperclass(), other.getModifiers()});
      System.out.println(Object.class.isAssignableFrom(other));
    }
  }
}
