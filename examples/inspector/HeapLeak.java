import java.util.HashMap;
import java.util.Map;

/** A server that forgets to forget its sessions. */
public class HeapLeak {
    static class Session {
        final byte[] buffer = new byte[8192];
    }

    static final Map<Integer, Session> sessions = new HashMap<>();

    static void serve(int request) {
        sessions.put(request, new Session());
    }

    public static void main(String[] args) {
        Example.begin();
        for (int request = 0; request < 10_000; request++) {
            serve(request);
            if (request > 500) Example.pause(10);
        }
        Example.stay();
    }
}
