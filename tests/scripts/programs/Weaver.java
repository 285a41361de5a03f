import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.tools.attach.VirtualMachine;
import java.lang.instrument.*;
import java.security.ProtectionDomain;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.Supplier;
import java.util.jar.JarFile;

/** A Java agent, and the program that it works on. Its option says what it does to Woven. */
public class Weaver implements ClassFileTransformer {
    static final Set<String> seen = new ConcurrentSkipListSet<>();
    static Instrumentation instrumentation;
    static String option, word = System.getenv("WORD");

    public static void premain(String given, Instrumentation tools) {
        if ("fail".equals(given)) throw new IllegalStateException("premain fails");
        option = given;
        instrumentation = tools;
        tools.addTransformer(new Weaver(), true);
    }

    public static void agentmain(String given, Instrumentation tools) { premain(given == null || given.isEmpty() ? System.getProperty("option", "swap") : given, tools); }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
        if (old == null && name != null) seen.add(name);
        if (option.equals("library") && "java/util/concurrent/Phaser".equals(name)) return swap(file, "parties = ", "invitees: ");
        if ("java/text/SimpleDateFormat".equals(name)) {
            if (option.equals("library")) return swap(file, "Illegal pattern", "Unheard-of code");
            if (option.equals("reshape")) return swap(file, "compiledPattern", "compiledPicture");
        }
        if (!"Woven".equals(name)) return null;
        if (option.equals("throw")) throw new IllegalStateException("the transformer fails");
        if (option.equals("break")) return Arrays.copyOf(file, 40);
        return option.equals("swap") || old != null ? swap(file, "as compiled", word) : null;
    }

    static byte[] swap(byte[] file, String from, String to) { return new String(file, ISO_8859_1).replace(from, to).getBytes(ISO_8859_1); }

    static String hot() {
        String text = "";
        for (int i = 0; i < 100_000; i++) text = Woven.text();
        return text + ", " + Woven.lazily().get();
    }

    public static void main(String[] args) throws Exception {
        for (String step : args) {
            switch (step) {
                case "show" -> System.out.println("Woven is " + hot());
                case "attach" -> VirtualMachine.attach(String.valueOf(ProcessHandle.current().pid())).loadAgent("agent.jar");
                case "retransform" -> instrumentation.retransformClasses(Woven.class);
                case "library" -> {
                    System.out.println(new Phaser() + " " + Object.class.getModule().canRead(Weaver.class.getModule()));
                    for (String name : List.of("java/util/concurrent/ThreadPoolExecutor", "java/util/stream/Collectors", "java/sql/Date")) {
                        Class.forName(name.replace('/', '.'));
                        System.out.println(name + (seen.contains(name) ? " was shown" : " was missed"));
                    }
                }
                case "date" -> {
                    try {
                        new java.text.SimpleDateFormat("q");
                    } catch (IllegalArgumentException e) {
                        System.out.println(e.getMessage());
                    }
                }
                case "boot" -> {
                    instrumentation.appendToBootstrapClassLoaderSearch(new JarFile("woven.jar"));
                    System.out.println("its loader is " + Woven.class.getClassLoader());
                }
                default -> throw new IllegalArgumentException(step);
            }
        }
    }
}
