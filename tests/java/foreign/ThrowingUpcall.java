// java: 21+
// flags: --enable-preview --enable-native-access=ALL-UNNAMED
// exit: 1
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.MethodHandles;

/** C cannot take an exception, so one that leaves an upcall ends the VM. */
public class ThrowingUpcall extends ForeignLibrary {
    static int divide(int value) {
        System.out.println("called");
        return 1 / value;
    }

    public static void main(String[] arguments) throws Throwable {
        FunctionDescriptor type = FunctionDescriptor.of(JAVA_INT, JAVA_INT);
        MemorySegment stub = LINKER.upcallStub(
                MethodHandles.lookup().findStatic(ThrowingUpcall.class, "divide", type.toMethodType()), type, Arena.global());
        try {
            function("Apply", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT)).invoke(stub, 0);
        } finally {
            System.out.println("returned");
        }
    }
}
