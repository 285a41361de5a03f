// flags: -Xbatch
// modes: default
import java.util.concurrent.locks.LockSupport;

/** What async-profiler relies on beside its traces. The other half is in sampling_agent.cc. */
public class ProfilerHooks {
  static native boolean hookPark();

  static native int parks();

  static native boolean isDeadWeakZero();

  static native String compiledStacks();

  static int inner(int x) {
    return x * x ^ x >> 3;
  }

  static int outer(int x) {
    x += 5;
    return inner(x) + 1;
  }

  public static void main(String[] args) {
    System.loadLibrary("sampling_agent");
    LockSupport.parkNanos(1);
    System.out.println("park is hooked: " + hookPark());
    int before = parks();
    for (int i = 0; i < 300; i++) {
      LockSupport.unpark(Thread.currentThread());
      LockSupport.park();
    }
    System.out.println("each call is seen: " + (parks() - before >= 300));
    System.out.println("a cleared reference is a zero word: " + isDeadWeakZero());
    int sum = 0;
    for (int i = 0; i < 100_000; i++) sum += outer(i);
    String stacks = compiledStacks().replace("ProfilerHooks.", "");
    System.out.println(stacks.contains(" inner:16<outer:21") + " " + stacks.contains(" outer:20"));
  }
}
