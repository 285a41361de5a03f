import java.lang.management.*;
import java.util.*;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

public class ThreadBeans {
    static final com.sun.management.ThreadMXBean BEAN =
            (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    static final CountDownLatch ALL_HOLD = new CountDownLatch(4);
    static Object sink;

    static class Left {}
    static class Right {}

    static void meet() {
        ALL_HOLD.countDown();
        while (ALL_HOLD.getCount() > 0) Thread.yield();
    }

    static void crossMonitors(Object first, Object second) {
        synchronized (first) {
            meet();
            enter(second);
        }
    }

    static void enter(Object monitor) {
        synchronized (monitor) {
            sink = monitor;
        }
    }

    static void crossLocks(ReentrantLock first, ReentrantLock second) {
        first.lock();
        meet();
        second.lock();
    }

    static void waitForever(Object monitor) {
        synchronized (monitor) {
            try {
                while (true) monitor.wait();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    static Thread start(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static Set<String> names(long[] ids) {
        Set<String> names = new TreeSet<>();
        for (ThreadInfo info : BEAN.getThreadInfo(ids)) names.add(info.getThreadName());
        return names;
    }

    static void describe(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
        ThreadInfo info = BEAN.getThreadInfo(new long[] {thread.getId()}, true, true)[0];
        System.out.printf("%s: %s on %s of %s%n", info.getThreadName(), info.getThreadState(),
                info.getLockInfo().getClassName(), info.getLockOwnerName());
        for (MonitorInfo monitor : info.getLockedMonitors()) {
            System.out.printf("  holds %s in %s at depth %d%n", monitor.getClassName(),
                    monitor.getLockedStackFrame().getMethodName(), monitor.getLockedStackDepth());
        }
        for (LockInfo lock : info.getLockedSynchronizers()) {
            System.out.println("  holds " + lock.getClassName());
        }
    }

    public static void main(String[] args) throws Exception {
        System.out.println(BEAN.findDeadlockedThreads());
        Object left = new Left(), right = new Right();
        ReentrantLock up = new ReentrantLock(), down = new ReentrantLock();
        Thread first = start("monitor 1", () -> crossMonitors(left, right));
        Thread second = start("monitor 2", () -> crossMonitors(right, left));
        Thread third = start("lock 1", () -> crossLocks(up, down));
        Thread fourth = start("lock 2", () -> crossLocks(down, up));
        long[] deadlocked;
        while ((deadlocked = BEAN.findDeadlockedThreads()) == null || deadlocked.length < 4) Thread.sleep(1);
        describe(first, Thread.State.BLOCKED);
        describe(third, Thread.State.WAITING);
        describe(start("bystander", () -> enter(left)), Thread.State.BLOCKED);
        describe(start("waiter", () -> waitForever(new Left())), Thread.State.WAITING);
        System.out.println(names(BEAN.findMonitorDeadlockedThreads()));
        System.out.println(names(BEAN.findDeadlockedThreads()));

        System.out.println("depth " + BEAN.getThreadInfo(second.getId(), 1).getStackTrace().length
                + " " + BEAN.getThreadInfo(second.getId()).getStackTrace().length);
        ThreadInfo blocked = BEAN.getThreadInfo(second.getId());
        System.out.println("blocked " + (blocked.getBlockedCount() > 0) + " " + blocked.getBlockedTime());
        System.out.println("all " + Arrays.stream(BEAN.dumpAllThreads(false, false))
                .anyMatch(info -> info.getThreadId() == fourth.getId()));

        Thread ended = start("ended", () -> {});
        ended.join();
        System.out.println("ended " + BEAN.getThreadInfo(ended.getId()) + " "
                + BEAN.getThreadCpuTime(ended.getId()));
        System.out.println("time " + (BEAN.getCurrentThreadCpuTime() > 0) + " "
                + (BEAN.getThreadCpuTime(first.getId()) > 0) + " " + (BEAN.getCurrentThreadUserTime() >= 0));
        long before = BEAN.getCurrentThreadAllocatedBytes();
        sink = new byte[100_000];
        System.out.println("allocated " + (BEAN.getCurrentThreadAllocatedBytes() - before) / 10_000);
    }
}
