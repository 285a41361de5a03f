import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.concurrent.ForkJoinPool;

/** Properties that main sets take effect, although the VM may have started from an image. */
public class LateProperties {
  public static String caller() {
    return new Throwable().getStackTrace()[1].getClassName();
  }

  public static void main(String[] args) throws Exception {
    System.setProperty("java.util.Arrays.useLegacyMergeSort", "true");
    System.setProperty("sun.reflect.inflationThreshold", "0");
    System.setProperty("java.util.concurrent.ForkJoinPool.common.parallelism", "7");

    Arrays.sort(new Integer[] {2, 1}, (a, b) -> {
      System.out.println(new Throwable().getStackTrace()[1].getMethodName());
      return a - b;
    });
    Method caller = LateProperties.class.getMethod("caller");
    caller.invoke(null);
    System.out.println(caller.invoke(null).toString().contains("Generated"));
    System.out.println(ForkJoinPool.getCommonPoolParallelism());
  }
}
