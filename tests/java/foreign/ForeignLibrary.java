// java: 21+
// flags: --enable-preview --enable-native-access=ALL-UNNAMED
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.MethodHandle;
import java.util.Objects;

/** What the tests share: the functions of foreign_functions.cc, and a way to reach every tier. */
class ForeignLibrary {
    static final Linker LINKER = Linker.nativeLinker();
    static final StructLayout LONGS = MemoryLayout.structLayout(JAVA_LONG, JAVA_LONG);
    static final StructLayout REALS = MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_DOUBLE);
    static final StructLayout MIXED = MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_INT, MemoryLayout.paddingLayout(4));
    static final StructLayout LARGE = MemoryLayout.structLayout(JAVA_LONG, JAVA_LONG, JAVA_LONG);
    static final FunctionDescriptor MANY = FunctionDescriptor.of(JAVA_DOUBLE, JAVA_INT, JAVA_DOUBLE, JAVA_LONG,
            JAVA_FLOAT, JAVA_BYTE, JAVA_DOUBLE, JAVA_SHORT, JAVA_DOUBLE, JAVA_INT, JAVA_DOUBLE, JAVA_INT, JAVA_DOUBLE,
            JAVA_LONG, JAVA_DOUBLE, JAVA_INT, JAVA_DOUBLE, JAVA_FLOAT, JAVA_INT);

    static {
        System.loadLibrary("foreign_functions");
    }

    static MethodHandle function(String name, FunctionDescriptor type, Linker.Option... options) {
        return LINKER.downcallHandle(SymbolLookup.loaderLookup().find(name).get(), type, options);
    }

    interface Step {
        Object run() throws Throwable;
    }

    /** Prints the first result, and any later one that differs. */
    static void repeat(String name, Step step) throws Throwable {
        Object first = step.run();
        System.out.println(name + " " + first);
        for (int i = 0; i < 300; i++) {
            Object next = step.run();
            if (!Objects.equals(first, next)) System.out.println(name + " became " + next + " at " + i);
        }
    }
}
