import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;

/** A subject for the inspector, which leaks in several ways. Each line of its input is a command. */
public class InspectedLeaks {
    static class Listed {}

    static class Local {}

    static class Late {}

    static class Litter {}

    public static class Plugin {}

    record Pair(int a, int b) {}

    static class Loader extends ClassLoader {
        Class<?> load(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    static final List<Object> list = new ArrayList<>();
    static final List<Object> plugins = new ArrayList<>();
    static final ThreadLocal<List<Object>> local = ThreadLocal.withInitial(ArrayList::new);
    static volatile Object sink;

    static int add(int a, boolean keeps) {
        Pair pair = new Pair(a, 1);
        if (keeps) sink = pair;
        return pair.a() + pair.b();
    }

    static void sum(boolean keeps) {
        for (int i = 0; i < 200_000; i++) add(i, keeps);
    }

    static void obey(String command) {
        switch (command) {
            case "grow" -> {
                for (int i = 0; i < 500; i++) list.add(new Late());
            }
            case "swell" -> {
                for (int i = 0; i < 1_100_000; i++) list.add(new Listed());
            }
            case "litter" -> {
                for (int i = 0; i < 200_000; i++) sink = new Litter();
            }
            case "keep" -> sum(true);
            default -> {
                while (true) list.add(new long[10_000]);
            }
        }
        System.out.println("did " + command);
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = InspectedLeaks.class.getResourceAsStream("InspectedLeaks$Plugin.class").readAllBytes();
        for (int i = 0; i < 7; i++) {
            Class<?> plugin = new Loader().load(bytes);
            if (i < 2) plugins.add(plugin);
        }
        for (int i = 0; i < 100; i++) local.get().add(new Local());
        sum(false);
        List<Object> alsoInFrame = list;
        for (int i = 0; i < 100; i++) alsoInFrame.add(new Listed());
        System.out.println("ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) obey(line);
        alsoInFrame.clear();
    }
}
