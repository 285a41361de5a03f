import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Small objects in the heap that each own a megabyte outside it. */
public class Direct {
    static final List<ByteBuffer> buffers = new ArrayList<>();

    public static void main(String[] args) {
        Example.begin();
        while (true) {
            buffers.add(ByteBuffer.allocateDirect(1 << 20));
            if (buffers.size() == 48) buffers.clear();
            Example.pause(250);
        }
    }
}
