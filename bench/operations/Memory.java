import java.lang.ref.Cleaner;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import sun.misc.Unsafe;

/** Allocation, arrays, references, Unsafe and the collections. */
class Memory extends Group {
    static class Sheep implements Cloneable {
        long age;
        Object name = "Dolly";

        Object copy() throws CloneNotSupportedException {
            return clone();
        }
    }

    static class Lamb extends Sheep {
        int weight;
    }

    static final Unsafe UNSAFE;

    static {
        try {
            Field field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            UNSAFE = (Unsafe) field.get(null);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    @Override
    void measure() throws Throwable {
        allocation();
        arrays();
        references();
        unsafe();
        collections();
    }

    private void allocation() throws Throwable {
        Sheep[] flock = {new Sheep(), new Lamb()};
        Object[][] arrays = {new String[12], new Integer[12], new Object[12], new Runnable[12]};
        List<String> list = new ArrayList<>(List.of("a", "b", "c", "d", "e"));
        time("object", n -> { for (int i = 0; i < n; i++) escaped = new Lamb(); return n; });
        time("array", n -> { for (int i = 0; i < n; i++) escaped = new int[i & 31]; return n; });
        time("array-4k", n -> { for (int i = 0; i < n; i++) escaped = new long[512]; return n; });
        time("array-1m", n -> { for (int i = 0; i < n; i++) escaped = new byte[1 << 20]; return n; });
        time("matrix", n -> { for (int i = 0; i < n; i++) escaped = new double[4][4]; return n; });
        time("matrix-varying", n -> {
            for (int i = 0; i < n; i++) escaped = new int[2 + (i & 7)][3 + (i & 3)];
            return n;
        });
        time("matrix-large", n -> { for (int i = 0; i < n; i++) escaped = new int[100][100]; return n; });
        time("cube", n -> { for (int i = 0; i < n; i++) escaped = new byte[2][3][4]; return n; });
        time("ragged", n -> { for (int i = 0; i < n; i++) escaped = new int[5][]; return n; });
        time("clone", n -> { for (int i = 0; i < n; i++) escaped = flock[0].copy(); return n; });
        time("clone-varying", n -> { for (int i = 0; i < n; i++) escaped = flock[i & 1].copy(); return n; });
        time("clone-arrays", n -> { for (int i = 0; i < n; i++) escaped = arrays[i & 3].clone(); return n; });
        time("copy-of", n -> { for (int i = 0; i < n; i++) escaped = Arrays.copyOf(arrays[i & 3], 16); return n; });
        time("copy-of-range", n -> {
            for (int i = 0; i < n; i++) escaped = Arrays.copyOfRange(arrays[i & 3], 2, 9);
            return n;
        });
        time("to-array", n -> { for (int i = 0; i < n; i++) escaped = list.toArray(); return n; });
        time("to-typed-array", n -> { for (int i = 0; i < n; i++) escaped = list.toArray(new String[0]); return n; });
        time("identity-hash", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += System.identityHashCode(flock[i & 1]) == 0 ? 0 : 1;
            return s;
        });
        time("first-hash", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += new Object().hashCode() == 0 ? 0 : 1;
            return s;
        });
    }

