// time: first-lambdas
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The start of a program that uses streams, records and formatting once each. */
public class Lambdas {
    record Word(String text, int length) {}

    public static void main(String[] args) {
        var byLength = List.of("pour", "steep", "brew", "grind").stream()
                .map(text -> new Word(text, text.length()))
                .collect(Collectors.groupingBy(Word::length, TreeMap::new, Collectors.toList()));
        byLength.forEach((length, words) -> System.out.printf("%d: %s%n", length, "" + words));
    }
}
