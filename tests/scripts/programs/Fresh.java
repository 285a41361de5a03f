import java.io.File;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.TimeZone;
import java.util.TreeSet;

/** Prints all that must be this run's own, whatever image it started from. */
public class Fresh {
  static {
    System.out.println("initialised");
  }

  /** An image has started the common cleaner before the threads of the VM's services. */
  private static String describe(Thread thread) {
    boolean isOfLibrary = Set.of("Reference Handler", "Finalizer").contains(thread.getName());
    return List.of(thread.getName(), thread.getPriority(), thread.getThreadGroup().getName(), thread.isDaemon())
        + (isOfLibrary ? " " + thread.getId() : "");
  }

  public static void main(String[] args) {
    if (args.length > 0) {
      System.out.println(Set.of(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11) + " " + new Random().nextLong());
      return;
    }
    TreeSet<String> lines = new TreeSet<>();
    System.getProperties().forEach((key, value) -> lines.add(key + "=" + value));
    Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> !thread.getName().equals("Common-Cleaner"))
        .forEach(thread -> lines.add("thread " + describe(thread)));
    lines.forEach(System.out::println);
    Thread next = new Thread();
    System.out.println(Thread.currentThread().getId() + " " + next.getId() + " " + next.getName());
    System.out.println(new TreeSet<>(ModuleLayer.boot().modules().stream().map(Module::getName).toList()));
    System.out.println("note " + System.getenv("NOTE"));
    System.out.println(new File("file").getAbsolutePath() + " " + Path.of("path").toAbsolutePath());
    System.out.println(Locale.getDefault() + " " + TimeZone.getDefault().getID());
    System.out.println(Charset.defaultCharset() + " \u00e9 " + String.format("%,.1f", 1234.5));
    System.out.println(Runtime.getRuntime().availableProcessors() + " processors");
    System.out.println(Runtime.getRuntime().maxMemory() + " bytes");
  }
}
