import java.io.File;
import org.graalvm.visualvm.lib.jfluid.heap.*;

/** Prints what VisualVM's reader finds in a dump of Subject. */
public class ReadDump {
    public static void main(String[] args) throws Exception {
        Heap heap = HeapFactory.createHeap(new File(args[0]));
        JavaClass link = heap.getJavaClassByName("Subject$Link");
        System.out.println("links " + link.getInstancesCount());
        for (Instance instance : link.getInstances()) {
            if (!instance.getValueOfField("number").equals(0L)) continue;
            int steps = 0;
            for (; instance.getJavaClass() == link; steps++) instance = instance.getNearestGCRootPointer();
            System.out.println(steps + " links from " + heap.getJavaClassByID(instance.getInstanceId()).getName());
        }

        var large = (PrimitiveArrayInstance) heap.getJavaClassByName("Subject").getValueOfStaticField("LARGE");
        System.out.println("array " + large.getLength() + " ends with " + large.getValues().get(large.getLength() - 1));

        for (GCRoot root : heap.getGCRoots(heap.getJavaClassByName("Subject$OnStack").getInstances().get(0))) {
            if (root instanceof JavaFrameGCRoot frame) {
                System.out.println("held by " + frame.getThreadGCRoot().getStackTrace()[frame.getFrameNumber()]);
            }
        }

        int lost = 0;
        for (JavaClass type : heap.getAllClasses()) {
            if (!type.getName().startsWith("Subject")) continue;
            for (Instance instance : type.getInstances()) {
                if (!instance.isGCRoot() && instance.getNearestGCRootPointer() == null) lost++;
            }
        }
        System.out.println("without a path " + lost);
        System.out.println("shape " + heap.getSystemProperties().getProperty("shape"));
    }
}
