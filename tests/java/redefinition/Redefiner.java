import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.util.function.UnaryOperator;

/** The JVMTI functions of redefining_agent.cc. Each gives the name of its error. */
final class Redefiner {
    /** It sees StringJoiner, and the classes whose names start with Hooked. */
    static UnaryOperator<byte[]> hook;

    static {
        System.loadLibrary("redefining_agent");
    }

    static native String startHook();
    static native String redefineAll(Class<?>[] classes, byte[][] files);
    static native String retransform(Class<?> type);
    static native void remember(Method method);
    static native Object callRemembered(Object receiver);
    static native String describeCaller();
    static native String namesNearRemembered();

    private static byte[] transform(byte[] file) { return hook.apply(file); }

    static String attempt(Class<?> type, byte[] file) {
        return redefineAll(new Class<?>[] {type}, new byte[][] {file});
    }

    static void redefine(Class<?> type, byte[] file) {
        String error = attempt(type, file);
        if (!error.equals("NONE")) throw new IllegalStateException(error);
    }

    /** Gives a class the code of another, whose name is as long. */
    static void redefineAs(Class<?> type, String other) {
        redefine(type, swap(fileOf(other), other, type.getName()));
    }

    static byte[] fileOf(String name) {
        try (InputStream in = ClassLoader.getSystemResourceAsStream(name + ".class")) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static byte[] swap(byte[] file, String from, String to) {
        return new String(file, ISO_8859_1).replace(from, to).getBytes(ISO_8859_1);
    }
}
