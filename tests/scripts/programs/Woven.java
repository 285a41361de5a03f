import java.util.function.Supplier;

/** What Weaver changes. */
public class Woven {
    public static String text() { return "as compiled"; }

    public static Supplier<String> lazily() { return () -> "as compiled"; }
}
