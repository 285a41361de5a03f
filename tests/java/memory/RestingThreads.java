// flags: -XX:+ExplicitGCInvokesConcurrent -Xmx64m
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;

/**
 * Collections pass over the frames of a thread that has not run. What only those frames hold still
 * survives, and so does what the thread makes once it has run again, however it was waiting.
 */
public class RestingThreads {
  static final int ROUNDS = 3;
  static final Semaphore ready = new Semaphore(0);
  static Object garbage;

  abstract static class Waiter extends Thread {
    int intact;

    abstract void await() throws IOException, InterruptedException;

    abstract void release() throws IOException;

    @Override
    public void run() {
      try {
        for (int round = 0; round < ROUNDS; round++) {
          int[] held = {round, 42};
          WeakReference<int[]> watch = new WeakReference<>(held);
          ready.release();
          await();
          if (watch.get() == held && held[0] == round && held[1] == 42) intact++;
        }
      } catch (IOException | InterruptedException e) {
        throw new AssertionError(e);
      }
    }
  }

  static class Parked extends Waiter {
    final Semaphore permits = new Semaphore(0);

    void await() throws InterruptedException {
      permits.acquire();
    }

    void release() {
      permits.release();
    }
  }

  static class OnMonitor extends Waiter {
    int permits;

    synchronized void await() throws InterruptedException {
      while (permits == 0) wait();
      permits--;
    }

    synchronized void release() {
      permits++;
      notifyAll();
    }
  }

  static class InNativeCode extends Waiter {
    final Pipe pipe = Pipe.open();

    InNativeCode() throws IOException {}

    void await() throws IOException {
      pipe.source().read(ByteBuffer.allocate(1));
    }

    void release() throws IOException {
      pipe.sink().write(ByteBuffer.allocate(1));
    }
  }

  static void collectYoung() {
    WeakReference<Object> young = new WeakReference<>(new Object());
    for (int i = 0; i < 1000 && young.get() != null; i++) garbage = new byte[32 * 1024];
  }

  public static void main(String[] args) throws Exception {
    List<Waiter> waiters = new ArrayList<>(List.of(new Parked(), new OnMonitor(), new InNativeCode()));
    for (Waiter waiter : waiters) waiter.start();
    for (int round = 0; round < ROUNDS; round++) {
      ready.acquire(waiters.size());
      collectYoung();
      // The first cycle makes all old, and the second starts with the threads at rest.
      System.gc();
      System.gc();
      collectYoung();
      for (Waiter waiter : waiters) waiter.release();
    }
    for (Waiter waiter : waiters) {
      waiter.join();
      System.out.println(waiter.getClass().getSimpleName() + " " + waiter.intact);
    }
  }
}
