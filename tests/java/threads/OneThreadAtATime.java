// flags: -Xlog:safepoint:file=safepoints.log
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.locks.ReentrantLock;

/** What concerns one thread stops only that thread. */
@SuppressWarnings("deprecation")
public class OneThreadAtATime {
  static final ThreadMXBean BEAN = ManagementFactory.getThreadMXBean();
  static volatile long steps;
  static volatile boolean isOver;
  static volatile Object garbage;

  static void spin() {
    while (!isOver) {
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
    Thread spinner = start("spinner", OneThreadAtATime::spin);
    while (steps == 0) Thread.yield();
    boolean isSeen = true;
    for (int i = 0; i < 20; i++) {
      isSeen &= isIn(spinner.getStackTrace(), "spin");
      isSeen &= isIn(BEAN.getThreadInfo(spinner.getId(), 50).getStackTrace(), "spin");
    }
    System.out.println("seen " + isSeen);

    isOver = true;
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

  static long safepointsForThreads() throws Exception {
    return Files.readAllLines(Path.of("safepoints.log")).stream()
        .filter(line -> line.contains("\"Thread") || line.contains("\"CloseScoped"))
        .count();
  }

  public static void main(String[] arguments) throws Exception {
    runningThread();
    parkedThread();
    System.out.println("safepoints " + safepointsForThreads());
    Thread.getAllStackTraces();
    System.out.println("after a dump of all threads " + safepointsForThreads());
  }
}
