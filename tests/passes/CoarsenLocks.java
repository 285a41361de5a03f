public class CoarsenLocks {
    static final CoarsenLocks FIRST = new CoarsenLocks(), SECOND = new CoarsenLocks();

    int count;

    synchronized void increment() {
        count++;
    }

    // GRAPH: twiceInARow after CoarsenLocks
    // CHECK: MonitorEnter
    // CHECK-NOT: MonitorEnter
    // CHECK: MonitorExit
    // CHECK-NOT: Monitor
    static void twiceInARow() {
        FIRST.increment();
        FIRST.increment();
    }

    // GRAPH: onTwoObjects after CoarsenLocks
    // CHECK: MonitorExit
    // CHECK: MonitorEnter
    static void onTwoObjects() {
        FIRST.increment();
        SECOND.increment();
    }

    // GRAPH: withCheckBetween after CoarsenLocks
    // CHECK: MonitorExit
    // CHECK: Guard
    // CHECK: MonitorEnter
    static void withCheckBetween(int divisor) {
        FIRST.increment();
        SECOND.count = 100 / divisor;
        FIRST.increment();
    }

    public static void main(String[] args) {
        for (int i = 1; i < 1000; i++) {
            twiceInARow();
            onTwoObjects();
            withCheckBetween(i);
        }
    }
}
