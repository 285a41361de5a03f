// flags: -agentlib:query_agent=some,options -Xbatch
import java.util.*;

/** The checks are in query_agent.cc. */
public class AgentQueries {
    interface Sized {
        int UNIT = Integer.parseInt("1");
    }

    static class Node<T> implements Sized {
        static long made;
        int weight = 42;
        Node<T> next;
        String label;

        <U> int link(List<U> others, long stamp) {
            return others.size();
        }
    }

    static class Unprepared {}

    static native void checkStart();
    static native void checkErrors(Object notAClass);
    static native void checkClasses(Class<?> node, Class<?> unprepared, Class<?> hidden);
    static native void checkModules();
    static native void checkThreads(Thread unstarted);
    static native void checkRawMonitors(Thread unstarted);
    static native void checkHeap(Node<?> first, Class<?> node);
    static native void checkEvents(Runnable action);
    static native int boundLate();

    static Object kept;

    static int hot(int x) {
        return x + 1;
    }

    public static void main(String[] args) throws Exception {
        Node<String> first = new Node<>();
        first.next = new Node<>();
        first.next.label = "second";
        Runnable action = () -> {
            for (int i = 0; i < 3000; i++) kept = new long[hot(126)];
            System.out.println("bound to " + boundLate() + ", " + Sized.UNIT);
            kept = ((AgentQueries[]) java.lang.reflect.Array.newInstance(AgentQueries.class, 1)).clone();
            Thread thread = new Thread(() -> {}, "short");
            thread.start();
            while (thread.isAlive()) Thread.yield();
        };
        System.out.println(System.getProperty("java.library.path").endsWith(":set by the agent"));
        checkStart();
        checkErrors("text");
        checkClasses(Node.class, Unprepared.class, action.getClass());
        checkModules();
        checkThreads(new Thread("for the agent"));
        checkRawMonitors(new Thread());
        checkHeap(first, Node.class);
        checkEvents(action);
    }
}
