// modes: default
// flags: -Xmx512m -XX:+StressGCCycles
import java.lang.management.ManagementFactory;

/** While native code holds an old array, it stays in place, and large objects and cycles go on. */
public class HeldArray {
  static Object sink;

  /** Stores 1 in the array once it is told to. False if it has waited in vain. */
  static native boolean hold(int[] array);

  static native void awaitHolder();

  static native void endHolding();

  static long cycles() {
    return ManagementFactory.getGarbageCollectorMXBeans().get(1).getCollectionCount();
  }

  public static void main(String[] args) throws InterruptedException {
    System.loadLibrary("held_array");
    int[] held = new int[1];
    byte[] tooMuchForABriefCollection = new byte[10 << 20];
    cycles();
    System.gc();
    Thread holder = new Thread(() -> System.out.println("in time: " + hold(held)));
    holder.start();
    awaitHolder();
    for (int i = 0; i < 4; i++) sink = new byte[40 << 20];
    for (long end = cycles() + 7; cycles() < end && holder.isAlive(); ) Thread.sleep(1);
    endHolding();
    holder.join();
    System.out.println("stored: " + held[0] + " " + tooMuchForABriefCollection[0]);
  }
}
