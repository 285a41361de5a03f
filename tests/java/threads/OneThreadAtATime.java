// java: 17
// flags: --add-modules jdk.incubator.foreign -Xlog:safepoint:file=safepoints.log
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.locks.ReentrantLock;
import jdk.incubator.foreign.MemoryAccess;
import jdk.incubator.foreign.MemorySegment;
import jdk.incubator.foreign.ResourceScope;

/** What concerns one thread stops only that thread. */
@SuppressWarnings({"deprecation", "removal"})
public class OneThreadAtATime {
  static final ThreadMXBean BEAN = ManagementFactory.getThreadMXBean();
  static volatile long steps;
  static volatile Object garbage;

  static void spin() {
    for (;;) {
      if (++steps % 64 == 0) {
        garbage = new int[8];
        Thread.yield();
      }
    }
  }

  static boolean isIn(StackTraceElement[] trace, String method) {
    return Arrays.stream(trace).anyMatch(frame -> frame.getMethodName().equals(method));
  }

  static Thread start(String name, Runnable body) {
    Thread thread = new Thread(body, name);
    thread.start();
    return thread;
  }

  static void runningThread() throws Exception {
    Thread spinner = start("spinner", () -> {
      try {
        spin();
      } catch (ThreadDeath death) {
        System.out.println("stopped");
      }
    });
    while (steps == 0) Thread.yield();
    boolean isSeen = true;
    for (int i = 0; i < 20; i++) {
      isSeen &= isIn(spinner.getStackTrace(), "spin");
      isSeen &= isIn(BEAN.getThreadInfo(spinner.getId(), 50).getStackTrace(), "spin");
    }
    System.out.println("seen " + isSeen);

    spinner.suspend();
    long before = steps;
    System.gc();
    System.out.println("suspended " + BEAN.getThreadInfo(spinner.getId()).isSuspended());
    System.out.println("still " + (steps == before));
    spinner.resume();
    while (steps == before) Thread.yield();
    spinner.stop();
    spinner.join();
    System.out.println("frames when dead " + spinner.getStackTrace().length);
  }

  static void parkedThread() throws Exception {
    ReentrantLock lock = new ReentrantLock();
    lock.lock();
    Thread waiter = start("waiter", () -> {
      synchronized (OneThreadAtATime.class) {
        lock.lock();
      }
    });
    while (!lock.hasQueuedThreads() || waiter.getState() != Thread.State.WAITING) Thread.yield();
    ThreadInfo info = BEAN.getThreadInfo(new long[] {waiter.getId()}, true, false)[0];
    System.out.println("waits for " + info.getLockOwnerName());
    System.out.println("holds " + info.getLockedMonitors()[0].getClassName());
    lock.unlock();
    waiter.join();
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

  static long safepointsForThreads() throws Exception {
    return Files.readAllLines(Path.of("safepoints.log")).stream()
        .filter(line -> line.contains("\"Thread") || line.contains("\"CloseScoped"))
        .count();
  }

  public static void main(String[] arguments) throws Exception {
    runningThread();
    parkedThread();
    sharedScope();
    System.out.println("safepoints " + safepointsForThreads());
    Thread.getAllStackTraces();
    System.out.println("after a dump of all threads " + safepointsForThreads());
  }
}
