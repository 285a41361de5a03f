/** Java calls C, which calls Java. All three frames are on one stack. */
public class Callback {
    static native void callBack(int value);

    static void calledBack(int value) {
        System.out.println(value);
        Example.stay();
    }

    public static void main(String[] args) {
        Example.begin();
        System.loadLibrary("callback");
        callBack(21);
    }
}
