/** Crashes the process from a JNI library. */
public class Crash {
    static native void writeThroughNull();

    static native void abort();

    public static void main(String[] args) {
        System.loadLibrary("crash");
        if (args[0].equals("abort")) abort();
        writeThroughNull();
    }
}
