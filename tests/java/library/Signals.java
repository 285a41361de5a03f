import java.util.concurrent.Semaphore;
import sun.misc.Signal;
import sun.misc.SignalHandler;

/** Signals that Java code handles, and those that it may not. */
public class Signals {
  public static void main(String[] args) throws Exception {
    Semaphore delivered = new Semaphore(0);
    Signal signal = new Signal("WINCH");
    SignalHandler handler =
        received -> {
          System.out.println(Thread.currentThread().getName());
          delivered.release();
        };
    System.out.println(Signal.handle(signal, handler) == SignalHandler.SIG_DFL);
    for (int i = 0; i < 2; i++) {
      Signal.raise(signal);
      delivered.acquire();
    }
    System.out.println(Signal.handle(signal, SignalHandler.SIG_IGN) == handler);
    for (String name : new String[] {"SEGV", "QUIT", "KILL", "NONE"}) {
      try {
        Signal.handle(new Signal(name), handler);
      } catch (IllegalArgumentException e) {
        System.out.println(e.getMessage());
      }
    }
  }
}
