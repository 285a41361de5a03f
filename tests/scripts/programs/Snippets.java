import java.util.concurrent.CountDownLatch;
import jdk.jshell.*;

/** Runs snippets with the engine that jshell has by default, and stops some that never end. */
public class Snippets {
    static void stop(JShell shell, String snippet) throws Exception {
        CountDownLatch ended = new CountDownLatch(1);
        Thread stopper = new Thread(() -> {
            try {
                while (!ended.await(100, java.util.concurrent.TimeUnit.MILLISECONDS)) shell.stop();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        });
        stopper.start();
        JShellException failure = shell.eval(snippet).get(0).exception();
        ended.countDown();
        stopper.join();
        System.out.println("stopped, with " + (failure == null ? "no exception" : ((EvalException) failure).getExceptionClassName()));
    }

    public static void main(String[] args) throws Exception {
        try (JShell shell = JShell.builder().executionEngine("jdi:hostname(127.0.0.1)").build()) {
            System.out.println("vm: " + shell.eval("System.getProperty(\"java.vm.vendor\")").get(0).value());
            shell.eval("long turns = 0;");
            stop(shell, "while (true) turns++;");
            stop(shell, "Thread.sleep(600_000);");
            System.out.println("kept: " + shell.eval("turns > 0").get(0).value());
        }
    }
}
