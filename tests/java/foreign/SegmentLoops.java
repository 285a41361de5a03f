// java: 21+
// flags: --enable-preview --enable-native-access=ALL-UNNAMED
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.util.*;

/** Loops whose checks are made before them give the same results, and fail on the same turn. */
public class SegmentLoops {
    interface Loop {
        long run(MemorySegment target, MemorySegment source, long from, long to);
    }

    static long sum(MemorySegment target, MemorySegment source, long from, long to) {
        long sum = 0;
        for (long i = from; i < to; i++) sum += source.getAtIndex(JAVA_INT, i);
        return sum;
    }

    static long byOffset(MemorySegment target, MemorySegment source, long from, long to) {
        for (long at = 4 * from; at < 4 * to; at += 4) target.set(JAVA_INT, at, source.get(JAVA_INT, at) * 3 + 1);
        return 0;
    }

    static long downwards(MemorySegment target, MemorySegment source, long from, long to) {
        for (long i = to - 1; i >= from; i--) target.setAtIndex(JAVA_INT, i, source.getAtIndex(JAVA_INT, i) ^ 5);
        return 0;
    }

    static long intCounter(MemorySegment target, MemorySegment source, long from, long to) {
        for (int i = (int) from; i < to; i++) target.set(JAVA_SHORT, i * 2, (short) (source.get(JAVA_SHORT, i * 2) + 9));
        return 0;
    }

    static long reals(MemorySegment target, MemorySegment source, long from, long to) {
        for (long i = from; i < to; i++) target.setAtIndex(JAVA_FLOAT, i, source.getAtIndex(JAVA_FLOAT, i) * 0.5f);
        return 0;
    }

    static long byThree(MemorySegment target, MemorySegment source, long from, long to) {
        long hash = 0;
        for (long i = from; i + 1 <= to; i += 3) hash = 31 * hash + source.getAtIndex(JAVA_INT, to - 1 - i);
        return hash;
    }

    static MemorySegment fill(MemorySegment segment) {
        for (long i = 0; i < segment.byteSize() / 4; i++) segment.setAtIndex(JAVA_FLOAT, i, i);
        return segment;
    }

    static String attempt(Loop loop, MemorySegment target, MemorySegment source, long from, long to) {
        String result;
        try {
            result = Long.toString(loop.run(target, source, from, to));
        } catch (RuntimeException | InternalError e) {
            result = e.getClass().getSimpleName();
        }
        return result + "/" + Arrays.hashCode(target.toArray(JAVA_BYTE));
    }

    static void truncatedFile(Arena arena) throws Exception {
        try (FileChannel file = FileChannel.open(Path.of("mapped"), StandardOpenOption.CREATE, StandardOpenOption.READ,
                StandardOpenOption.WRITE)) {
            MemorySegment mapped = fill(file.map(FileChannel.MapMode.READ_WRITE, 0, 8192, arena));
            MemorySegment kept = mapped.asSlice(0, 4096);
            for (int i = 0; i < 40; i++) inPlace(mapped, 256);
            file.truncate(4096);
            System.out.println("truncated " + attempt((t, s, from, to) -> inPlace(s, to), kept, mapped, 0, 2048));
        }
    }

    static long inPlace(MemorySegment segment, long count) {
        for (long i = 0; i < count; i++) segment.setAtIndex(JAVA_INT, i, segment.getAtIndex(JAVA_INT, i) + 1);
        return 0;
    }

    public static void main(String[] arguments) throws Exception {
        List<Loop> loops = List.of(SegmentLoops::sum, SegmentLoops::byOffset, SegmentLoops::downwards,
                SegmentLoops::intCounter, SegmentLoops::reals, SegmentLoops::byThree);
        // Only the first failure of a loop meets code without checks, so each has another.
        long[][] failures = {{1L << 62, (1L << 62) + 9}, {90, 101}, {-1, 50}, {Integer.MAX_VALUE - 9, Integer.MAX_VALUE},
                {0, Long.MAX_VALUE}, {0, 103}};
        Random random = new Random(1);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment[] sorts = {arena.allocate(400, 8), Arena.global().allocate(400, 8), MemorySegment.ofArray(new int[100])};
            MemorySegment large = fill(arena.allocate(4 * 70_000, 8));
            for (int n = 0; n < loops.size(); n++) {
                Loop loop = loops.get(n);
                for (MemorySegment segment : sorts) fill(segment);
                long hash = 0;
                for (int i = 0; i < 60; i++) {
                    MemorySegment target = sorts[random.nextInt(n < 2 ? 2 : 3)];
                    MemorySegment source = sorts[random.nextInt(n < 2 ? 2 : 3)];
                    hash = 31 * hash + loop.run(target, source, i % 10 == 0 ? 200 : random.nextInt(20), 100 - random.nextInt(20));
                }
                MemorySegment a = fill(sorts[0]), b = fill(sorts[1]);
                System.out.println(n + ": " + hash + " " + attempt(loop, a, b, 0, 100)
                        + "\n  overlapping " + attempt(loop, a.asSlice(8), a, 0, 98) + " " + attempt(loop, b, b.asSlice(8), 0, 98)
                        + (n % 2 == 0 ? "\n  long " + attempt(loop, large, large, 3, 70_000) : "")
                        + "\n  out of bounds " + attempt(loop, a, b, failures[n][0], failures[n][1])
                        + "\n  misaligned " + attempt(loop, a, b.asSlice(1), 0, 50));
            }
            truncatedFile(arena);
        }
    }
}
