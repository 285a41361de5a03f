/** The versions and functions that the JNI has gained since Java 17. */
public class NewerJni {
  static native void versions(int feature);
  static native void threads(Object platform, Object virtual);
  static native void lengths(String text, long bytes);

  public static void main(String[] args) throws Exception {
    System.loadLibrary("newer_jni");
    int feature = Runtime.version().feature();
    versions(feature);
    if (feature >= 21) {
      Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
      Runnable nothing = () -> {};
      threads(Thread.currentThread(), Class.forName("java.lang.Thread$Builder")
          .getMethod("unstarted", Runnable.class).invoke(builder, nothing));
    }
    if (feature >= 24) {
      lengths("", 0);
      lengths("a\0\u00e9\u4e2d\ud83d\ude00", 14);
    }
    System.out.println("done");
  }
}
