import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.*;

/** Sends malformed requests to the attach socket that it is given, and prints each reply. */
public class BadRequests {
    static void send(String socket, String what, String request) throws IOException {
        String reply = "";
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            try {
                channel.write(ByteBuffer.wrap(request.getBytes()));
                channel.shutdownOutput();
                reply = new String(Channels.newInputStream(channel).readAllBytes());
            } catch (IOException hungUp) {
                // The VM need not read a request to its end before it refuses it.
            }
        }
        System.out.println(what + ": " + reply.replace('\n', ' ').strip());
    }

    public static void main(String[] args) throws IOException {
        send(args[0], "bad version", "7\0jcmd\0help\0\0\0");
        send(args[0], "unknown operation", "1\0absent\0\0\0\0");
        send(args[0], "cut short", "1\0jcmd\0");
        send(args[0], "too long", "1\0jcmd\0" + "x".repeat(100_000) + "\0\0\0");
    }
}
