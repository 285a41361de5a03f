import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.DecimalFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.logging.LogRecord;
import java.util.logging.Level;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Loading, linking, serialization, monitoring, and threads that wait for each other. */
class Services extends Group {
    static class Sample {
        static int add(int a, int b) {
            return a + b;
        }
    }

    static class Definer extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    private int count;
    private boolean isAsked;

    synchronized void increment() {
        count++;
    }

    synchronized void await(boolean asked) throws InterruptedException {
        while (isAsked != asked) wait();
        isAsked = !asked;
        notifyAll();
    }

    static byte[] serialize(Object object) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(object);
        }
        return bytes.toByteArray();
    }

    /** Runs the loop on this thread and on one other. */
    static long inPair(ExecutorService pool, int turns, Loop own, Loop other) throws Throwable {
        var done = pool.submit(() -> {
            try {
                return other.run(turns);
            } catch (Throwable e) {
                throw new AssertionError(e);
            }
        });
        return own.run(turns) + done.get();
    }

    @Override
    void measure() throws Throwable {
        linking();
        streams();
        monitoring();
        waiting();
    }

    private void linking() throws Throwable {
        byte[] bytes = Services.class.getResourceAsStream("Services$Sample.class").readAllBytes();
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodHandle add = lookup.findStatic(Sample.class, "add", MethodType.methodType(int.class, int.class, int.class));
        Class<?>[] interfaces = {Runnable.class};
        time("define-class", n -> { for (int i = 0; i < n; i++) escaped = new Definer().define(bytes); return n; });
        time("define-hidden", n -> {
            for (int i = 0; i < n; i++) escaped = lookup.defineHiddenClass(bytes, true);
            return n;
        });
        time("missing-class", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) {
                try { Class.forName("java.lang.Missing"); } catch (ClassNotFoundException e) { s++; }
            }
            return s;
        });
        time("adapt-handle", n -> {
            for (int i = 0; i < n; i++) {
                escaped = MethodHandles.insertArguments(add, 0, i).asType(MethodType.genericMethodType(1));
            }
            return n;
        });
        time("spread-handle", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += (int) add.asSpreader(int[].class, 2).invoke(new int[] {i, 1});
            return s;
        });
        time("new-proxy", n -> {
            for (int i = 0; i < n; i++) {
                escaped = Proxy.newProxyInstance(null, interfaces, (self, method, arguments) -> null);
            }
            return n;
        });
        time("set-accessible", n -> {
            for (int i = 0; i < n; i++) {
                Sample.class.getDeclaredMethod("add", int.class, int.class).setAccessible(true);
            }
            return n;
        });
        time("enclosing-method", n -> {
            for (int i = 0; i < n; i++) escaped = lookup.getClass().getEnclosingMethod();
            return n;
        });
        time("member-classes", n -> {
            for (int i = 0; i < n; i++) escaped = Services.class.getDeclaredClasses();
            return n;
        });
        time("package", n -> { for (int i = 0; i < n; i++) escaped = Services.class.getPackage(); return n; });
    }

    private void streams() throws Throwable {
        Object data = new ArrayList<>(List.of("text", 1, 2.5, new float[16]));
        byte[] serialized = serialize(data);
        PrintStream printer = new PrintStream(OutputStream.nullOutputStream());
        ByteArrayOutputStream collected = new ByteArrayOutputStream();
        DataOutputStream binary = new DataOutputStream(collected);
        DecimalFormat decimal = new DecimalFormat("#,##0.00");
        StringBuffer buffer = new StringBuffer();
        Path folder = Path.of(".");
        time("serialize", n -> { long s = 0; for (int i = 0; i < n; i++) s += serialize(data).length; return s; });
        time("deserialize", n -> {
            for (int i = 0; i < n; i++) {
                escaped = new ObjectInputStream(new ByteArrayInputStream(serialized)).readObject();
            }
            return n;
        });
        time("print-line", n -> { for (int i = 0; i < n; i++) printer.println("a line of text"); return n; });
        time("write-data", n -> {
            for (int i = 0; i < n; i++) {
                collected.reset(); binary.writeInt(i); binary.writeLong(i); binary.writeUTF("text");
            }
            return n;
        });
        time("shared-buffer", n -> {
            for (int i = 0; i < n; i++) { buffer.setLength(0); buffer.append('a').append('b').append("cd"); }
            return n;
        });
        time("decimal-format", n -> { for (int i = 0; i < n; i++) escaped = decimal.format(i * 1.25); return n; });
        time("compile-pattern", n -> {
            for (int i = 0; i < n; i++) escaped = Pattern.compile("(\\w+)@([a-z]+)\\.org");
            return n;
        });
        time("log-record", n -> {
            for (int i = 0; i < n; i++) escaped = new LogRecord(Level.INFO, "text").getSourceMethodName();
            return n;
        });
        time("file-attributes", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Files.isDirectory(folder) ? 1 : 0;
            return s;
        });
    }

    private void monitoring() throws Throwable {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        long id = Thread.currentThread().getId();
        time("thread-time", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += threads.getCurrentThreadCpuTime() < 0 ? 0 : 1;
            return s;
        });
        time("thread-allocation", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) {
                s += ((com.sun.management.ThreadMXBean) threads).getThreadAllocatedBytes(id) < 0 ? 0 : 1;
            }
            return s;
        });
        time("thread-info", n -> { for (int i = 0; i < n; i++) escaped = threads.getThreadInfo(id); return n; });
        time("heap-usage", n -> { for (int i = 0; i < n; i++) escaped = memory.getHeapMemoryUsage(); return n; });
        time("total-memory", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Runtime.getRuntime().totalMemory() < 0 ? 0 : 1;
            return s;
        });
        time("all-traces", n -> { for (int i = 0; i < n; i++) escaped = Thread.getAllStackTraces(); return n; });
        time("set-name", n -> { for (int i = 0; i < n; i++) Thread.currentThread().setName("main"); return n; });
    }

    private void waiting() throws Throwable {
        ExecutorService pool = Executors.newSingleThreadExecutor();
        Loop incrementing = n -> { for (int i = 0; i < n; i++) increment(); return n; };
        Loop asking = n -> { for (int i = 0; i < n; i++) await(false); return n; };
        Loop answering = n -> { for (int i = 0; i < n; i++) await(true); return n; };
        time("contended-lock", n -> inPair(pool, 1000 * n, incrementing, incrementing));
        time("wait-and-notify", n -> inPair(pool, n, asking, answering));
        time("submit-and-get", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += pool.submit(() -> 1).get();
            return s;
        });
        time("parallel-stream", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += IntStream.range(0, 1000).parallel().sum();
            return s;
        });
        time("sleep-zero", n -> { for (int i = 0; i < n; i++) Thread.sleep(0); return n; });
        pool.shutdown();
    }
}
