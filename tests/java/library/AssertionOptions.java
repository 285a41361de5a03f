// flags: -ea:... -da:AssertionOptions$Quiet -ea:java.util... -da:java.util.zip... -ea:java.util.zip.CRC32

/** The closest option on the command line decides whether a class has assertions. */
public class AssertionOptions {
  static class Quiet {}

  static void printStatuses() {
    Class<?>[] types = {
      AssertionOptions.class, Quiet.class, String.class, java.util.concurrent.Future.class,
      java.util.zip.Adler32.class, java.util.zip.CRC32.class
    };
    for (Class<?> type : types) System.out.println(type.desiredAssertionStatus());
  }

  public static void main(String[] args) {
    printStatuses();
    // From here on the loader answers, from its own copy of the options.
    AssertionOptions.class.getClassLoader().setClassAssertionStatus("Other", true);
    printStatuses();
  }
}
