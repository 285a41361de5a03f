// java: 21+
// flags: -Djdk.virtualThreadScheduler.parallelism=1 -Djdk.virtualThreadScheduler.maxPoolSize=1
import java.util.Collections;
import java.util.List;

public class SampledVirtualStacks {
  static final int DEPTH = 30;
  static long sink;

  static void work() {
    for (int i = 0; i < 300; i++) sink = sink * 31 + i;
  }

  // After each yield most of these frames stay in the heap, until they are returned to.
  static void descend(int depth) {
    if (depth > 1) {
      descend(depth - 1);
      sink++;
      return;
    }
    Thread.yield();
    work();
  }

  static void run() {
    for (int i = 0; i < 100; i++) descend(DEPTH);
    CallTraces.start(Integer.getInteger("count", 10_000), 100);
    while (!CallTraces.isDone()) descend(DEPTH);
  }

  static boolean isAtWork(CallTraces.Trace trace) {
    return trace.methods().contains("SampledVirtualStacks.work");
  }

  public static void main(String[] args) throws Exception {
    Thread.ofVirtual().start(SampledVirtualStacks::run).join();
    List<CallTraces.Trace> traces = CallTraces.collect();
    CallTraces.expectFew("unknown", traces, 0.05, trace -> trace.frames().isEmpty());
    traces.removeIf(trace -> !isAtWork(trace));
    System.out.println("some are at work: " + !traces.isEmpty());
    CallTraces.expectFew(
        "short of frames",
        traces,
        0.5,
        trace -> Collections.frequency(trace.methods(), "SampledVirtualStacks.descend") != DEPTH);
  }
}
