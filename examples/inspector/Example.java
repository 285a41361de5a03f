import java.io.IOException;

/** What the inspector's examples share. Each runs until its standard input ends. */
final class Example {
    private Example() {}

    static void begin() {
        Thread watcher = new Thread("input watcher") {
            @Override
            public void run() {
                try {
                    System.in.readAllBytes();
                } catch (IOException e) {
                    e.printStackTrace();
                }
                System.exit(0);
            }
        };
        watcher.setDaemon(true);
        watcher.start();
    }

    static void pause(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static void stay() {
        pause(Long.MAX_VALUE);
    }
}
