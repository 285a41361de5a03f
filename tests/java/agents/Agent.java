import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;

/** The JVMTI functions of debug_agent.cc. An error is an IllegalStateException with its name. */
final class Agent {
    static final int EXCEPTION = 58, CATCH = 59, STEP = 60, FRAME_POP = 61, BREAKPOINT = 62, READ = 63, WRITE = 64,
            ENTRY = 65, EXIT = 66, WAIT = 73, WAITED = 74, CONTENDED = 75, ENTERED = 76, VIRTUAL_START = 87,
            VIRTUAL_END = 88;

    /** What the callback does to its frame once the listener has returned. A positive number is returned early. */
    static final int GO_ON = 0, POP = -1;

    interface Listener {
        int on(int event, String place, Object detail);
    }

    static volatile Listener listener;

    static int dispatch(int event, String place, Object detail) {
        try {
            return listener.on(event, place, detail);
        } catch (RuntimeException e) {
            e.printStackTrace(System.out);
            return GO_ON;
        }
    }

    static Method method(Class<?> holder, String name) {
        for (Method method : holder.getDeclaredMethods()) if (method.getName().equals(name)) return method;
        throw new IllegalArgumentException(name);
    }

    static String errorOf(Runnable call) {
        try {
            call.run();
            return "no error";
        } catch (IllegalStateException e) {
            return e.getMessage();
        }
    }

    /** Of the newest frame of that method. A listener's own frames count too. */
    static int depthOf(Thread thread, String name) {
        // Less this method's own frame, while the native method that is given the depth adds one.
        return frames(thread).indexOf(name) - (thread == Thread.currentThread() ? 2 : 0);
    }

    static java.util.List<String> frames(Thread thread) {
        return java.util.List.of(trace(thread).split(" "));
    }

    static void await(java.util.function.BooleanSupplier condition) {
        while (!condition.getAsBoolean()) java.util.concurrent.locks.LockSupport.parkNanos(200_000);
    }

    static native void enable(int event, Thread thread, boolean on);
    /** At the start of the method's line of that index in its table. */
    static native void breakpoint(Executable method, int line, boolean on);
    static native void watch(Field field, boolean writes, boolean on);
    static native void notifyPop(Thread thread, int depth);
    static native void suspend(Thread thread, boolean on);
    static native void suspendAllVirtual(boolean on);
    static native int state(Thread thread);
    private static native String trace(Thread thread);
    static native String monitors(Thread thread);
    static native Object get(Thread thread, int depth, String variable);
    static native void set(Thread thread, int depth, String variable, Object value);
    static native void pop(Thread thread);
    static native void returnEarly(Thread thread, int value);
    static native void stop(Thread thread, Throwable throwable);
}
