import com.sun.tools.attach.VirtualMachine;
import java.lang.management.*;
import javax.management.*;
import javax.management.remote.*;

/** Attaches to the process that it is given, and reads its beans as JConsole would. */
public class JmxClient {
    public static void main(String[] args) throws Exception {
        String address = VirtualMachine.attach(args[0]).startLocalManagementAgent();
        try (JMXConnector connector = JMXConnectorFactory.connect(new JMXServiceURL(address))) {
            MBeanServerConnection server = connector.getMBeanServerConnection();
            for (ObjectName name : server.queryNames(new ObjectName("java.lang:*"), null)) {
                for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
                    try {
                        server.getAttribute(name, attribute.getName());
                    } catch (RuntimeMBeanException e) {
                        if (!(e.getCause() instanceof UnsupportedOperationException)) throw e;
                    }
                }
                System.out.println("read " + name);
            }
            var threads = ManagementFactory.getPlatformMXBean(server, ThreadMXBean.class);
            for (ThreadInfo info : threads.dumpAllThreads(true, true)) {
                System.out.println(info.getThreadName() + " waits for " + info.getLockOwnerName());
            }
            ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
            for (MBeanOperationInfo operation : server.getMBeanInfo(commands).getOperations()) {
                System.out.println("operation " + operation.getName());
            }
            System.out.print(server.invoke(commands, "gcClassHistogram",
                    new Object[] {new String[] {"-all"}}, new String[] {String[].class.getName()}));
        }
    }
}
