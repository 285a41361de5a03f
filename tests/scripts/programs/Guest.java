/** What the program tests/scripts/embedder.cc asks of the VM that it embeds. */
public class Guest {
    static int[] nothing;
    static volatile double one = 1, three = 3, smallest = Double.MIN_NORMAL;
    static volatile boolean result;

    static boolean catchesNull() {
        try {
            return nothing.length < 0;
        } catch (NullPointerException e) {
            return true;
        }
    }

    static boolean dividesAsJava() {
        return Double.doubleToRawLongBits(one / three) == 0x3fd5555555555555L
                && Double.doubleToRawLongBits(smallest / 2) == 1L << 51
                && Double.isInfinite(one / (one - one));
    }

    static boolean isSound() {
        return catchesNull() && dividesAsJava();
    }

    static boolean isSoundInNewThread() throws InterruptedException {
        result = false;
        Thread thread = new Thread(() -> result = isSound());
        thread.start();
        thread.join();
        return result;
    }

    static boolean isSoundInInitializer() {
        return Initialized.WAS_SOUND;
    }

    static class Initialized {
        static final boolean WAS_SOUND = isSound();
    }

    static boolean overflows() {
        try {
            return !recurse();
        } catch (StackOverflowError e) {
            return true;
        }
    }

    static boolean recurse() {
        return recurse() & recurse();
    }

    static boolean exits() {
        System.exit(7);
        return false;
    }
}
