import static org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;

/** Threads that load, define, link and initialise the same classes at once. */
public class RacingLoaders {
    static final int THREADS = 4;
    static final int CLASSES = 60;
    static final AtomicInteger initializations = new AtomicInteger();

    public static void count() {
        initializations.incrementAndGet();
        Thread.yield();
    }

    /** It takes no lock at all, so the VM must pick the one definition. */
    static class Unlocked extends ClassLoader {
        static {
            registerAsParallelCapable();
        }

        final AtomicInteger definitions = new AtomicInteger();

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith("p.")) return super.loadClass(name, resolve);
            byte[] file = draft(new Forge(), Integer.parseInt(name.substring(3))).toByteArray();
            try {
                Class<?> defined = defineClass(name, file, 0, file.length);
                definitions.incrementAndGet();
                return defined;
            } catch (LinkageError duplicate) {
                return findLoadedClass(name);
            }
        }
    }

    static Forge.Draft draft(Forge forge, int i) {
        return forge.add("p/C" + i, i % 5 == 4 ? Forge.OBJECT : "p/C" + (i + 1))
                .method(ACC_STATIC, "<clinit>", "()V", code -> {
                    code.visitMethodInsn(INVOKESTATIC, "RacingLoaders", "count", "()V", false);
                    code.visitInsn(RETURN);
                });
    }

    static void race(String label, ClassLoader loader, List<String> names) throws Exception {
        Set<Object> seen = ConcurrentHashMap.newKeySet();
        CyclicBarrier barrier = new CyclicBarrier(THREADS);
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            threads.add(new Thread(() -> {
                for (String name : names) {
                    try {
                        barrier.await();
                        seen.add(Class.forName(name, true, loader).arrayType().arrayType());
                    } catch (Exception | LinkageError e) {
                        seen.add(e);
                    }
                }
            }));
            threads.get(i).start();
        }
        for (Thread thread : threads) thread.join();
        System.out.println(label + ": " + seen.size() + " classes, " + initializations.getAndSet(0) + " initializations");
    }

    public static void main(String[] args) throws Exception {
        List<String> names = new ArrayList<>();
        Forge legacy = new Forge() {
            @Override
            public Class<?> loadClass(String name) throws ClassNotFoundException {
                if (!Thread.holdsLock(this)) System.out.println("not locked for " + name);
                return super.loadClass(name);
            }
        };
        for (int i = 0; i < CLASSES; i++) names.add(draft(legacy, i).name.replace('/', '.'));
        race("legacy", legacy, names);
        Unlocked unlocked = new Unlocked();
        race("parallel", unlocked, names);
        System.out.println("definitions: " + unlocked.definitions);
        race("boot", null, List.of("java.util.concurrent.Phaser", "java.util.BitSet", "java.util.Stack",
                "java.util.concurrent.DelayQueue", "java.util.PriorityQueue", "java.io.PipedReader"));
    }
}
