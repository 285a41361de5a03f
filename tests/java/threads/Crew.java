import java.util.concurrent.CountDownLatch;

/** Starts threads for a test. One that fails ends the test. */
class Crew {
    interface Job {
        void run() throws Exception;
    }

    interface NumberedJob {
        void run(int number) throws Exception;
    }

    static Thread start(Job job) {
        Thread thread = new Thread(() -> {
            try {
                job.run();
            } catch (Exception | AssertionError e) {
                e.printStackTrace();
                System.exit(1);
            }
        });
        thread.start();
        return thread;
    }

    static void together(int count, NumberedJob job) throws InterruptedException {
        CountDownLatch ready = new CountDownLatch(count);
        Thread[] threads = new Thread[count];
        for (int i = 0; i < count; i++) {
            int number = i;
            threads[i] = start(() -> {
                ready.countDown();
                ready.await();
                job.run(number);
            });
        }
        for (Thread thread : threads) thread.join();
    }

    static Thread await(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
        return thread;
    }
}
