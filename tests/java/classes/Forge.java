import static org.objectweb.asm.Opcodes.*;

import java.lang.reflect.InvocationTargetException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

/** A loader of classes that javac would not write. Its own classes win over its parent's. */
class Forge extends ClassLoader {
    interface Trial {
        Object run() throws Throwable;
    }

    static final int INTERFACE = ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT;
    static final int STATIC = ACC_PUBLIC | ACC_STATIC;
    static final String OBJECT = "java/lang/Object";
    static final String GIVES_TEXT = "()Ljava/lang/String;";

    private final Map<String, Draft> drafts = new ConcurrentHashMap<>();
    private int scripts;
    int version = V17;

    Forge(String name, ClassLoader parent) {
        super(name, parent);
    }

    Forge() {
        this("forge", Forge.class.getClassLoader());
    }

    static class Draft extends ClassWriter {
        final String name;

        Draft(String name) {
            super(COMPUTE_MAXS);
            this.name = name;
        }

        Draft method(int access, String method, String descriptor, Consumer<MethodVisitor> body) {
            MethodVisitor code = visitMethod(access, method, descriptor, null, null);
            if (body != null) {
                body.accept(code);
                code.visitMaxs(0, 0);
            }
            return this;
        }

        /** Adds a method that returns the name of its class, unless it is abstract. */
        Draft teller(int access, String method) {
            return method(access, method, GIVES_TEXT, (access & ACC_ABSTRACT) != 0 ? null : code -> {
                code.visitLdcInsn(name);
                code.visitInsn(ARETURN);
            });
        }

        Draft field(int access, String field, String descriptor, Object value) {
            visitField(access, field, descriptor, null, value);
            return this;
        }

        /** Adds the method `run`, whose body leaves the result on the stack. */
        Draft runner(Consumer<MethodVisitor> body) {
            return method(STATIC, "run", "()Ljava/lang/Object;",
                    body.andThen(code -> code.visitInsn(ARETURN)));
        }
    }

    Draft add(int access, String name, String parent, String... interfaces) {
        Draft draft = new Draft(name);
        draft.visit(version, access, name, null, parent, interfaces);
        drafts.put(name.replace('/', '.'), draft);
        if ((access & ACC_INTERFACE) != 0) return draft;
        return draft.method(ACC_PUBLIC, "<init>", "()V", code -> {
            code.visitVarInsn(ALOAD, 0);
            code.visitMethodInsn(INVOKESPECIAL, parent, "<init>", "()V", false);
            code.visitInsn(RETURN);
        });
    }

    Draft add(String name, String parent, String... interfaces) {
        return add(ACC_PUBLIC, name, parent, interfaces);
    }

    Class<?> define(String name, Draft draft) {
        byte[] file = draft.toByteArray();
        return defineClass(name, file, 0, file.length);
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) return loaded;
            Draft draft = drafts.get(name);
            return draft != null ? define(name, draft) : super.loadClass(name, resolve);
        }
    }

    Class<?> initialize(String name) throws ClassNotFoundException {
        return Class.forName(name.replace('/', '.'), true, this);
    }

    Object run(String name) throws Throwable {
        try {
            return initialize(name).getMethod("run").invoke(null);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    /** Shows the outcome of `body` in a new class of that package. */
    void script(String label, String packageName, Consumer<MethodVisitor> body) {
        String name = packageName + "/Script" + scripts++;
        add(name, OBJECT).runner(body);
        show(label, () -> run(name));
    }

    static void create(MethodVisitor code, String type) {
        code.visitTypeInsn(NEW, type);
        code.visitInsn(DUP);
        code.visitMethodInsn(INVOKESPECIAL, type, "<init>", "()V", false);
    }

    /** Calls a teller on a new `receiver`. */
    static Consumer<MethodVisitor> ask(String receiver, int opcode, String owner, String method) {
        return code -> {
            create(code, receiver);
            code.visitMethodInsn(opcode, owner, method, GIVES_TEXT, opcode == INVOKEINTERFACE);
        };
    }

    static void show(String label, Trial trial) {
        Object outcome;
        try {
            outcome = trial.run();
        } catch (Throwable e) {
            outcome = e.getCause() == null ? e : e + " <- " + e.getCause();
        }
        System.out.println(label + ": " + ("" + outcome).replaceAll("(@|0x)(0x)?[0-9a-f]+", "$1"));
    }
}
