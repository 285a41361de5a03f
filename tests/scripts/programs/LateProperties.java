import java.io.File;
import java.util.function.Supplier;

/** Sets properties at the top of main, and shows whether the library has seen them. */
public class LateProperties {
  public static void main(String[] args) throws Exception {
    System.setProperty("jdk.internal.lambda.dumpProxyClasses", args[0]);
    System.getProperties().put("jdk.internal.lambda.disableEagerInitialization", "true");

    Supplier<String> lambda = () -> "dumped ";
    String[] dumped = new File(args[0]).list((folder, name) -> name.startsWith("LateProperties"));
    System.out.println(lambda.get().concat(String.valueOf(dumped.length)));

    // Without eager initialisation, the class of a lambda keeps its one instance in a field.
    System.out.println("fields " + lambda.getClass().getDeclaredFields().length);

    // A class of the platform loader, for which an application image runs more of the library.
    System.out.println(new java.sql.SQLException().getErrorCode());
  }
}
