import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.reflect.Array;
import java.lang.reflect.Proxy;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;

/** Makes and drops one kind of thing until its input ends. usage: Churn KIND SHARE_OF_A_CORE */
public class Churn {
    interface Step {
        void run(String unique, int calls) throws Throwable;
    }

    /** In the names of the templates below. Each copy has other digits there. */
    static final String BLANK = "0000000000";
    static final int HOT_EVERY = 50, HOT_CALLS = 100_000, COLD_CALLS = 100;
    static final long BURST_NANOS = 20_000_000;
    static final ThreadLocal<byte[]> LOCAL = ThreadLocal.withInitial(() -> new byte[100]);
    static final String PLUGIN = template("Plugin"), LAMBDAS = template("Lambdas"), FACE = template("Face");
    static volatile int sink;

    static class Loader extends ClassLoader {
        Class<?> define(String template, String unique) {
            byte[] file = copy(template, unique);
            return defineClass(null, file, 0, file.length);
        }
    }

    static String template(String name) {
        try (InputStream in = Churn.class.getResourceAsStream(name + BLANK + ".class")) {
            return new String(in.readAllBytes(), ISO_8859_1);
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    static byte[] copy(String template, String unique) {
        return template.replace(BLANK, unique).getBytes(ISO_8859_1);
    }

    static void call(Object operator, int calls) {
        int value = 0;
        for (int i = 0; i < calls; i++) value = ((IntUnaryOperator) operator).applyAsInt(value + i);
        sink = value;
    }

    static Object instantiate(Class<?> type) throws ReflectiveOperationException {
        var constructor = type.getDeclaredConstructor();
        constructor.setAccessible(true);
        return constructor.newInstance();
    }

    static void loader(String unique, int calls) throws Throwable {
        Class<?> plugin = new Loader().define(PLUGIN, unique);
        Array.newInstance(plugin, 1, 1);
        call(instantiate(plugin), calls);
        call(instantiate(MethodHandles.lookup().defineHiddenClass(copy(PLUGIN, unique), true).lookupClass()), calls);
    }

    static void lambda(String unique, int calls) throws Throwable {
        call(instantiate(new Loader().define(LAMBDAS, unique)), calls);
        MutableCallSite site = new MutableCallSite(MethodHandles.constant(int.class, 0));
        MethodHandle invoker = site.dynamicInvoker();
        for (int i = 0; i < calls; i++) {
            if (i == calls / 2) site.setTarget(MethodHandles.constant(int.class, calls));
            sink = (int) invoker.invokeExact();
        }
    }

    static void proxy(String unique, int calls) {
        Loader loader = new Loader();
        Class<?>[] faces = {loader.define(FACE, unique), IntUnaryOperator.class};
        call(Proxy.newProxyInstance(loader, faces, (proxy, method, arguments) -> arguments[0]), calls);
    }

    static void thread(String unique, int calls) throws InterruptedException {
        Object lock = new Object();
        Thread[] threads = new Thread[4];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = new Thread(null, () -> {
                synchronized (lock) {
                    call((IntUnaryOperator) value -> value + LOCAL.get().length, calls);
                }
            }, unique, (i + 1) << 18);
            threads[i].start();
        }
        for (Thread thread : threads) thread.join();
    }

    static void symbol(String unique, int calls) throws IllegalAccessException {
        sink = unique.intern().length();
        try {
            // The application loader's Java code would keep a lock for each name, on any VM.
            throw new AssertionError(Class.forName("absent" + unique + ".Type", false, null));
        } catch (ClassNotFoundException expected) {
            sink++;
        }
        try {
            throw new AssertionError(
                    MethodHandles.lookup().findStatic(Churn.class, "m" + unique, MethodType.methodType(void.class)));
        } catch (NoSuchMethodException expected) {
            sink++;
        }
    }

    /** Makes and deletes references of each kind, and fails to find a method of that name. */
    static native void references(String unique, byte[] array, boolean attachesThread);

    static void jni(String unique, int calls) {
        references(unique, new byte[256], calls == HOT_CALLS);
    }

    static long cpuMillis() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis();
    }

    public static void main(String[] args) throws Throwable {
        Step step = switch (args[0]) {
            case "loader" -> Churn::loader;
            case "lambda" -> Churn::lambda;
            case "proxy" -> Churn::proxy;
            case "thread" -> Churn::thread;
            case "symbol" -> Churn::symbol;
            case "jni" -> Churn::jni;
            default -> throw new IllegalArgumentException(args[0]);
        };
        if (args[0].equals("jni")) System.loadLibrary("churn");
        double share = Double.parseDouble(args[1]);
        Thread reader = new Thread(() -> {
            try {
                System.in.readAllBytes();
            } catch (IOException e) {
                throw new AssertionError(e);
            }
        });
        reader.setDaemon(true);
        reader.start();

        long steps = 0, start = System.nanoTime();
        while (reader.isAlive()) {
            for (long end = System.nanoTime() + BURST_NANOS; System.nanoTime() < end; steps++) {
                step.run(Long.toString(1_000_000_000 + steps), steps % HOT_EVERY == 0 ? HOT_CALLS : COLD_CALLS);
            }
            // The compiler's and the collector's time counts too.
            Thread.sleep(Math.max(0, (long) (cpuMillis() / share) - (System.nanoTime() - start) / 1_000_000));
        }
        System.out.println(steps);
    }
}

class Plugin0000000000 implements IntUnaryOperator {
    int total0000000000;

    int add0000000000(int value) {
        return total0000000000 += value ^ "text0000000000".length();
    }

    @Override
    public int applyAsInt(int value) {
        return add0000000000(value) >>> 1;
    }
}

class Lambdas0000000000 implements IntUnaryOperator {
    final String name = "lambdas0000000000 " + hashCode();

    @Override
    public int applyAsInt(int value) {
        IntSupplier length = name::length;
        IntUnaryOperator add = other -> other + value;
        return add.applyAsInt(length.getAsInt());
    }
}

interface Face0000000000 {
    Face0000000000 next0000000000(String text);
}
