// flags: -agentlib:early_agent
import java.nio.file.*;

/** An agent that asks for it can change the very first class, and add to both search paths. */
public class EarlyLoadHook {
    static native String firstClass();

    public static class Booted {}

    public static void main(String[] args) throws Exception {
        System.loadLibrary("early_agent");
        System.out.println(firstClass());
        try {
            new Object().wait(1, -1);
        } catch (IllegalArgumentException e) {
            System.out.println(e.getMessage());
        }
        System.out.println(System.getProperty("java.class.path").endsWith(":for-system"));
        String file = "EarlyLoadHook$Booted.class";
        Files.copy(EarlyLoadHook.class.getResourceAsStream(file), Files.createDirectory(Path.of("for-boot")).resolve(file));
        System.out.println(Class.forName("EarlyLoadHook$Booted").getClassLoader());
    }
}
