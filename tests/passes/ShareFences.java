import java.util.concurrent.atomic.AtomicInteger;

public class ShareFences {
    static final AtomicInteger COUNT = new AtomicInteger();
    static volatile int first, second;
    static int plain;

    // GRAPH: twoStores after ShareFences
    // CHECK: StoreField.*first.* ordered
    // CHECK: StoreField.*second.* volatile
    static void twoStores(int value) {
        first = value;
        plain++;
        second = value;
    }

    // GRAPH: beforeUpdate after ShareFences
    // CHECK: StoreField.*first.* ordered
    // CHECK: GetAndAdd
    static void beforeUpdate(int value) {
        first = value;
        COUNT.incrementAndGet();
    }

    // GRAPH: withLoadBetween after ShareFences
    // CHECK: StoreField.*first.* volatile
    static void withLoadBetween(int value) {
        first = value;
        second = COUNT.get();
    }

    // GRAPH: withCheckBetween after ShareFences
    // CHECK: StoreField.*first.* volatile
    static void withCheckBetween(int value) {
        first = value;
        second = 100 / value;
    }

    public static void main(String[] args) {
        for (int i = 1; i < 1000; i++) {
            twoStores(i);
            beforeUpdate(i);
            withLoadBetween(i);
            withCheckBetween(i);
        }
    }
}
