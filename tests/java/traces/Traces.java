import java.util.*;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;

/** What stack traces keep and leave out, from throwables, walkers and other threads. */
public class Traces {
  static class Custom extends RuntimeException {
    Custom() { this(0); }
    Custom(int unused) {}
    @Override public Throwable fillInStackTrace() { return super.fillInStackTrace(); }
  }

  static <T> T below(int depth, Supplier<T> work) {
    return depth == 0 ? work.get() : below(depth - 1, work);
  }

  static int forever(int depth) { return forever(depth + 1) + 1; }

  static Class<?> caller() {
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).getCallerClass();
  }

  public static void main(String[] args) throws Exception {
    System.out.println(Arrays.toString(below(1, () -> new Custom()).getStackTrace()));
    System.out.println(below(1100, Custom::new).getStackTrace().length);
    try {
      new Object().notify();
    } catch (IllegalMonitorStateException e) {
      System.out.println(e.getStackTrace()[0]);
    }
    try {
      forever(0);
    } catch (StackOverflowError e) {
      System.out.println(e + " " + e.getStackTrace().length + " " + e.getStackTrace()[5]);
    }
    try {
      java.util.function.ToIntFunction<String> length = String::length;
      length.applyAsInt(null);
    } catch (NullPointerException e) {
      System.out.println("raised in a hidden frame: " + e.getMessage());
    }

    StackWalker walker = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
    System.out.println(below(1, () -> walker.walk(frames -> frames.toList()).toString()).replaceAll("[$]\\d", ""));
    System.out.println(below(300, () -> walker.<Long>walk(frames -> frames.count())));
    var frame = walker.walk(frames -> frames.findFirst()).get();
    System.out.println(frame.getMethodName() + frame.getDescriptor() + " " + caller());
    StackWalker showsAll = StackWalker.getInstance(StackWalker.Option.SHOW_HIDDEN_FRAMES);
    System.out.println(below(0, () -> showsAll.<Long>walk(frames -> frames.count())));

    CountDownLatch release = new CountDownLatch(1);
    Thread waiter = new Thread() {
      @Override public void run() {
        try {
          release.await();
        } catch (InterruptedException e) {
          throw new AssertionError(e);
        }
      }
    };
    waiter.start();
    while (waiter.getState() != Thread.State.WAITING) Thread.yield();
    StackTraceElement[] trace = waiter.getStackTrace();
    System.out.println(trace[0].getMethodName() + " ... " + trace[trace.length - 1].getMethodName());
    release.countDown();
    waiter.join();
    System.out.println(waiter.getStackTrace().length);
  }
}
