import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Defines and drops 60 MB of distinct classes, and prints how many MB of shared memory it then has. */
public class ClassChurn {
    static class Part0000000 {
        static final String TEN = "0123456789";
        static final String HUNDRED = TEN + TEN + TEN + TEN + TEN + TEN + TEN + TEN + TEN + TEN;
        static final String LONG = HUNDRED + HUNDRED + HUNDRED + HUNDRED + HUNDRED + HUNDRED + HUNDRED;
        static final String LONGER = LONG + LONG + LONG + LONG + LONG + LONG + LONG;
    }

    public static void main(String[] arguments) throws Exception {
        byte[] template = ClassChurn.class.getResourceAsStream("ClassChurn$Part0000000.class").readAllBytes();
        String text = new String(template, StandardCharsets.ISO_8859_1);
        for (int i = 0; i < 10_000; i++) {
            byte[] bytes = text.replace("0000000", Integer.toString(1_000_000 + i)).getBytes(StandardCharsets.ISO_8859_1);
            new ClassLoader() {
                {
                    defineClass(null, bytes, 0, bytes.length);
                }
            };
        }
        long shared = 0;
        for (String line : Files.readAllLines(Path.of("/proc/self/maps"))) {
            String[] parts = line.split("[- ]", 3);
            if (parts[2].startsWith("rw-s")) shared += Long.parseLong(parts[1], 16) - Long.parseLong(parts[0], 16);
        }
        System.out.println(shared >> 20);
    }
}
