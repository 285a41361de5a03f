import java.io.*;
import java.util.*;
import java.util.function.*;

/** The call sites that javac emits: lambdas, method references, concatenation and records. */
public class Lambdas {
  interface Greeter {
    default String greet() { return "hello"; }
    private String secret() { return "secret"; }
    default Supplier<String> reveal() { return this::secret; }
  }

  static class Plain implements Greeter {
    @Override public String toString() { return "plain"; }
  }

  static class Loud extends Plain {
    @Override public String greet() { return "HELLO"; }
    Supplier<String> quietly() { return super::greet; }
  }

  record Point(int x, double y, String label) {}

  static Runnable stateless() { return () -> {}; }

  public static void main(String[] args) throws Exception {
    long big = 1L << 40;
    double half = 0.5;
    byte small = -3;
    IntFunction<String> captures = i -> i + ":" + big + half + small + 'c' + true + null + 1.5f;
    System.out.println(captures.apply(7));
    System.out.println(stateless() == stateless());

    Function<Greeter, String> byInterface = Greeter::greet;
    Function<Plain, String> inherited = Plain::greet;
    Function<Greeter, String> ofObject = Greeter::toString;
    Supplier<Loud> constructor = Loud::new;
    IntFunction<long[]> array = long[]::new;
    UnaryOperator<long[]> copy = long[]::clone;
    Loud loud = constructor.get();
    System.out.println(List.of(byInterface.apply(new Plain()), byInterface.apply(loud),
        inherited.apply(loud), ofObject.apply(loud), loud.quietly().get(), loud.reveal().get(),
        copy.apply(array.apply(3)).length));

    Point point = new Point(1, 2, "p");
    System.out.println(point + " " + point.equals(new Point(1, 2, "p")) + " " + point.hashCode());

    var bytes = new ByteArrayOutputStream();
    try (var out = new ObjectOutputStream(bytes)) {
      out.writeObject((LongSupplier & Serializable) () -> big + 1);
    }
    try (var in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
      System.out.println(((LongSupplier) in.readObject()).getAsLong());
    }
  }
}
