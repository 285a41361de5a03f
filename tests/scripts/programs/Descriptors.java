/** Takes over the VM's descriptors, and then defines classes and has code optimized. */
public class Descriptors {
    static native void takeOver();

    public static void main(String[] arguments) throws Throwable {
        System.loadLibrary("descriptors");
        long length = 0;
        for (int i = 0; i < 100_000; i++) length += Integer.toString(i).length();
        takeOver();
        Warm.main(arguments);
    }
}
