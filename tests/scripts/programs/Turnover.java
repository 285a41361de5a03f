import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryUsage;
import java.lang.reflect.Array;
import java.lang.reflect.Proxy;
import javax.management.ObjectName;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

/** Makes and drops things with ever new names, and says whether the VM keeps anything of them. */
public class Turnover {
    static final int ROUND = 500;
    static final String OBJECT = "java/lang/Object";
    static int serial;

    interface Step {
        void run(String unique) throws Throwable;
    }

    static class Loader extends ClassLoader {
        Loader(ClassLoader parent) {
            super(parent);
        }

        Class<?> define(ClassWriter writer) {
            byte[] file = writer.toByteArray();
            return defineClass(null, file, 0, file.length);
        }
    }

    static ClassWriter draft(String name, String parent, String text) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V17, ACC_PUBLIC, name, null, parent, null);
        writer.newUTF8(text);
        return writer;
    }

    /** Overriding it across loaders constrains them on `type`. */
    static ClassWriter withMethodOf(ClassWriter writer, String type) {
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "take", "(L" + type + ";)V", null, null);
        code.visitInsn(RETURN);
        code.visitMaxs(0, 0);
        return writer;
    }

    static void fails(Class<?> error, Step step, String unique) {
        try {
            step.run(unique);
        } catch (Throwable thrown) {
            if (error.isInstance(thrown)) return;
            throw new AssertionError(thrown);
        }
        throw new AssertionError("no " + error);
    }

    static long symbols() throws Exception {
        Object report = ManagementFactory.getPlatformMBeanServer().invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"), "vmSymboltable",
                new Object[] {new String[0]}, new String[] {String[].class.getName()});
        return Long.parseLong(report.toString().replaceAll("(?s).*entries *: *(\\d+).*", "$1"));
    }

    static MemoryUsage metadata() {
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getName().equals("Metaspace")).findAny().get().getUsage();
    }

    static void check(String kind, Step step) throws Throwable {
        long symbols = 0, metadata = 0;
        for (int round = 0; round < 3; round++) {
            for (int i = 0; i < ROUND; i++) step.run("n" + serial++);
            System.gc();
            symbols = symbols() - (round == 2 ? symbols : 0);
            metadata = metadata().getUsed() - (round == 2 ? metadata : 0);
        }
        boolean isFlat = symbols < ROUND / 10 && metadata < ROUND * 8;
        System.out.println(kind + (isFlat ? " is flat" : " kept " + symbols + " symbols, " + metadata + " bytes"));
    }

    public static void main(String[] args) throws Throwable {
        var classes = ManagementFactory.getClassLoadingMXBean();
        String filler = "x".repeat(60_000);
        for (int i = 0; i < 40; i++) new Loader(null).define(draft("Page", OBJECT, i + filler));
        System.out.println("text alone brings unloading: " + (classes.getUnloadedClassCount() > 0));

        long before = metadata().getCommitted();
        for (int i = 0; i < 20_000; i++) {
            Class.forName("java.lang.String", false, new Loader(null));
            new Loader(null).loadClass("java.lang.String");
        }
        System.out.println("idle loaders are unloaded: " + (metadata().getCommitted() - before < 10 << 20));

        var lookup = MethodHandles.lookup();
        check("forName", unique -> {
            fails(ClassNotFoundException.class, name -> Class.forName(name, false, null), unique);
            fails(ClassNotFoundException.class, name -> Class.forName("[L" + name + ";", false, null), unique);
        });
        check("findStatic", unique -> fails(NoSuchMethodException.class,
                name -> lookup.findStatic(Turnover.class, name, MethodType.methodType(void.class)), unique));
        check("loader", unique -> {
            Class<?> made = new Loader(null).define(draft(unique + "/C", OBJECT, "text" + unique));
            Array.newInstance(made, 1, 1);
        });
        check("hidden", unique -> lookup.defineHiddenClass(draft(unique, OBJECT, "").toByteArray(), true));
        check("proxy", unique -> Proxy.newProxyInstance(
                new Loader(null), new Class<?>[] {Runnable.class}, (proxy, method, arguments) -> null));
        check("constraint", unique -> {
            Loader parent = new Loader(null), child = new Loader(parent);
            parent.define(withMethodOf(draft("Base", OBJECT, ""), unique));
            child.define(withMethodOf(draft("Sub", "Base", ""), unique));
            Class.forName("Sub", true, child);
        });
        Loader lasting = new Loader(null);
        check("refusal", unique -> fails(IncompatibleClassChangeError.class,
                text -> lasting.define(draft("Refused", "java/lang/String", text)), unique));
        check("newRefusal", unique -> fails(IncompatibleClassChangeError.class,
                name -> lasting.define(draft(name, "java/lang/String", "")), unique));
        check("newPackage", unique -> fails(IncompatibleClassChangeError.class,
                name -> lasting.define(draft(name + "/Refused", "java/lang/String", "")), unique));
        Loader bound = new Loader(lasting);
        lasting.define(draft("Disputed", OBJECT, ""));
        lasting.define(withMethodOf(draft("Base", OBJECT, ""), "Disputed"));
        bound.define(withMethodOf(draft("Sub", "Base", ""), "Disputed"));
        Class.forName("Sub", true, bound);
        check("violation", unique -> fails(LinkageError.class,
                text -> bound.define(draft("Disputed", OBJECT, text)), unique));
        check("duplicate", unique -> fails(LinkageError.class, text -> {
            lasting.define(draft("Twice", OBJECT, text));
            lasting.define(draft("Twice", OBJECT, text));
        }, unique));
    }
}
