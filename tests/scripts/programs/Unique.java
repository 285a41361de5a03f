import java.nio.charset.StandardCharsets;

/** Generates a class whose name differs in every run, as a database does for its queries. */
public class Unique {
    static class Query0000000 {}

    static int work(int i) {
        return i * i % 7;
    }

    public static void main(String[] arguments) throws Exception {
        byte[] template = Unique.class.getResourceAsStream("Unique$Query0000000.class").readAllBytes();
        String digits = Long.toString(10_000_000 + ProcessHandle.current().pid()).substring(1);
        String renamed = new String(template, StandardCharsets.ISO_8859_1).replace("0000000", digits);
        new ClassLoader() {
            {
                defineClass(null, renamed.getBytes(StandardCharsets.ISO_8859_1), 0, template.length);
            }
        };
        long total = 0;
        for (int i = 0; i < 1_000_000; i++) total += work(i);
        System.out.println(total);
    }
}
