/** Crashes the process from a JNI library. */
public class Crash {
    static native void writeThroughNull();

    static native void abort();

    static native int recurse(int depth);

    public static void main(String[] args) {
        System.loadLibrary("crash");
        if (args[0].equals("abort")) abort();
        if (args[0].equals("overflow")) recurse(0);
        writeThroughNull();
    }
}
