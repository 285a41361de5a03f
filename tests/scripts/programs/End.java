/** Ends in the way that its argument names. */
public class End {
    public static void main(String[] args) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook ran")));
        switch (args[0]) {
            case "exit" -> System.exit(7);
            case "halt" -> Runtime.getRuntime().halt(9);
            case "throw" -> throw new IllegalStateException("on purpose");
            case "worker" -> outlive(Thread.currentThread());
            case "daemon" -> spinAsDaemon();
            case "flood" -> {
                while (!System.out.checkError()) System.out.println("more");
                System.err.println("saw the broken pipe");
            }
            default -> {
                String kill = "kill -" + args[0] + " " + ProcessHandle.current().pid();
                new ProcessBuilder("sh", "-c", kill).start();
                Thread.sleep(60_000);
            }
        }
    }

    static void outlive(Thread main) {
        new Thread(() -> {
            while (main.isAlive()) Thread.yield();
            System.out.println("worker outlived main");
        }).start();
    }

    static void spinAsDaemon() {
        Thread spinner = new Thread(() -> {
            while (true) {}
        });
        spinner.setDaemon(true);
        spinner.start();
    }
}
