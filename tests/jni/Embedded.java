/** What embedder.cc calls in the VM that it creates. */
public class Embedded {
  static Thread visitor;

  static void visit() {
    visitor = Thread.currentThread();
    System.out.println(visitor.getName() + " daemon=" + visitor.isDaemon() + " group="
        + visitor.getThreadGroup().getName() + " frames=" + new Throwable().getStackTrace().length);
  }

  static boolean visitorIsAlive() { return visitor.isAlive(); }

  static void start() {
    System.out.println(System.getProperty("greeting"));
    Thread main = Thread.currentThread();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
    new Thread(() -> {
      try {
        main.join();
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
      System.out.println("the last thread is waited for");
    }).start();
  }
}
