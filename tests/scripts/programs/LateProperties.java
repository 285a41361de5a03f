import java.io.File;
import java.util.Arrays;
import java.util.function.Supplier;

/** Sets properties at the top of main, and shows whether the library has seen them. */
public class LateProperties {
  public static void main(String[] args) throws Exception {
    System.setProperty("jdk.internal.lambda.dumpProxyClasses", args[0]);
    System.getProperties().put("jdk.internal.lambda.disableEagerInitialization", "true");
    for (String key :
        new String[] {
          "java.util.Arrays.useLegacyMergeSort", "jdk.invoke.LambdaMetafactory.dumpProxyClassFiles"
        }) {
      System.setProperty(key, "true");
    }

    Supplier<String> lambda = () -> "dumped ";
    String[] dumped = new File(args[0]).list((folder, name) -> name.startsWith("LateProperties"));
    System.out.println(lambda.get().concat(String.valueOf(dumped.length)));

    // Without eager initialisation, the class of a lambda keeps its one instance in a field.
    System.out.println("fields " + lambda.getClass().getDeclaredFields().length);

    System.out.println(new File("DUMP_LAMBDA_PROXY_CLASS_FILES").exists());

    Arrays.sort(new String[] {"b", "a"}, (first, second) -> printCaller("sorted by "));

    // A class of the platform loader, for which an application image runs more of the library.
    System.out.println(new java.sql.SQLException().getErrorCode());
  }

  private static int printCaller(String label) {
    System.out.println(label.concat(new Throwable().getStackTrace()[2].getClassName()));
    return 0;
  }
}
