// java: 25+
// flags: --enable-preview --enable-native-access=ALL-UNNAMED
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.MethodHandle;

/** Heap segments in registers, on the stack and for errno, while another thread moves objects. */
public class CriticalCalls extends ForeignLibrary {
    static final MethodHandle ADD = function("AddInto",
            FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, ADDRESS, ADDRESS),
            Linker.Option.critical(true), Linker.Option.captureCallState("errno"));
    static final MethodHandle HALVE =
            function("Halve", FunctionDescriptor.of(JAVA_FLOAT, JAVA_FLOAT), Linker.Option.critical(false));

    public static void main(String[] arguments) throws Throwable {
        Thread collector = new Thread(() -> {
            for (int i = 0; i < 3; i++) System.gc();
        });
        MemorySegment outside = Arena.global().allocateFrom(JAVA_INT, 5);
        collector.start();
        repeat("heap", () -> {
            int[] numbers = {0, 100, 0, 0};
            MemorySegment all = MemorySegment.ofArray(numbers);
            ADD.invokeExact(all.asSlice(12), all.asSlice(4), 1L, 2L, 3L, 4L, outside, all.asSlice(8));
            return numbers[2] + " " + numbers[3];
        });
        repeat("plain", () -> (float) HALVE.invokeExact(5f));
        collector.join();
    }
}
