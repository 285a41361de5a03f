// java: 17
/** Threads in endless loops can be inspected, suspended and stopped, and are not starved by it. */
@SuppressWarnings({"deprecation", "removal"})
public class StoppedThreads {
    static final Object LOCK = new Object();
    static volatile boolean isOver;
    static volatile long turns;

    public static void main(String[] args) throws Exception {
        Thread spinner = Crew.start(() -> {
            try {
                synchronized (LOCK) {
                    while (true) turns++;
                }
            } catch (ThreadDeath e) {
                System.out.println("stopped, holds " + Thread.holdsLock(LOCK));
            }
        });
        while (turns < 200_000) spinner.getStackTrace();
        spinner.suspend();
        long before = turns;
        System.gc();
        Thread.sleep(5);
        System.out.println("suspended: " + (turns == before));
        spinner.resume();
        while (turns == before) Thread.sleep(1);
        spinner.stop();
        spinner.join();

        Thread inspector = Crew.start(() -> {
            while (!isOver) Thread.getAllStackTraces();
        });
        for (int i = 0; i < 30; i++) {
            inspector.suspend();
            inspector.resume();
        }
        isOver = true;
        inspector.join();
        System.out.println("done");
    }
}
