import java.io.File;
import java.nio.charset.Charset;
import java.nio.file.Path;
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

  public static void main(String[] args) {
    if (args.length > 0) {
      System.out.println(Set.of(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11) + " " + new Random().nextLong());
      return;
    }
    TreeSet<String> lines = new TreeSet<>();
    System.getProperties().forEach((key, value) -> lines.add(key + "=" + value));
    Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> !thread.getName().equals("Common-Cleaner"))
        .forEach(thread -> lines.add("thread " + thread));
    lines.forEach(System.out::println);
    System.out.println("note " + System.getenv("NOTE"));
    System.out.println(new File("file").getAbsolutePath() + " " + Path.of("path").toAbsolutePath());
    System.out.println(Locale.getDefault() + " " + TimeZone.getDefault().getID());
    System.out.println(Charset.defaultCharset() + " \u00e9 " + String.format("%,.1f", 1234.5));
    System.out.println(Runtime.getRuntime().availableProcessors() + " processors");
    System.out.println(Runtime.getRuntime().maxMemory() + " bytes");
  }
}
