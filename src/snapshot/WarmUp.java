package siphon;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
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
 * files, locale, time or randomness. Nor may it sort, since the first sort reads a property that
 * programs set in their main method.
 */
final class WarmUp {
  /** Enough for the library's linking code to be compiled. */
  private static final int ROUNDS = 3;

  private WarmUp() {}

  static void run() throws Throwable {
    for (int round = 0; round < ROUNDS; round++) {
      lambdas("a", new Object(), round, round);
      concatenations("a", new Object(), round, round, round, 'c', true);
      collections();
      handles();
    }
  }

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
        new AtomicReference<String>().compareAndSet(null, ""),
        new AtomicBoolean().compareAndSet(false, true));
  }
}
