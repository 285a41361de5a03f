// longest: service -- -Xmx1g 400 / -Xmx7g 4000
import java.util.SplittableRandom;

/**
 * Builds so many megabytes of accounts, and then answers requests as fast as it can, until it has
 * replaced as much as calls for a collection of the old generation. A request makes garbage, and one
 * in four replaces an account.
 */
public class Service {
    record Booking(long amount, Booking earlier) {}

    record Account(String name, long[] totals, Booking newest) {}

    static final int ACCOUNT_BYTES = 512, PAGE = 1024;

    static Account open(int number, SplittableRandom random) {
        Booking newest = null;
        for (int i = 0; i < 7; i++) newest = new Booking(random.nextInt(1000), newest);
        return new Account("account " + number, new long[30], newest);
    }

    static Account lastDraft;

    public static void main(String[] args) {
        int count = (int) ((Long.parseLong(args[0]) << 20) / ACCOUNT_BYTES / PAGE * PAGE);
        SplittableRandom random = new SplittableRandom(1);
        Account[][] pages = new Account[count / PAGE][PAGE];
        for (int i = 0; i < count; i++) pages[i / PAGE][i % PAGE] = open(i, random);
        System.out.println("built");
        long sum = 0;
        for (long request = 0; request < 4L * Math.max(count, 4_000_000); request++) {
            int number = random.nextInt(count);
            lastDraft = open(number, random);
            sum += lastDraft.newest().amount();
            if (request % 4 == 0) pages[number / PAGE][number % PAGE] = lastDraft;
        }
        System.out.println(sum);
    }
}
