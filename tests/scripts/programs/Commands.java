import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.*;
import javax.management.*;

/** Runs each argument: a diagnostic command's operation with its arguments, or a step of its own. */
public class Commands {
    static class Base implements Cloneable {}

    static class Derived extends Base implements RandomAccess {}

    static final List<Object> KEPT = new ArrayList<>(List.of(new Derived()));

    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(b -> b.getCollectionCount()).sum();
    }

    static int busy(int n) {
        return n * n;
    }

    static Object invoke(String operation, String[] arguments) throws Exception {
        var server = ManagementFactory.getPlatformMBeanServer();
        var name = new ObjectName("com.sun.management:type=DiagnosticCommand");
        for (MBeanOperationInfo info : server.getMBeanInfo(name).getOperations()) {
            if (info.getName().equals(operation) && info.getSignature().length == 0) {
                return server.invoke(name, operation, null, null);
            }
        }
        return server.invoke(name, operation, new Object[] {arguments}, new String[] {String[].class.getName()});
    }

    public static void main(String[] args) throws Exception {
        for (String line : args) {
            String[] words = line.split(" ");
            switch (words[0]) {
                case "loaders" -> {
                    var parent = new URLClassLoader("idle", new URL[0], null);
                    for (int i = 0; i < 3; i++) {
                        var loader = new URLClassLoader("twin", new URL[0], parent);
                        KEPT.add(java.lang.reflect.Proxy.getProxyClass(loader, Runnable.class));
                    }
                }
                case "set" -> ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                        .setVMOption(words[1], words[2]);
                case "busy" -> {
                    for (int i = 0; i < 100_000; i++) busy(i);
                }
                case "idle" -> {
                    for (long before = collections(); collections() == before; ) Thread.sleep(20);
                }
                default -> System.out.print(invoke(words[0], Arrays.copyOfRange(words, 1, words.length)));
            }
        }
    }
}
