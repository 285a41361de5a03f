package siphon;

import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.runtime.ObjectMethods;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs in the VM that builds an image, so that the image holds the method-handle forms that most
 * programs need, and compiled code for making more. It must keep to what image_rules.h allows: no
 * files, default locale, time or randomness.
 *
 * <p>Each method that is not private is a step, which is called for a few rounds, and is left out if
 * this JDK does something in it that is not known to be safe. One class file serves every version.
 */
final class WarmUp {
  private int number;
  private String text;

  WarmUp() {}

  static void lambdas(int round) {
    lambdas("a", new Object(), round, round);
  }

  static void concatenations(int round) {
    concatenations("a", new Object(), round, round, round, 'c', true);
  }

  static void collections(int round) {
    collections();
  }

  static void locales(int round) {
    "A".toLowerCase(Locale.ROOT);
  }

  static void handles(int round) throws Throwable {
    handles();
  }

  /** As for a record, which would be a second class file. */
  static void records(int round) throws Throwable {
    Lookup lookup = MethodHandles.lookup();
    MethodHandle number = lookup.findGetter(WarmUp.class, "number", int.class);
    MethodHandle text = lookup.findGetter(WarmUp.class, "text", String.class);
    MethodType ofEquals = MethodType.methodType(boolean.class, WarmUp.class, Object.class);
    MethodType ofHashCode = MethodType.methodType(int.class, WarmUp.class);
    String names = "number;text";
    Object equals = ObjectMethods.bootstrap(lookup, "equals", ofEquals, WarmUp.class, names, number, text);
    Object hashCode = ObjectMethods.bootstrap(lookup, "hashCode", ofHashCode, WarmUp.class, names, number, text);
    WarmUp self = new WarmUp();
    boolean isEqual = (boolean) ((CallSite) equals).getTarget().invokeExact(self, (Object) new WarmUp());
    int hash = (int) ((CallSite) hashCode).getTarget().invokeExact(self);
  }

  /** From 21 on, each of these is a method handle. */
  static void reflection(int round) throws ReflectiveOperationException {
    WarmUp self = WarmUp.class.getDeclaredConstructor().newInstance();
    String.class.getMethod("trim").invoke("a");
    Object.class.getMethod("equals", Object.class).invoke(self, self);
    List.class.getMethod("of").invoke(null);
    StringBuilder.class.getConstructor(String.class).newInstance("a");
    WarmUp.class.getDeclaredMethod("accept", String[].class).invoke(null, (Object) new String[0]);
    for (Field field : WarmUp.class.getDeclaredFields()) field.set(self, field.get(self));
  }

  /** It calls the bootstrap method as the library does for an instruction, which 17 cannot compile. */
  static void patternSwitches(int round) throws Throwable {
    Lookup lookup = MethodHandles.lookup();
    MethodHandle typeSwitch =
        lookup.findStatic(
            Class.forName("java.lang.runtime.SwitchBootstraps"),
            "typeSwitch",
            MethodType.methodType(
                CallSite.class, Lookup.class, String.class, MethodType.class, Object[].class));
    MethodType type = MethodType.methodType(int.class, Object.class, int.class);
    Object first = WarmUp.class;
    Object second = String.class;
    Object third = Integer.class;
    for (Object site :
        new Object[] {
          typeSwitch.invoke(lookup, "typeSwitch", type, first, second),
          typeSwitch.invoke(lookup, "typeSwitch", type, first, second, third),
          typeSwitch.invoke(lookup, "typeSwitch", type, first, second, third, (Object) "a")
        }) {
      int index = (int) ((CallSite) site).getTarget().invokeExact((Object) round, 0);
    }
  }

  private static void accept(String[] arguments) {}

  private static List<Object> lambdas(String s, Object o, int i, long l) {
    WarmUp self = new WarmUp();
    List<Object> list = new ArrayList<>();
    List<Supplier<?>> suppliers =
        List.of(
            () -> "",
            () -> s,
            () -> List.of(s, o),
            () -> List.of(s, o, self),
            () -> List.of(s, o, self, list),
            () -> i,
            () -> l,
            () -> List.of(s, i),
            () -> List.of(i, s),
            () -> List.of(s, o, i),
            () -> List.of(s, l),
            self::toString,
            ArrayList::new);
    suppliers.forEach(supplier -> list.add(supplier.get()));
    IntSupplier size = list::size;
    Function<String, Integer> length = String::length;
    BiFunction<Integer, Integer, Integer> sum = Integer::sum;
    Runnable clear = list::clear;
    list.add(sum.apply(size.getAsInt(), length.apply(s)));
    clear.run();
    return list;
  }

  private static List<String> concatenations(
      String s, Object o, int i, long l, double d, char c, boolean b) {
    return List.of(
        "-" + s, s + "-", s + o, "-" + s + "-", "-" + s + "-" + o, "-" + s + "-" + o + "-",
        s + "-" + o, s + "-" + o + "-" + s, "-" + s + "-" + o + "-" + s + "-",
        s + "-" + o + "-" + s + "-" + o, "-" + i, i + "-", "-" + i + "-", s + i, s + "-" + i,
        i + "-" + s, "-" + s + "-" + i, "-" + i + "-" + s, "-" + i + "-" + i, "-" + l, l + "-",
        "-" + l + "-", s + "-" + l, "-" + l + "-" + l, "-" + d, "-" + c, s + c, "-" + b,
        s + "-" + b);
  }

  private static List<Object> collections() {
    List<String> words = Arrays.asList(Pattern.compile("\\s+|[,;]").split("one two, three"));
    Map<Integer, List<String>> byLength =
        words.stream().collect(Collectors.groupingBy(String::length, TreeMap::new, Collectors.toList()));
    return List.of(
        byLength,
        words.stream()
            .filter(word -> !word.isEmpty())
            .map(String::trim)
            .distinct()
            .collect(Collectors.joining(",")),
        words.stream().max(Comparator.comparing(String::length).thenComparing(Comparator.naturalOrder())),
        words.stream().flatMap(Stream::of).collect(Collectors.toSet()),
        words.stream().collect(Collectors.toMap(word -> word, String::length, Integer::sum)),
        words.stream().anyMatch(String::isBlank),
        words.stream().findFirst().or(Optional::empty),
        IntStream.range(0, 9).map(n -> n * n).boxed().toList(),
        words.stream().mapToInt(String::length).sum());
  }

  private static List<Object> handles() throws Throwable {
    MethodHandle length =
        MethodHandles.publicLookup().findVirtual(String.class, "length", MethodType.methodType(int.class));
    return List.of(
        (int) length.invokeExact("exact"),
        (Object) length.invoke((Object) "converted"),
        MethodHandles.insertArguments(MethodHandles.identity(int.class), 0, 1),
        new AtomicReference<String>().compareAndSet(null, ""),
        new AtomicBoolean().compareAndSet(false, true));
  }
}
