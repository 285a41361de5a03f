/** Crashes the process from a JNI library. */
public class Crash {
    static native void writeThroughNull();

    static native void abort();

    static native void fatal();

    static native int recurse(int depth);

    public static void main(String[] args) {
        System.loadLibrary("crash");
        if (args[0].equals("abort")) abort();
        if (args[0].equals("overflow")) recurse(0);
        if (args[0].equals("fatal")) fatal();
        if (args[0].equals("exhaust")) System.out.println(new byte[Integer.MAX_VALUE]);
        writeThroughNull();
    }
}
