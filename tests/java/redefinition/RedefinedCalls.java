import java.lang.annotation.*;
import java.lang.invoke.*;
import java.lang.reflect.Method;
import java.util.*;
import java.util.function.Supplier;

/** Every way to call reaches the new code, and frames that have begun finish on the old. */
public class RedefinedCalls {
    static final MethodHandle HANDLE;
    static final Method REFLECTED;
    static final Edition1 PLAIN = new Edition1(), DERIVED = new Edition1() {};
    static final Supplier<String> REFERENCE = PLAIN::get, LAMBDA = PLAIN.lambda();
    static StackWalker.StackFrame keptFrame;

    static {
        try {
            REFLECTED = Edition1.class.getMethod("get");
            HANDLE = MethodHandles.lookup().unreflect(REFLECTED);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static String all() throws Throwable {
        Supplier<String> supplier = DERIVED;
        return String.join(" ", Edition1.direct(), PLAIN.get(), supplier.get(), PLAIN.inherited(), new Edition1().made,
                PLAIN.getter(), REFERENCE.get(), LAMBDA.get(), PLAIN.lambda().get(), (String) HANDLE.invokeExact(PLAIN),
                (String) REFLECTED.invoke(PLAIN), (String) Redefiner.callRemembered(DERIVED));
    }

    static void show(String title) throws Throwable {
        Set<String> seen = new LinkedHashSet<>();
        for (int i = 0; i < 300; i++) seen.add(all());
        System.out.println(title + ": " + seen);
    }

    static void become(int edition) {
        Redefiner.redefineAs(Edition1.class, "Edition" + edition);
        System.gc();
    }

    static void keepCallersFrame() {
        keptFrame = StackWalker.getInstance().walk(frames -> frames.skip(1).findFirst()).get();
    }

    public static void main(String[] args) throws Throwable {
        Redefiner.remember(REFLECTED);
        Method unparsed = Edition1.class.getDeclaredMethod("direct");
        show("declared");
        System.out.println(PLAIN.during(() -> {}));
        System.out.println(PLAIN.during(() -> become(2)));
        show("redefined");
        Redefiner.redefineAs(Defaults1.class, "Defaults2");
        show("its interface too");

        Method current = Edition1.class.getDeclaredMethod("direct");
        System.out.println(Edition1.class.getAnnotation(Stamp.class).number() + " " + current.getAnnotation(Stamp.class).text()
                + " " + current.getAnnotation(Stamp.class).kinds()[0] + " " + Arrays.toString(current.getExceptionTypes())
                + " " + Edition1.class.getDeclaredField("made").getAnnotation(Stamp.class).text());
        System.out.println("an older reflection object: " + unparsed.getAnnotation(Stamp.class).text());

        Throwable kept = PLAIN.trace();
        StackTraceElement line = PLAIN.trace().getStackTrace()[0];
        System.out.println(PLAIN.during(() -> become(1)));
        for (int i = 0; i < 3; i++) become(1);
        System.out.println("traces outlive their version: " + kept.getStackTrace()[0].getMethodName() + " "
                + keptFrame.getMethodName() + " " + (line.getLineNumber() > PLAIN.trace().getStackTrace()[0].getLineNumber()));
        show("restored");

        Redefiner.remember(Edition1.class.getDeclaredMethod("state"));
        System.out.println(Edition1.state());
        become(2);
        System.out.println(Edition1.state() + ", initialised " + Edition1.initialisations + " time");

        Redefiner.redefineAs(Unused1.class, "Unused2");
        System.out.println("before its initialiser ran: " + Unused1.value);
        int before = BecomesNative1.answer();
        Redefiner.redefineAs(BecomesNative1.class, "BecomesNative2");
        System.out.println("becomes native: " + before + " " + BecomesNative1.answer() + " " + BecomesNative1.class.getDeclaredMethod("answer"));
        WrappedNative.register();
        System.out.println("behind a prefix: " + WrappedNative.byName() + " " + WrappedNative.registered());
    }
}

@Retention(RetentionPolicy.RUNTIME)
@interface Stamp {
    String text() default "";
    long number() default 0;
    ElementType[] kinds() default {};
}

interface Defaults1 { default String inherited() { return "d1"; } }
interface Defaults2 { default String inherited() { return "d2"; } }

@Stamp(number = 1)
class Edition1 implements Supplier<String>, Defaults1 {
    static int initialisations;
    static { initialisations++; }
    String made = "c1", first = "f1", second = "f2";

    @Stamp(text = "first") static String direct() { return "s1"; }
    public String get() { return "v1"; }
    String getter() { return first; }
    Supplier<String> lambda() { return () -> "l1"; }
    static String state() { return "1 is " + Redefiner.describeCaller(); }

    Throwable trace() { return new Throwable(); }

    String during(Runnable change) {
        change.run();
        try {
            throw new ConcurrentModificationException("old " + 1_111_111_111_111L * made.length());
        } catch (ConcurrentModificationException e) {
            return e.getMessage() + " calls " + direct() + " and is " + Redefiner.describeCaller();
        }
    }
}

@Stamp(number = 22_222_222_222L)
class Edition2 implements Supplier<String>, Defaults1 {
    static int initialisations;
    static { initialisations += 10; }
    @Stamp(text = "field") String made = "c2";
    String first = "f1", second = "f2";

    String during(Runnable change) {
        change.run();
        try {
            throw new EmptyStackException();
        } catch (EmptyStackException e) {
            return "new " + 2.5 * made.length() + " calls " + direct() + " and is " + Redefiner.describeCaller();
        }
    }

    Throwable trace() {
        RedefinedCalls.keepCallersFrame();
        return new Throwable();
    }

    static String state() { return "2 is " + Redefiner.describeCaller(); }
    Supplier<String> lambda() { return () -> "l2"; }
    String getter() { return second; }
    public String get() { return "v2"; }
    @Stamp(text = "second", kinds = ElementType.FIELD) static String direct() throws StackOverflowError { return "s2"; }
}

class Unused1 { static int value = 1; }
class Unused2 { static int value = 2; }

class BecomesNative1 { static int answer() { return 1; } }
class BecomesNative2 { static native int answer(); }

class WrappedNative {
    static native void register();
    static native int wrapped_byName();
    static native int wrapped_registered();
    static int byName() { return wrapped_byName() + 1; }
    static int registered() { return wrapped_registered() + 1; }
}
