// java: 17
// flags: --add-modules jdk.incubator.foreign -Xlog:safepoint:file=safepoints.log
import jdk.incubator.foreign.MemoryAccess;
import jdk.incubator.foreign.MemorySegment;
import jdk.incubator.foreign.ResourceScope;

/** As OneThreadAtATime, for what later libraries have dropped. */
@SuppressWarnings({"deprecation", "removal"})
public class OneThreadStopped extends OneThreadAtATime {
  static void stoppedThread() throws Exception {
    Thread spinner = start("spinner", () -> {
      try {
        spin();
      } catch (ThreadDeath death) {
        System.out.println("stopped");
      }
    });
    while (steps == 0) Thread.yield();
    spinner.suspend();
    long before = steps;
    System.gc();
    System.out.println("suspended " + BEAN.getThreadInfo(spinner.getId()).isSuspended());
    System.out.println("still " + (steps == before));
    spinner.resume();
    while (steps == before) Thread.yield();
    spinner.stop();
    spinner.join();
  }

  static void sharedScope() throws Exception {
    ResourceScope scope = ResourceScope.newSharedScope();
    MemorySegment segment = MemorySegment.allocateNative(8, scope);
    steps = 0;
    Thread reader = start("reader", () -> {
      try {
        for (;; Thread.yield()) steps += 1 + MemoryAccess.getInt(segment);
      } catch (IllegalStateException closed) {
        System.out.println("reader sees the scope closed");
      }
    });
    while (steps == 0) Thread.yield();
    while (scope.isAlive()) {
      try {
        scope.close();
      } catch (IllegalStateException inUse) {
        Thread.yield();
      }
    }
    reader.join();
  }

  public static void main(String[] arguments) throws Exception {
    stoppedThread();
    sharedScope();
    System.out.println("safepoints " + safepointsForThreads());
  }
}
