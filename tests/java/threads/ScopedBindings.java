// java: 21+
// flags: --enable-preview
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Scoped values in hot code, across switches, and after errors that skip their undoing. */
public class ScopedBindings {
    static final ScopedValue<Integer> NUMBER = ScopedValue.newInstance();
    static final AtomicInteger wrong = new AtomicInteger();

    static void expect(int number) {
        if (NUMBER.get() != number) wrong.incrementAndGet();
    }

    static void rebind(int own, int turns) {
        for (int turn = 0; turn < turns; turn++) {
            int inner = own + turn;
            expect(own);
            ScopedValue.where(NUMBER, inner).run(() -> {
                expect(inner);
                if (inner % 8 == 0) Thread.yield();
                expect(inner);
            });
            expect(own);
        }
    }

    static int endless() { return endless() + 1; }

    static void overflowIf(boolean overflows, int number) {
        try {
            if (overflows) endless();
        } catch (StackOverflowError e) {
            // The bindings must now be found in the frames, inlined or not.
        }
        expect(number);
    }

    static void bindEndlessly(int depth) {
        try {
            ScopedValue.where(NUMBER, depth + 1).run(() -> bindEndlessly(depth + 1));
        } catch (StackOverflowError e) {
            // This may overflow too, and then the caller checks.
            if (NUMBER.get() != depth) wrong.incrementAndGet();
        }
    }

    static void overflows() {
        for (int i = 0; i < 8000; i++) {
            int number = i;
            ScopedValue.where(NUMBER, number).run(() -> overflowIf(number % 2000 == 0, number));
        }
        ScopedValue.where(NUMBER, 0).run(() -> bindEndlessly(0));
        System.out.println("wrong " + wrong + ", bound " + NUMBER.isBound());
    }

    public static void main(String[] args) throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            int own = i * 100_000;
            threads.add(Thread.startVirtualThread(() -> ScopedValue.where(NUMBER, own).run(() -> rebind(own, 3000))));
        }
        for (Thread thread : threads) thread.join();
        System.out.println("wrong " + wrong);
        overflows();
        Thread.startVirtualThread(ScopedBindings::overflows).join();
    }
}
