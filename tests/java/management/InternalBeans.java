// flags: --add-exports=java.management/sun.management=ALL-UNNAMED
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import javax.management.ObjectName;

public class InternalBeans {
    public static void main(String[] args) throws Exception {
        Class<?> helper = Class.forName("sun.management.ManagementFactoryHelper");
        for (String area : new String[] {"ClassLoading", "Compilation", "Memory", "Runtime", "Thread"}) {
            Method factory = helper.getMethod("getHotspot" + area + "MBean");
            Object bean = factory.invoke(null);
            int answers = 0;
            for (Method getter : factory.getReturnType().getMethods()) {
                Object value = getter.invoke(bean);
                if (value == null || value instanceof Number n && n.longValue() < 0) {
                    System.out.println(getter.getName() + " gave " + value);
                }
                answers++;
            }
            System.out.println(area + " " + answers);
        }
        var server = ManagementFactory.getPlatformMBeanServer();
        server.createMBean("sun.management.HotspotInternal", null);
        // Without a compiler, the library leaves out that one's bean.
        int absent = ManagementFactory.getCompilationMXBean() == null ? 1 : 0;
        System.out.println(server.queryNames(new ObjectName("sun.management:*"), null).size() + absent);
    }
}
