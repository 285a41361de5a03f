import java.nio.file.Files;
import java.nio.file.Path;

/** Prints one fact about the running VM for each argument. Any other word is a property's name. */
public class Show {
    public static void main(String[] args) throws Exception {
        for (String what : args) System.out.println(what + "=" + fact(what));
    }

    static Object fact(String what) throws Exception {
        return switch (what) {
            case "asserts" -> Show.class.desiredAssertionStatus();
            case "processors" -> Runtime.getRuntime().availableProcessors();
            case "opened" -> String.class.getModule().isOpen("java.lang", Show.class.getModule());
            case "loader" -> Show.class.getClassLoader();
            case "maps" -> Files.readString(Path.of("/proc/self/maps"));
            case "child" -> runChild();
            case "collect" -> {
                System.gc();
                yield "done";
            }
            default -> System.getProperty(what);
        };
    }

    static String runChild() throws Exception {
        String java = System.getProperty("java.home") + "/bin/java";
        Process child = new ProcessBuilder(java, "Show", "java.vm.name").start();
        return new String(child.getInputStream().readAllBytes());
    }
}
