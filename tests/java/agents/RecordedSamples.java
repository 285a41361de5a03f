// flags: -Xbatch
// modes: default
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordingFile;

/** The VM's own sampler, beside a host that has signals and system calls of its own. */
public class RecordedSamples {
  static native void takeSignals();

  static native int disturbances(int rounds);

  // For several ticks of the kernel.
  static void work() {
    for (int i = 0; i < 3000; i++) SampledStacks.sink += SampledStacks.split(i);
  }

  public static void main(String[] args) throws Exception {
    System.loadLibrary("sampling_agent");
    takeSignals();
    work();
    Path file = Files.createTempFile("samples", ".jfr");
    try (Recording recording = new Recording()) {
      recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(1));
      recording.enable("jdk.NativeMethodSample").withPeriod(Duration.ofMillis(1));
      recording.start();
      System.out.println("disturbances: " + disturbances(1000));
      Thread brief = new Thread(RecordedSamples::work, "brief");
      brief.start();
      brief.join();
      recording.dump(file);
    }
    boolean isInlined = false, isNative = false;
    for (RecordedEvent event : RecordingFile.readAllEvents(file)) {
      if (!event.hasField("sampledThread")) continue;
      RecordedFrame top = event.getStackTrace().getFrames().get(0);
      String seen =
          String.join(
              " ", event.getThread("sampledThread").getJavaName(), top.getMethod().getName(), top.getType());
      isInlined |= seen.equals("brief mix Inlined");
      isNative |= seen.equals("main disturbances Native");
    }
    Files.delete(file);
    System.out.println("in inlined code with no safepoint: " + isInlined + ", in native code: " + isNative);
  }
}
