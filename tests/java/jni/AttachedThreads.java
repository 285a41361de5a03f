/** Native threads that attach through the invocation API, call Java and detach. */
public class AttachedThreads {
  static Thread visitor;

  static native void runVisitor(ThreadGroup group, boolean asDaemon, Object lock);

  static void visit() {
    visitor = Thread.currentThread();
    System.out.println(visitor.getName() + " daemon=" + visitor.isDaemon() + " group="
        + visitor.getThreadGroup().getName() + " frames=" + new Throwable().getStackTrace().length);
    System.gc();
  }

  public static void main(String[] args) {
    System.loadLibrary("attached_threads");
    Object lock = new Object();
    for (boolean asDaemon : new boolean[] {false, true}) {
      runVisitor(asDaemon ? new ThreadGroup("guests") : null, asDaemon, lock);
      synchronized (lock) {
        System.out.println("its lock is free, and it is " + visitor.getState());
      }
    }
  }
}
