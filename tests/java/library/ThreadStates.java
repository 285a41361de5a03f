import java.util.concurrent.locks.LockSupport;

/** A thread's states from birth to death, and the rule by which the VM exits. */
public class ThreadStates {
  static final Object lock = new Object();
  static volatile boolean released;

  static void await(Thread thread, Thread.State state) {
    while (thread.getState() != state) Thread.yield();
    System.out.println(state);
  }

  static void passThroughStates() {
    try {
      synchronized (lock) {
        lock.wait();
      }
    } catch (InterruptedException e) {
      System.out.println("wait interrupted");
    }
    try {
      Thread.sleep(Long.MAX_VALUE);
    } catch (InterruptedException e) {
      System.out.println(e.getMessage());
    }
    while (!released) LockSupport.park();
    throw new IllegalStateException("uncaught");
  }

  public static void main(String[] args) throws Exception {
    Thread main = Thread.currentThread();
    System.out.println(main.getName() + " " + main.getPriority() + " " + main.getThreadGroup().getName());
    System.out.println(main.getThreadGroup().getParent());

    Thread worker = new Thread(ThreadStates::passThroughStates);
    worker.setUncaughtExceptionHandler((thread, e) -> System.out.println(e));
    await(worker, Thread.State.NEW);
    synchronized (lock) {
      worker.start();
      await(worker, Thread.State.BLOCKED);
    }
    await(worker, Thread.State.WAITING);
    System.out.println(Thread.getAllStackTraces().containsKey(worker));
    worker.interrupt();
    while (worker.getState() != Thread.State.TIMED_WAITING) Thread.yield();
    worker.interrupt();
    while (worker.getState() != Thread.State.WAITING) Thread.yield();
    released = true;
    LockSupport.unpark(worker);
    worker.join();
    await(worker, Thread.State.TERMINATED);
    System.out.println(worker.isAlive());
    System.out.println(worker.getThreadGroup());

    Thread daemon = new Thread(() -> { while (true) LockSupport.park(); });
    daemon.setDaemon(true);
    daemon.start();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
    new Thread(() -> await(main, Thread.State.TERMINATED)).start();
  }
}
