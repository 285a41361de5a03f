import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.function.IntBinaryOperator;

/** From Java 22 on, a handle's proxy is a hidden class in another package than its lookup class. */
public class HandleProxies {
  public interface Greeter {
    String greet(String name);
    default String twice(String name) { return greet(greet(name)); }
  }

  public static void main(String[] args) throws Exception {
    MethodHandles.Lookup lookup = MethodHandles.lookup();
    MethodHandle max = lookup.findStatic(Math.class, "max", methodType(int.class, int.class, int.class));
    IntBinaryOperator larger = MethodHandleProxies.asInterfaceInstance(IntBinaryOperator.class, max);
    int sum = 0;
    for (int i = 0; i < 400; i++) sum += larger.applyAsInt(i, 200);
    System.out.println(sum + " " + (MethodHandleProxies.wrapperInstanceTarget(larger) == max));

    MethodHandle concat = lookup.findVirtual(String.class, "concat", methodType(String.class, String.class));
    System.out.println(MethodHandleProxies.asInterfaceInstance(Greeter.class, concat.bindTo("hi ")).twice("you"));

    MethodHandle thrower = MethodHandles.throwException(void.class, Exception.class).bindTo(new Exception("checked"));
    try {
      MethodHandleProxies.asInterfaceInstance(Runnable.class, thrower).run();
    } catch (UndeclaredThrowableException e) {
      System.out.println(e.getCause());
    }
  }
}
