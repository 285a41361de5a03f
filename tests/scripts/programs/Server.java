import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;

/** Listens, says on which port, and stays until its input ends. */
public class Server {
    public static void main(String[] arguments) throws Exception {
        ServerSocket socket = new ServerSocket(Integer.parseInt(arguments[0]), 5, InetAddress.getLoopbackAddress());
        Files.writeString(Path.of("port"), Integer.toString(socket.getLocalPort()));
        System.out.println(String.format("listening since %tY", LocalDate.EPOCH));
        System.in.read();
    }
}
