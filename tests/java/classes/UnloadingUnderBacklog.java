// flags: -XX:CICompilerCount=1 -XX:BaselineThreshold=2 -XX:OptimizerThreshold=20
import static org.objectweb.asm.Opcodes.*;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Methods that wait for the optimizer do not keep their classes from being unloaded. */
public class UnloadingUnderBacklog {
    static IntUnaryOperator slowToCompile() throws Exception {
        Forge forge = new Forge();
        forge.add("Mixer", Forge.OBJECT, "java/util/function/IntUnaryOperator")
                .method(ACC_PUBLIC, "applyAsInt", "(I)I", code -> {
                    code.visitVarInsn(ILOAD, 1);
                    for (int i = 0; i < 500; i++) {
                        code.visitVarInsn(ILOAD, 1);
                        code.visitInsn(i % 2 == 0 ? IMUL : IXOR);
                    }
                    code.visitInsn(IRETURN);
                });
        return (IntUnaryOperator) forge.initialize("Mixer").getConstructor().newInstance();
    }

    static List<WeakReference<Class<?>>> heatAndDrop() throws Exception {
        List<IntUnaryOperator> mixers = new ArrayList<>();
        List<WeakReference<Class<?>>> classes = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            mixers.add(slowToCompile());
            classes.add(new WeakReference<>(mixers.get(i).getClass()));
        }
        for (int call = 0; call < 100; call++) {
            for (IntUnaryOperator mixer : mixers) mixer.applyAsInt(call);
        }
        return classes;
    }

    public static void main(String[] args) throws Exception {
        List<WeakReference<Class<?>>> classes = heatAndDrop();
        System.gc();
        // The compilation that is under way may hold a few.
        long kept = classes.stream().filter(type -> !type.refersTo(null)).count();
        System.out.println(kept < 5 ? "unloaded" : kept + " are kept");
    }
}
