// flags: -XX:NewRatio=3
import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.VMOption;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.*;
import java.nio.file.attribute.PosixFilePermissions;

public class DiagnosticBeans {
    static final HotSpotDiagnosticMXBean BEAN =
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);

    static void refuses(String what, Runnable action) {
        try {
            action.run();
        } catch (IllegalArgumentException e) {
            System.out.println("refused " + what);
        }
    }

    static void show(String name) {
        VMOption option = BEAN.getVMOption(name);
        System.out.println(name + " " + option.getValue() + " " + option.getOrigin() + " " + option.isWriteable());
    }

    public static void main(String[] args) throws Exception {
        for (String name : new String[] {"UseCompressedOops", "ObjectAlignmentInBytes", "MaxRAMPercentage"}) {
            System.out.println(name + " " + BEAN.getVMOption(name).getValue());
        }
        show("NewRatio");
        BEAN.setVMOption("HeapDumpOnOutOfMemoryError", "true");
        BEAN.setVMOption("HeapDumpPath", "somewhere");
        show("HeapDumpOnOutOfMemoryError");
        show("HeapDumpPath");
        System.out.println(BEAN.getDiagnosticOptions().stream().anyMatch(o -> o.getName().equals("HeapDumpPath")));
        refuses("an unknown flag", () -> BEAN.getVMOption("Absent"));
        refuses("a fixed flag", () -> BEAN.setVMOption("NewRatio", "4"));
        refuses("a bad value", () -> BEAN.setVMOption("MinHeapFreeRatio", "101"));

        Path dump = Path.of("own.hprof");
        BEAN.dumpHeap(dump.toString(), true);
        System.out.println(new String(Files.readAllBytes(dump), 0, 18));
        System.out.println(PosixFilePermissions.toString(Files.getPosixFilePermissions(dump)));
        try {
            BEAN.dumpHeap(dump.toString(), false);
        } catch (IOException e) {
            System.out.println(e.getMessage());
        }
        Files.delete(dump);

        var runtime = ManagementFactory.getRuntimeMXBean();
        System.out.println(runtime.getInputArguments().contains("-XX:NewRatio=3") + " "
                + (runtime.getPid() == ProcessHandle.current().pid()) + " "
                + (Math.abs(runtime.getStartTime() + runtime.getUptime() - System.currentTimeMillis()) < 5000));
    }
}
