// time: words -- 6000000
// tooled: tooled-words -- 6000000
// time: words-interpreted -Xint -- 200000
import java.util.HashMap;
import java.util.Map;
import java.util.Random;

/** Strings, boxing, hash maps and sorting: finds the commonest of many random words. */
public class Words {
    public static void main(String[] args) {
        Random random = new Random(1);
        Map<String, Integer> counts = new HashMap<>();
        for (int left = Integer.parseInt(args[0]); left > 0; left--) {
            StringBuilder word = new StringBuilder();
            for (int length = 2 + random.nextInt(4); length > 0; length--) {
                word.append((char) ('a' + random.nextInt(9)));
            }
            counts.merge(word.toString(), 1, Integer::sum);
        }
        var order = Map.Entry.<String, Integer>comparingByValue().reversed()
                .thenComparing(Map.Entry.comparingByKey());
        System.out.println(counts.entrySet().stream().sorted(order).limit(3).toList());
    }
}
