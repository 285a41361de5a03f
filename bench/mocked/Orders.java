import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** The code under OrdersTest. */
class Orders {
    interface Payments {
        boolean charge(String customer, long cents);
    }

    static final class Stock {
        private final Map<String, Integer> counts = new HashMap<>();

        int available(String item) {
            return counts.getOrDefault(item, 0);
        }

        void take(String item, int count) {
            counts.merge(item, -count, Integer::sum);
        }
    }

    static class Prices {
        long of(String item) {
            return 100L * item.length();
        }
    }

    private final Payments payments;
    private final Stock stock;
    private final Prices prices;
    private final Supplier<Instant> clock;

    Orders(Payments payments, Stock stock, Prices prices, Supplier<Instant> clock) {
        this.payments = payments;
        this.stock = stock;
        this.prices = prices;
        this.clock = clock;
    }

    /** Gives the time of the sale. */
    Instant place(String customer, String item, int count) {
        if (stock.available(item) < count) throw new IllegalStateException("out of stock");
        long cents = prices.of(item) * count;
        if (!payments.charge(customer, cents)) throw new IllegalStateException("not paid");
        stock.take(item, count);
        return clock.get();
    }
}