    private void arrays() throws Throwable {
        int[] ints = new Random(1).ints(1000).toArray(), sorted = IntStream.range(0, 1000).toArray(), work = ints.clone();
        long[] longs = new Random(2).longs(1000).toArray(), sameLongs = longs.clone();
        double[] doubles = new Random(3).doubles(1000).toArray(), sameDoubles = doubles.clone();
        byte[] bytes = new byte[1000], sameBytes = new byte[1000];
        short[] shorts = new short[1000];
        float[] floats = new float[1000];
        Object[] objects = new Object[200], things = {"a", 1, new StringBuilder(), 2.0};
        String[] strings = new String[200];
        Comparable<?>[] comparables = new Comparable<?>[4];
        Integer[] boxes = Arrays.stream(ints, 0, 200).boxed().toArray(Integer[]::new);
        time("copy-8", n -> { for (int i = 0; i < n; i++) System.arraycopy(ints, i & 7, work, 0, 8); return n; });
        time("copy-100-bytes", n -> {
            for (int i = 0; i < n; i++) System.arraycopy(bytes, i & 7, sameBytes, 0, 100);
            return n;
        });
        time("copy-1000", n -> { for (int i = 0; i < n; i++) System.arraycopy(ints, 0, work, 0, 1000); return n; });
        time("copy-references", n -> {
            for (int i = 0; i < n; i++) System.arraycopy(strings, 0, objects, 0, 200);
            return n;
        });
        time("copy-checked", n -> {
            for (int i = 0; i < n; i++) System.arraycopy(objects, 0, strings, 0, 200);
            return n;
        });
        time("copy-range", n -> {
            for (int i = 0; i < n; i++) escaped = Arrays.copyOfRange(bytes, i & 7, 50);
            return n;
        });
        time("fill-few", n -> { for (int i = 0; i < n; i++) Arrays.fill(work, 0, 6, i); return n; });
        time("fill-doubles", n -> { for (int i = 0; i < n; i++) Arrays.fill(sameDoubles, i); return n; });
        time("fill-floats", n -> { for (int i = 0; i < n; i++) Arrays.fill(floats, i); return n; });
        time("fill-shorts", n -> { for (int i = 0; i < n; i++) Arrays.fill(shorts, 1, 999, (short) i); return n; });
        time("fill-references", n -> { for (int i = 0; i < n; i++) Arrays.fill(objects, null); return n; });
        time("store-checked", n -> {
            for (int i = 0; i < n; i++) ((Object[]) comparables)[i & 3] = things[i >> 2 & 3];
            return n;
        });
        time("equal-longs", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Arrays.equals(longs, sameLongs) ? 1 : 0;
            return s;
        });
        time("mismatch", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Arrays.mismatch(bytes, sameBytes);
            return s;
        });
        time("compare-unsigned", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Arrays.compareUnsigned(bytes, 0, 16, sameBytes, i & 7, 16 + (i & 7));
            return s;
        });
        time("hash-longs", n -> { long s = 0; for (int i = 0; i < n; i++) s += Arrays.hashCode(longs); return s; });
        time("hash-boxes", n -> { long s = 0; for (int i = 0; i < n; i++) s += Arrays.hashCode(boxes); return s; });
        time("search", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Arrays.binarySearch(sorted, i & 1023);
            return s;
        });
        time("sort-ints", n -> { for (int i = 0; i < n; i++) Arrays.sort(ints.clone()); return n; });
        time("sort-longs", n -> { for (int i = 0; i < n; i++) Arrays.sort(longs.clone()); return n; });
        time("sort-doubles", n -> { for (int i = 0; i < n; i++) Arrays.sort(doubles.clone()); return n; });
        time("sort-boxes", n -> {
            for (int i = 0; i < n; i++) Arrays.sort(boxes.clone(), Comparator.reverseOrder());
            return n;
        });
    }

    private void references() throws Throwable {
        Object referent = this;
        WeakReference<Object> weak = new WeakReference<>(referent);
        SoftReference<Object> soft = new SoftReference<>(referent);
        Cleaner cleaner = Cleaner.create();
        Map<Object, Integer> weakMap = new WeakHashMap<>(Map.of(referent, 1));
        time("weak-get", n -> { for (int i = 0; i < n; i++) escaped = weak.get(); return n; });
        time("soft-get", n -> { for (int i = 0; i < n; i++) escaped = soft.get(); return n; });
        time("refers-to", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += weak.refersTo(referent) ? 1 : 0;
            return s;
        });
        time("weak-clear", n -> { for (int i = 0; i < n; i++) new WeakReference<>(referent).clear(); return n; });
        time("weak-map", n -> { long s = 0; for (int i = 0; i < n; i++) s += weakMap.get(referent); return s; });
        time("cleaner", n -> { for (int i = 0; i < n; i++) cleaner.register(referent, () -> {}).clean(); return n; });
    }

    private void unsafe() throws Throwable {
        long address = UNSAFE.allocateMemory(8192), first = Unsafe.ARRAY_BYTE_BASE_OFFSET;
        byte[] bytes = new byte[4096];
        int[] ints = new int[64];
        Class<?>[] types = {Sheep.class, Lamb.class};
        ByteBuffer direct = ByteBuffer.allocateDirect(1024), other = ByteBuffer.allocateDirect(1024);
        time("unsafe-long", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) { UNSAFE.putLong(address + (i & 63) * 8, i); s += UNSAFE.getLong(address); }
            return s;
        });
        time("unsafe-copy-32", n -> {
            for (int i = 0; i < n; i++) UNSAFE.copyMemory(bytes, first, null, address, 32);
            return n;
        });
        time("unsafe-copy-4k", n -> {
            for (int i = 0; i < n; i++) UNSAFE.copyMemory(address, address + 4096, 4096);
            return n;
        });
        time("unsafe-set-64", n -> { for (int i = 0; i < n; i++) UNSAFE.setMemory(address, 64, (byte) i); return n; });
        time("unsafe-allocate", n -> {
            for (int i = 0; i < n; i++) UNSAFE.freeMemory(UNSAFE.allocateMemory(64));
            return n;
        });
        time("unsafe-instance", n -> {
            for (int i = 0; i < n; i++) escaped = UNSAFE.allocateInstance(types[i & 1]);
            return n;
        });
        time("direct-get-bytes", n -> {
            for (int i = 0; i < n; i++) escaped = direct.get(0, bytes, 0, 100);
            return n;
        });
        time("direct-swapped-ints", n -> {
            for (int i = 0; i < n; i++) escaped = direct.asIntBuffer().put(ints);
            return n;
        });
        time("direct-mismatch", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += direct.mismatch(other);
            return s;
        });
        ByteBuffer message = ByteBuffer.allocate(64);
        time("message-in-heap", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) {
                message.clear().put((byte) 1).putInt(i).putShort((short) 7).putLong(s).flip();
                s += message.get() + message.getInt() + message.getShort() + (message.getLong() & 1);
            }
            return s;
        });
        time("records-in-direct", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) {
                for (other.clear(); other.remaining() >= 15; ) other.put((byte) 1).putInt(i).putShort((short) 7).putLong(i);
                for (other.flip(); other.hasRemaining(); ) s += other.get() + other.getInt() + other.getShort() + other.getLong();
            }
            return s;
        });
        time("direct-slice", n -> { for (int i = 0; i < n; i++) escaped = direct.slice(i & 63, 64); return n; });
        time("direct-allocate", n -> {
            for (int i = 0; i < n; i++) escaped = ByteBuffer.allocateDirect(64);
            return n;
        });
    }

    private void collections() throws Throwable {
        List<Integer> list = IntStream.range(0, 100).boxed().collect(Collectors.toList());
        Map<String, Integer> byName = list.stream().collect(Collectors.toMap(k -> "key" + k, k -> k));
        String[] keys = byName.keySet().toArray(String[]::new);
        Map<Object, Integer> byIdentity = new IdentityHashMap<>(byName);
        TreeMap<String, Integer> tree = new TreeMap<>(byName);
        ArrayDeque<Integer> deque = new ArrayDeque<>(list);
        PriorityQueue<Integer> queue = new PriorityQueue<>(list);
        BitSet bits = BitSet.valueOf(new Random(4).longs(8).toArray());
        time("list-grow", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) {
                List<Object> grown = new ArrayList<>(); for (int k = 0; k < 50; k++) grown.add(this); escaped = grown;
            }
            return s;
        });
        time("list-iterate", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) for (int value : list) s += value;
            return s;
        });
        time("list-shift", n -> { for (int i = 0; i < n; i++) list.add(list.remove(0)); return n; });
        time("map-get", n -> { long s = 0; for (int i = 0; i < n; i++) s += byName.get(keys[i & 63]); return s; });
        time("map-iterate", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) {
                for (Map.Entry<String, Integer> entry : byName.entrySet()) s += entry.getValue();
            }
            return s;
        });
        time("map-copy", n -> { for (int i = 0; i < n; i++) escaped = new HashMap<>(byName); return n; });
        time("identity-map", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += byIdentity.get(keys[i & 63]);
            return s;
        });
        time("tree-get", n -> { long s = 0; for (int i = 0; i < n; i++) s += tree.get(keys[i & 63]); return s; });
        time("deque", n -> { for (int i = 0; i < n; i++) deque.addLast(deque.pollFirst()); return n; });
        time("priority-queue", n -> { for (int i = 0; i < n; i++) queue.add(queue.poll() + 100 & 127); return n; });
        time("bit-set", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) for (int k = bits.nextSetBit(0); k >= 0; k = bits.nextSetBit(k + 1)) s++;
            return s;
        });
        time("stream-sum", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += IntStream.range(0, 100).filter(k -> k % 3 == 0).map(k -> k * k).sum();
            return s;
        });
        time("stream-to-list", n -> {
            for (int i = 0; i < n; i++) escaped = list.stream().map(k -> k + 1).toList();
            return n;
        });
        time("stream-to-map", n -> {
            for (int i = 0; i < n; i++) escaped = list.stream().collect(Collectors.toMap(k -> k, k -> k));
            return n;
        });
        time("stream-partition", n -> {
            for (int i = 0; i < n; i++) {
                escaped = list.stream().collect(Collectors.partitioningBy(k -> k > 50, Collectors.counting()));
            }
            return n;
        });
        time("stream-joining", n -> {
            for (int i = 0; i < n; i++) escaped = Arrays.stream(keys).collect(Collectors.joining(","));
            return n;
        });
    }
}
