// java: 21+
// flags: --enable-preview --enable-native-access=ALL-UNNAMED
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/** Closing must stop a thread in any tier before the memory is gone, though its loop checks nothing. */
public class SharedArenas {
    // So large that the C library gives it back to the system at once.
    static final long SIZE = 33 << 20;
    static volatile Object garbage;

    static void readOne(MemorySegment segment) {
        for (long i = 0; i < segment.byteSize() * segment.byteSize() >> 7 && segment.get(JAVA_BYTE, 8) == 0; i++) {}
    }

    static void increment(MemorySegment segment) {
        for (long at = 0; at < segment.byteSize(); at += 8) segment.set(JAVA_LONG, at, segment.get(JAVA_LONG, at) + 1);
    }

    static void allocate(MemorySegment segment) {
        Object[] kept = new Object[1];
        for (long at = 0; at < segment.byteSize(); at++) kept[0] = new byte[200 + segment.get(JAVA_BYTE, at)];
        garbage = kept;
    }

    static void copy(MemorySegment segment) {
        MemorySegment.copy(segment, 0, segment, 64, Math.min(segment.byteSize() - 64, 1 << 16));
    }

    static void closeUnder(String name, Consumer<MemorySegment> work) throws InterruptedException {
        Arena arena = Arena.ofShared();
        MemorySegment segment = arena.allocate(SIZE, 8);
        Semaphore isWarm = new Semaphore(0);
        Thread worker = new Thread(() -> {
            try {
                for (int i = 0; i < 30; i++) work.accept(segment.asSlice(0, 128));
                isWarm.release();
                for (;;) work.accept(segment);
            } catch (IllegalStateException e) {
                System.out.println(name + ": " + e.getMessage());
            }
        });
        worker.start();
        isWarm.acquire();
        Thread.sleep(20);
        arena.close();
        worker.join();
    }

    static void tryToUse(MemorySegment segment) {
        try {
            increment(segment);
        } catch (RuntimeException e) {
            System.out.println(e);
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        closeUnder("read", SharedArenas::readOne);
        closeUnder("increment", SharedArenas::increment);
        closeUnder("allocate", SharedArenas::allocate);
        closeUnder("copy", SharedArenas::copy);

        Arena confined = Arena.ofConfined();
        MemorySegment segment = confined.allocate(128, 8);
        for (int i = 0; i < 100; i++) increment(segment);
        Thread stranger = new Thread(() -> tryToUse(segment));
        stranger.start();
        stranger.join();
        System.out.println(segment.get(JAVA_LONG, 0));
        confined.close();
        tryToUse(segment);
    }
}
