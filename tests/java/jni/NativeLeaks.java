// modes: default
/** Native code that never gives back its references or locks gets an error that it can survive. */
public class NativeLeaks {
  static native void leakReferences(Object object);

  static native void leakGlobals(Object object);

  static native void leakLocks(Object object);

  public static void main(String[] args) {
    System.loadLibrary("leaks");
    Object object = new Object();
    try {
      leakReferences(object);
    } catch (OutOfMemoryError e) {
      System.out.println(e.getMessage());
    }
    leakLocks(object);
    System.out.println("still held: " + Thread.holdsLock(object));
    leakGlobals(object);
  }
}
