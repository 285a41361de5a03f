import java.util.function.IntSupplier;

/** The receiver that matters comes after four others. */
public class LateReceiver {
    static class Late implements IntSupplier {
        public int getAsInt() { return 5; }
    }

    static int ask(IntSupplier supplier) { return supplier.getAsInt(); }

    public static void main(String[] args) {
        IntSupplier[] early = {() -> 1, () -> 2, () -> 3, () -> 4};
        IntSupplier late = new Late();
        int sum = 0;
        for (int i = 0; i < 200; i++) sum += ask(early[i % 4]);
        for (int i = 0; i < 20_000; i++) sum += ask(late);
        System.out.println("sum " + sum);
    }
}
