import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.ByteOrder;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.IntUnaryOperator;

/** Classes, reflection, handles and privileged calls. */
class Reflecting extends Group {
    @Deprecated
    public static class Counter {
        public static int shared;
        public volatile int value;
        public Object label = "label";

        public int plus(int x) {
            return value + x;
        }

        public static long mix(int a, long b, String c) {
            return a + b + c.length();
        }
    }

    record Pair(int number, String text) {}

    record Wide(long a, double b, boolean c, String d, Pair e, char f) {}

    static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
    static final VarHandle INTS = MethodHandles.arrayElementVarHandle(int[].class);
    static final VarHandle LONGS_IN_BYTES = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    static final VarHandle VALUE;
    static final MethodHandle PLUS, GUARDED, THROUGH_SITE, CATCHING;
    static final Method PLUS_METHOD;
    static final Field VALUE_FIELD;

    static boolean isEven(Counter counter, int x) {
        return x % 2 == 0;
    }

    static {
        try {
            VALUE = LOOKUP.findVarHandle(Counter.class, "value", int.class);
            PLUS_METHOD = Counter.class.getMethod("plus", int.class);
            VALUE_FIELD = Counter.class.getField("value");
            PLUS = LOOKUP.unreflect(PLUS_METHOD);
            MethodType test = PLUS.type().changeReturnType(boolean.class);
            GUARDED = MethodHandles.guardWithTest(LOOKUP.findStatic(Reflecting.class, "isEven", test), PLUS,
                    MethodHandles.empty(PLUS.type()));
            CATCHING = MethodHandles.catchException(PLUS, Error.class,
                    MethodHandles.empty(MethodType.methodType(int.class, Error.class)));
            CallSite site = new MutableCallSite(PLUS);
            THROUGH_SITE = site.dynamicInvoker();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    @Override
    void measure() throws Throwable {
        classes();
        arrays();
        members();
        handles();
        records();
    }

    private void classes() throws Throwable {
        Class<?>[] types = {String.class, ArrayList.class, List.class, long[].class};
        Object[] things = {"x", new ArrayList<>(), new long[1], TimeUnit.DAYS};
        ClassValue<String> names = new ClassValue<>() {
            @Override
            protected String computeValue(Class<?> type) {
                return type.getName();
            }
        };
        ClassLoader loader = getClass().getClassLoader();
        time("superclass", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += types[i & 3].getSuperclass() == Object.class ? 1 : 0;
            return s;
        });
        time("is-hidden", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += types[i & 3].isHidden() ? 2 : 1;
            return s;
        });
        time("is-record", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += types[i & 3].isRecord() ? 2 : 1;
            return s;
        });
        time("is-enum", n -> { long s = 0; for (int i = 0; i < n; i++) s += types[i & 3].isEnum() ? 2 : 1; return s; });
        time("is-instance", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += types[i & 3].isInstance(things[i >> 2 & 3]) ? 2 : 1;
            return s;
        });
        time("modifiers", n -> { long s = 0; for (int i = 0; i < n; i++) s += types[i & 3].getModifiers(); return s; });
        time("name", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += things[i & 3].getClass().getName().length();
            return s;
        });
        time("simple-name", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += things[i & 3].getClass().getSimpleName().length();
            return s;
        });
        time("component-type", n -> {
            for (int i = 0; i < n; i++) escaped = types[i & 3].getComponentType();
            return n;
        });
        time("array-type", n -> { for (int i = 0; i < n; i++) escaped = types[i & 3].arrayType(); return n; });
        time("interfaces", n -> { for (int i = 0; i < n; i++) escaped = types[i & 3].getInterfaces(); return n; });
        time("declaring-class", n -> {
            for (int i = 0; i < n; i++) escaped = Map.Entry.class.getDeclaringClass();
            return n;
        });
        time("is-anonymous", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += types[i & 3].isAnonymousClass() ? 2 : 1;
            return s;
        });
        time("nest-host", n -> { for (int i = 0; i < n; i++) escaped = types[i & 3].getNestHost(); return n; });
        time("class-loader", n -> { for (int i = 0; i < n; i++) escaped = types[i & 3].getClassLoader(); return n; });
        time("protection-domain", n -> {
            for (int i = 0; i < n; i++) escaped = Counter.class.getProtectionDomain();
            return n;
        });
        time("for-name", n -> {
            for (int i = 0; i < n; i++) escaped = Class.forName("Group", true, loader);
            return n;
        });
        time("load-class", n -> {
            for (int i = 0; i < n; i++) escaped = loader.loadClass("java.lang.String");
            return n;
        });
        time("get-method", n -> {
            for (int i = 0; i < n; i++) escaped = Counter.class.getMethod("plus", int.class);
            return n;
        });
        time("declared-fields", n -> {
            for (int i = 0; i < n; i++) escaped = Counter.class.getDeclaredFields();
            return n;
        });
        time("annotation", n -> {
            for (int i = 0; i < n; i++) escaped = Counter.class.getAnnotation(Deprecated.class);
            return n;
        });
        time("class-value", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += names.get(types[i & 3]).length();
            return s;
        });
        time("enum-value-of", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += TimeUnit.valueOf("SECONDS").ordinal();
            return s;
        });
        time("enum-values", n -> { long s = 0; for (int i = 0; i < n; i++) s += TimeUnit.values().length; return s; });
    }

    private void arrays() throws Throwable {
        Class<?>[] types = {String.class, int.class, List.class, long[].class};
        Object[] arrays = {new int[4], new String[4], new long[4], new Object[4]};
        time("array-new", n -> { for (int i = 0; i < n; i++) escaped = Array.newInstance(types[i & 3], 3); return n; });
        time("array-new-matrix", n -> {
            for (int i = 0; i < n; i++) escaped = Array.newInstance(types[i & 3], 2, 3);
            return n;
        });
        time("array-length", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Array.getLength(arrays[i & 3]);
            return s;
        });
        time("array-get", n -> { for (int i = 0; i < n; i++) escaped = Array.get(arrays[i & 3], 1); return n; });
        time("array-set", n -> { for (int i = 0; i < n; i++) Array.set(arrays[i & 2 | 1], 1, "x"); return n; });
        time("array-get-int", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += Array.getInt(arrays[0], i & 3);
            return s;
        });
        time("array-set-long", n -> { for (int i = 0; i < n; i++) Array.setLong(arrays[2], i & 3, i); return n; });
    }

    private void members() throws Throwable {
        Counter counter = new Counter();
        Method mix = Counter.class.getMethod("mix", int.class, long.class, String.class);
        Field label = Counter.class.getField("label"), shared = Counter.class.getField("shared");
        Constructor<Pair> maker = Pair.class.getDeclaredConstructor(int.class, String.class);
        IntUnaryOperator proxy = (IntUnaryOperator) Proxy.newProxyInstance(getClass().getClassLoader(),
                new Class<?>[] {IntUnaryOperator.class}, (self, method, arguments) -> arguments[0]);
        time("invoke-constant", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += (int) PLUS_METHOD.invoke(counter, i);
            return s;
        });
        time("invoke-static", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += (long) mix.invoke(null, i, 2L, "c");
            return s;
        });
        time("field-constant", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += VALUE_FIELD.getInt(counter);
            return s;
        });
        time("field-reference", n -> { for (int i = 0; i < n; i++) label.set(counter, label.get(counter)); return n; });
        time("field-static", n -> { for (int i = 0; i < n; i++) shared.setInt(null, i); return n; });
        time("construct", n -> { for (int i = 0; i < n; i++) escaped = maker.newInstance(i, "x"); return n; });
        time("proxy", n -> { long s = 0; for (int i = 0; i < n; i++) s += proxy.applyAsInt(i); return s; });
        time("privileged", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += AccessController.doPrivileged((PrivilegedAction<Integer>) () -> 1);
            return s;
        });
        time("access-context", n -> { for (int i = 0; i < n; i++) escaped = AccessController.getContext(); return n; });
        time("lookup", n -> { for (int i = 0; i < n; i++) escaped = MethodHandles.lookup(); return n; });
    }

    private void handles() throws Throwable {
        Counter counter = new Counter();
        MethodHandle[] several = {PLUS, GUARDED};
        MethodHandle bound = PLUS.bindTo(counter);
        VarHandle value = VALUE;
        int[] ints = new int[8];
        byte[] bytes = new byte[64];
        time("handle-constant", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += (int) PLUS.invokeExact(counter, i);
            return s;
        });
        time("handle-converting", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += (long) PLUS.invoke((Object) counter, (short) i);
            return s;
        });
        time("handle-guarded", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += (int) GUARDED.invokeExact(counter, i);
            return s;
        });
        time("handle-catching", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += (int) CATCHING.invokeExact(counter, i);
            return s;
        });
        time("handle-call-site", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += (int) THROUGH_SITE.invokeExact(counter, i);
            return s;
        });
        time("handle-varying", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += (int) several[i & 1].invokeExact(counter, i);
            return s;
        });
        time("handle-bound", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += (int) bound.invokeExact(i);
            return s;
        });
        time("handle-with-arguments", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += (int) PLUS.invokeWithArguments(counter, i);
            return s;
        });
        time("handle-bind", n -> { for (int i = 0; i < n; i++) escaped = PLUS.bindTo(counter); return n; });
        time("handle-find", n -> {
            for (int i = 0; i < n; i++) {
                escaped = LOOKUP.findVirtual(Counter.class, "plus", MethodType.methodType(int.class, int.class));
            }
            return n;
        });
        time("variable-acquire", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += (int) VALUE.getAcquire(counter);
            return s;
        });
        time("variable-varying", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += (int) value.getAcquire(counter);
            return s;
        });
        time("variable-exchange", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += VALUE.compareAndSet(counter, 0, 0) ? 1 : 0;
            return s;
        });
        time("variable-element", n -> { for (int i = 0; i < n; i++) INTS.setRelease(ints, i & 7, i); return n; });
        time("variable-view", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += (long) LONGS_IN_BYTES.get(bytes, i & 31);
            return s;
        });
    }

    private void records() throws Throwable {
        Pair[] pairs = {new Pair(1, "a"), new Pair(2, "b"), new Pair(1, "a"), new Pair(1, "c")};
        Wide[] wides = {new Wide(1, 2, true, "d", pairs[0], 'f'), new Wide(1, 2, true, "d", pairs[2], 'f')};
        time("record-equals", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += pairs[i & 3].equals(pairs[0]) ? 1 : 0;
            return s;
        });
        time("record-equals-new", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += new Pair(i & 1, "a").equals(pairs[0]) ? 1 : 0;
            return s;
        });
        time("record-hash", n -> { long s = 0; for (int i = 0; i < n; i++) s += pairs[i & 3].hashCode(); return s; });
        time("record-text", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += pairs[i & 3].toString().length();
            return s;
        });
        time("record-wide-equals", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += wides[i & 1].equals(wides[0]) ? 1 : 0;
            return s;
        });
        time("record-wide-hash", n -> {
            long s = 0;
            for (int i = 0; i < n; i++) s += wides[i & 1].hashCode();
            return s;
        });
    }
}
