// time: javac -- 400
// time: javac-uncached -XX:+IgnoreUnrecognizedVMOptions -XX:-UseAppCache -- 400
// time: javac-small -- 1
// time: javac-interpreted -Xint -- 30
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.zip.CRC32;

/** The JDK's javac on generated sources. Prints a checksum of the class files. */
public class Javac {
    static final String TEMPLATE = """
            import java.util.*;
            import java.util.function.*;
            import java.util.stream.*;

            public class Unit%1$d<T extends Comparable<T>> implements Iterable<T> {
                sealed interface Shape permits Circle, Box {}
                record Circle(double radius) implements Shape {}
                record Box(double width, double height) implements Shape {}
                enum State { EMPTY, OPEN, FULL }

                private final List<T> items = new ArrayList<>();
                private Unit%2$d<String> names;

                @Override public Iterator<T> iterator() {
                    return new Iterator<>() {
                        int next;
                        @Override public boolean hasNext() { return next < items.size(); }
                        @Override public T next() { return items.get(next++); }
                    };
                }

                <K> Map<K, List<String>> group(Function<? super T, ? extends K> key) {
                    return items.stream().sorted(Comparator.reverseOrder()).collect(
                            Collectors.groupingBy(key, Collectors.mapping(
                                    item -> item + "/%1$d", Collectors.toList())));
                }

                static double area(Shape shape) {
                    if (shape instanceof Circle circle) return Math.PI * circle.radius() * circle.radius();
                    return shape instanceof Box box ? box.width() * box.height() : 0;
                }

                int weigh(State state) {
                    int total = names.group(String::length).size();
                    try (Scanner scanner = new Scanner(String.join(" ", names))) {
                        while (scanner.hasNextInt()) total += scanner.nextInt() * %1$d;
                    } catch (IllegalStateException | NoSuchElementException e) {
                        total = -1;
                    }
                    return switch (state) { case EMPTY -> 0; case OPEN -> total; case FULL -> total * 2; };
                }
            }
            """;

    public static void main(String[] args) throws Exception {
        int count = Integer.parseInt(args[0]);
        Path folder = Files.createDirectories(Path.of("javac-" + count));
        Path classes = Files.createDirectories(folder.resolve("classes"));
        List<String> command = new ArrayList<>(List.of("-proc:none", "-d", classes.toString()));
        for (int i = 0; i < count; i++) {
            Path source = folder.resolve("Unit" + i + ".java");
            command.add(Files.writeString(source, TEMPLATE.formatted(i, i / 2)).toString());
        }
        ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow();
        int status = javac.run(System.out, System.err, command.toArray(new String[0]));
        if (status != 0) System.exit(status);

        File[] outputs = classes.toFile().listFiles();
        Arrays.sort(outputs);
        CRC32 checksum = new CRC32();
        for (File output : outputs) {
            checksum.update(Files.readAllBytes(output.toPath()));
            Files.delete(output.toPath());
        }
        System.out.println(outputs.length + " classes, checksum " + checksum.getValue());
    }
}
