import java.io.FileInputStream;
import java.io.IOException;

/** Prints the resource limits of its process. */
public class Limits {
    public static void main(String[] args) throws IOException {
        new FileInputStream("/proc/self/limits").transferTo(System.out);
    }
}
