import java.lang.invoke.MethodHandles;
import java.util.*;
import java.util.function.Supplier;

/** A retransformation starts from the original file, wherever that is to be had. */
public class Retransformations {
    static byte[] shown;
    static String from, to;

    static class Loader extends ClassLoader {
        @SuppressWarnings("unchecked")
        Supplier<String> define(byte[] file) throws Exception {
            var constructor = defineClass(null, file, 0, file.length).getDeclaredConstructor();
            constructor.setAccessible(true);
            return (Supplier<String>) constructor.newInstance();
        }
    }

    static void retransform(String title, Supplier<String> subject, Class<?> type, String word) {
        to = word;
        Set<String> seen = new HashSet<>(Set.of(Redefiner.retransform(type)));
        for (int i = 0; i < 200; i++) seen.add(subject.get());
        System.out.println(title + ": " + new TreeSet<>(seen));
    }

    static void cycle(String title, Supplier<String> subject) {
        for (String word : new String[] {"one", "two", null}) retransform(title, subject, subject.getClass(), word);
    }

    public static void main(String[] args) throws Exception {
        byte[] file = Redefiner.fileOf("HookedEarly");
        Supplier<String> onDisk = new HookedEarly();
        Supplier<String> inMemory = new Loader().define(Redefiner.swap(file, "HookedEarly", "HookedAlone"));
        Supplier<String> patched = new Loader().define(Redefiner.swap(file, "caught", "edited"));
        Redefiner.hook = bytes -> {
            shown = bytes;
            return to == null ? null : Redefiner.swap(bytes, from, to);
        };
        Redefiner.startHook();

        from = "old";
        cycle("found again", onDisk);
        cycle("rebuilt", inMemory);
        cycle("unlike the file on disk", patched);
        from = "()Z";
        retransform("rebuilt, and then broken", inMemory, inMemory.getClass(), "()F");
        from = "old";

        to = "new";
        byte[] late = Redefiner.swap(file, "HookedEarly", "HookedLater");
        MethodHandles.lookup().defineClass(late);
        @SuppressWarnings("unchecked")
        var changed = (Supplier<String>) Class.forName("HookedLater").getDeclaredConstructor().newInstance();
        System.out.println("changed as it loads: " + changed.get());
        cycle("kept", changed);
        System.out.println("the very bytes: " + Arrays.equals(shown, late));

        to = null;
        Redefiner.redefine(HookedEarly.class, Redefiner.swap(file, "caught", "second"));
        retransform("after a redefinition", onDisk, HookedEarly.class, "one");

        to = null;
        from = "The prefix must not be null";
        Supplier<String> library = () -> {
            try {
                return new StringJoiner("", null, "").toString();
            } catch (NullPointerException e) {
                return e.getMessage();
            }
        };
        for (String word : new String[] {null, "A prefix is what this needs", null}) retransform("library", library, StringJoiner.class, word);
        for (Class<?> type : List.of(Object.class, String.class, Class.class, Thread.class)) System.out.println(Redefiner.retransform(type));
    }
}

@Stamp(text = "kept")
class HookedEarly implements Supplier<String> {
    static final long BIG = 1L << 40;
    final List<String> words = new ArrayList<>();

    public String get() {
        try {
            return words.isEmpty() ? words.get(0) : "none";
        } catch (IndexOutOfBoundsException e) {
            return "caught old " + (BIG + words.size());
        }
    }
}
