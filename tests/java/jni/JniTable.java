import java.nio.ByteBuffer;

/** Drives jni_table.cc, which calls each function of the JNI table. */
public class JniTable {
  interface Named {
    default String name() { return "named"; }
    String label();
  }

  abstract static class Base implements Named {
    boolean z; byte b; char c; short s; int i; volatile long j; float f; double d; Object l;
    static boolean sz; static byte sb; static char sc; static short ss; static int si;
    static long sj; static float sf; static double sd; static Object sl;

    boolean echo(boolean x) { return x; }
    byte echo(byte x) { return x; }
    char echo(char x) { return x; }
    short echo(short x) { return x; }
    int echo(int x) { return x; }
    long echo(long x) { return x; }
    float echo(float x) { return x; }
    double echo(double x) { return x; }
    Object echo(Object x) { return x; }
    void mark(int x) { i = x; }

    static boolean same(boolean x) { return x; }
    static byte same(byte x) { return x; }
    static char same(char x) { return x; }
    static short same(short x) { return x; }
    static int same(int x) { return x; }
    static long same(long x) { return x; }
    static float same(float x) { return x; }
    static double same(double x) { return x; }
    static Object same(Object x) { return x; }
    static void markClass(int x) { si = x; }
  }

  /** Each override gives zero, which tells a virtual call from a nonvirtual one. */
  static class Mute extends Base {
    Mute(int i, double d, Object l) { this.i = i; this.d = d; this.l = l; }
    public String label() { return "mute"; }
    boolean echo(boolean x) { return false; }
    byte echo(byte x) { return 0; }
    char echo(char x) { return 0; }
    short echo(short x) { return 0; }
    int echo(int x) { return 0; }
    long echo(long x) { return 0; }
    float echo(float x) { return 0; }
    double echo(double x) { return 0; }
    Object echo(Object x) { return null; }
    void mark(int x) { i = 0; }
  }

  static class Spare {}

  static class Quiet extends RuntimeException {
    static int printed;
    @Override public void printStackTrace() { printed++; }
  }

  static native void members(Object mute);
  static native void classes(byte[] spare, ClassLoader loader);
  static native void arrays(ByteBuffer onHeap);
  static native void strings();
  static native void references();
  static native void exceptions();
  static native void registration();
  static native int registered();
  static native double many(byte b, double d0, long j, float f0, Object none, double d1, char c,
      float f1, String text, double d2, short s, double d3, boolean z, double d4, int i, double d5,
      float f2, double d6);
  static native boolean wideBoolean(int bits);
  static native byte wideByte(int bits);
  static native char wideChar(int bits);
  static native short wideShort(int bits);
  static native int over_loaded(int[] values);
  static native int over_loaded(String text);
  static native int größe();
  static native int descend(int depth);
  native synchronized boolean holdsOwnLock();
  static native synchronized void throwLocked();
  static native void unwritten(int[] values, String text);

  static int climb(int depth) { return depth == 0 ? 0 : descend(depth - 1) + 1; }
  static void fail() { throw new IllegalStateException("from Java"); }

  public static void main(String[] args) throws Exception {
    System.loadLibrary("jni_table");
    members(new Mute(0, 0, null));
    try (var in = JniTable.class.getResourceAsStream("JniTable$Spare.class")) {
      classes(in.readAllBytes(), new ClassLoader(null) {});
    }
    arrays(ByteBuffer.allocate(1));
    strings();
    references();
    exceptions();
    registration();
    System.out.println(many((byte) -1, 0.5, 1L << 40, 0.25f, null, 1, '\uffff', 2, "four", 3,
        (short) -300, 4, true, 5, -7, 6, 7, 8));
    System.out.println(wideBoolean(0x100) + " " + wideBoolean(2) + " " + wideByte(0x180) + " "
        + (int) wideChar(-1) + " " + wideShort(0x18000));
    System.out.println(over_loaded(new int[3]) + " " + over_loaded("ab") + " " + größe());
    System.out.println(climb(50) + " " + new JniTable().holdsOwnLock());
    try {
      climb(Integer.MAX_VALUE);
    } catch (StackOverflowError e) {
      System.out.println("overflow through native frames");
    }
    try {
      throwLocked();
    } catch (IllegalStateException e) {
      System.out.println(e.getStackTrace()[1] + " " + Thread.holdsLock(JniTable.class));
    }
    try {
      unwritten(null, null);
    } catch (UnsatisfiedLinkError e) {
      System.out.println(e.getMessage());
    }
  }
}
