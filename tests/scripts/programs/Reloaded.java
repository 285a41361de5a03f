import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Hot code over classes that come and go. Each letter of the argument is a step: a digit defines the
 * same bytes again in a new loader and as a hidden class, with that digit for their constant; `r`
 * runs them all, `s` does so with the stack full; `d` drops them, and `c` collects.
 */
public class Reloaded {
    public static int next;
    static final List<IntFunction<Object>> parts = new ArrayList<>();
    static long total;

    public static class Part implements IntFunction<Object> {
        static final boolean IS_ODD = next % 2 == 1;
        static final Integer BOXED = next * 1000;

        public Object apply(int i) {
            if (i % 5000 == 4999) return new Part[2][1];
            if (i % 5000 == 4998) return "seldom";
            return (IS_ODD ? i : 2 * i) + BOXED;
        }
    }

    public static class Hidden implements IntFunction<Object> {
        static final int[] DATA;

        static {
            try {
                DATA = MethodHandles.classData(MethodHandles.lookup(), "_", int[].class);
            } catch (IllegalAccessException e) {
                throw new AssertionError(e);
            }
        }

        public Object apply(int i) {
            return i + DATA.length;
        }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    static byte[] bytesOf(String name) {
        try (InputStream in = Reloaded.class.getResourceAsStream("Reloaded$".concat(name).concat(".class"))) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @SuppressWarnings("unchecked")
    static void add(Class<?> type) throws ReflectiveOperationException {
        parts.add((IntFunction<Object>) type.getConstructor().newInstance());
    }

    static synchronized int weigh(IntFunction<Object> part, int i) {
        Object result = part.apply(i);
        if (result instanceof Integer number) return number;
        if (result instanceof String text) return text == "seldom" ? 1 : 2;
        return Array.get(result, 0).getClass().getComponentType() == part.getClass() ? 3 : 4;
    }

    static void run(int count) {
        for (IntFunction<Object> part : parts) {
            long sum = 0;
            for (int i = 0; i < count; i++) sum += weigh(part, i);
            total = total * 31 + sum;
        }
    }

    static void runWhenFull() {
        long before = total;
        try {
            runWhenFull();
        } catch (StackOverflowError e) {
            total = before;
            run(200);
        }
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        for (char step : arguments[0].toCharArray()) {
            switch (step) {
                case 'r' -> run(30_000);
                case 's' -> runWhenFull();
                case 'd' -> parts.clear();
                case 'c' -> System.gc();
                default -> {
                    next = step - '0';
                    add(new Loader().define(bytesOf("Part")));
                    add(MethodHandles.lookup()
                            .defineHiddenClassWithClassData(bytesOf("Hidden"), new int[next], true)
                            .lookupClass());
                }
            }
        }
        System.out.println(total);
    }
}
