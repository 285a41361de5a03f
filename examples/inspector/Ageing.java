import java.util.ArrayDeque;

/** Much garbage, and a few objects that live long enough to be promoted. */
public class Ageing {
    static class Survivor {
        final byte[] payload = new byte[2048];
    }

    static final ArrayDeque<Survivor> kept = new ArrayDeque<>();
    static byte[] garbage;

    public static void main(String[] args) {
        Example.begin();
        while (true) {
            kept.add(new Survivor());
            if (kept.size() > 2000) kept.remove();
            for (int i = 0; i < 300; i++) garbage = new byte[1024];
            Example.pause(50);
        }
    }
}
