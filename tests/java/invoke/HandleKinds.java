// flags: -esa
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.*;
import java.lang.reflect.InvocationTargetException;

/** Each kind of direct method handle, how lookups fail, call sites and variable handles. */
public class HandleKinds {
  interface Shape {
    default String kind() { return "shape"; }
    int sides();
    static String origin() { return "static in interface"; }
  }

  abstract static class Polygon implements Shape {
    static long made;
    final int fixed = 1;
    double size;
    String name() { return "polygon"; }
    private String hidden() { return "private"; }
  }

  static class Square extends Polygon {
    Square(double size) { this.size = size; }
    public int sides() { return 4; }
    @Override String name() { return "square"; }
    static MethodHandles.Lookup lookup() { return MethodHandles.lookup(); }
  }

  static class Lazy {
    static { System.out.println("initialised at the call"); }
    static int answer() { return 42; }
  }

  interface Attempt { Object run() throws Throwable; }

  static void fails(Attempt attempt) {
    try {
      System.out.println("no failure: " + attempt.run());
    } catch (InvocationTargetException e) {
      System.out.println(e.getCause());
    } catch (Throwable e) {
      System.out.println(e.getClass().getName());
    }
  }

  public static void main(String[] args) throws Throwable {
    var lookup = MethodHandles.lookup();
    var text = methodType(String.class);
    Square square = (Square) lookup.findConstructor(Square.class,
        methodType(void.class, double.class)).invokeExact(2.5);
    for (MethodHandle handle : new MethodHandle[] {
        lookup.findVirtual(Polygon.class, "name", text),
        lookup.findVirtual(Polygon.class, "hidden", text),
        lookup.findVirtual(Polygon.class, "kind", text),
        lookup.findVirtual(Polygon.class, "sides", methodType(int.class)),
        lookup.findVirtual(Shape.class, "sides", methodType(int.class)),
        lookup.unreflect(Shape.class.getMethod("kind")),
        lookup.findGetter(Square.class, "size", double.class),
        Square.lookup().findSpecial(Polygon.class, "name", text, Square.class)}) {
      System.out.println(Square.lookup().revealDirect(handle) + " = " + handle.invoke(square));
    }
    System.out.println((String) lookup.findStatic(Shape.class, "origin", text).invokeExact());
    MethodHandle lazy = lookup.findStatic(Lazy.class, "answer", methodType(int.class));
    System.out.println("looked up");
    System.out.println((int) lazy.invokeExact());

    lookup.findStaticSetter(Polygon.class, "made", long.class).invokeExact(5L);
    VarHandle made = lookup.findStaticVarHandle(Polygon.class, "made", long.class);
    VarHandle size = lookup.findVarHandle(Polygon.class, "size", double.class);
    System.out.println(made.getAndAdd(2L) + " " + size.compareAndSet(square, 2.5, 3.0) + " "
        + Polygon.made + " " + square.size);

    var site = new MutableCallSite(MethodHandles.constant(int.class, 1));
    MethodHandle invoker = site.dynamicInvoker();
    int sum = 0;
    for (int i = 0; i < 400; i++) {  // Long enough for the library to specialise the handle.
      if (i == 300) site.setTarget(MethodHandles.constant(int.class, 100));
      sum += (int) invoker.invokeExact();
    }
    System.out.println(sum);

    fails(() -> lookup.findVirtual(Square.class, "absent", text));
    fails(() -> lookup.findStatic(Square.class, "name", text));
    fails(() -> lookup.findGetter(Square.class, "size", int.class));
    fails(() -> lookup.findSetter(Polygon.class, "fixed", int.class));
    fails(() -> lookup.findGetter(String.class, "hash", int.class));
    fails(() -> MethodHandles.publicLookup().findVirtual(Polygon.class, "name", text));
    fails(() -> (long) lazy.invokeExact());
    fails(() -> lookup.findVirtual(Shape.class, "kind", text).invoke((Shape) null));
    fails(() -> lookup.findVirtual(Polygon.class, "hidden", text).invoke((Polygon) null));
    fails(() -> MethodHandle.class.getMethod("invoke", Object[].class).invoke(lazy, (Object) null));
  }
}
