// modes: default
// flags: -Xmx128m -XX:+VerifyHeap
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;

/** While native code holds a young array, it stays in place, and collections go on. */
public class HeldYoungArray {
  static Object sink;

  static void collectYoung() {
    var bean = ManagementFactory.getGarbageCollectorMXBeans().get(0);
    for (long count = bean.getCollectionCount(); bean.getCollectionCount() == count; ) {
      sink = new byte[10_000];
    }
  }

  public static void main(String[] args) throws InterruptedException {
    System.loadLibrary("held_array");
    for (int age = 0; age < 2; age++) {
      System.gc();
      int[] held = new int[2];
      if (age > 0) collectYoung();
      Thread holder = new Thread(() -> System.out.println("in time: " + HeldArray.hold(held)));
      holder.start();
      HeldArray.awaitHolder();
      for (int i = 0; i < 3; i++) collectYoung();
      for (int i = 0; i < 6; i++) sink = new byte[30 << 20];
      var weak = new WeakReference<>(sink);
      sink = null;
      System.gc();
      System.out.println("cleared: " + weak.refersTo(null));
      held[1] = 2;
      HeldArray.endHolding();
      holder.join();
      collectYoung();
      System.out.println("stored: " + held[0] + " " + held[1]);
    }
  }
}
