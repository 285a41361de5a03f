/** Makes one of the mistakes of misuse.cc. */
public class Misuse {
    static int total;
    long size;

    static native Object make(String mistake, Misuse object, int[] numbers);

    static void take(long first, double second, Object third) {}

    public static void main(String[] args) throws InterruptedException {
        System.loadLibrary("misuse");
        for (String mistake : args) make(mistake, new Misuse(), new int[4]);
        System.out.println("sound: " + Guest.isSound());
        System.out.println("sound in a new thread: " + Guest.isSoundInNewThread());
    }
}
