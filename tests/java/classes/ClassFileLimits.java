import static org.objectweb.asm.Opcodes.*;

import java.lang.reflect.Array;

/** Classes as large and as deep as the format and the stack allow. */
public class ClassFileLimits {
    static final String[] TYPES = {"B", "J", "Ljava/lang/Object;", "S", "I", "[I", "Z", "D"};

    static Object members() throws Throwable {
        Forge forge = new Forge();
        Forge.Draft fields = forge.add("p/Fields", Forge.OBJECT);
        Forge.Draft base = forge.add(ACC_PUBLIC | ACC_ABSTRACT, "p/Base", Forge.OBJECT);
        Forge.Draft heir = forge.add("p/Heir", "p/Base");
        for (int i = 0; i < 65_535; i++) fields.field(ACC_PUBLIC, "f" + i / 8, TYPES[i % 8], null);
        for (int i = 0; i < 10_000; i++) {
            base.teller(ACC_PUBLIC | ACC_ABSTRACT, "m" + i);
            heir.teller(ACC_PUBLIC, "m" + i);
        }
        fields.runner(code -> {
            Forge.create(code, "p/Fields");
            code.visitInsn(DUP);
            Forge.ask("p/Heir", INVOKEVIRTUAL, "p/Base", "m9999").accept(code);
            code.visitFieldInsn(PUTFIELD, "p/Fields", "f8191", TYPES[2]);
            code.visitMethodInsn(INVOKESTATIC, "java/lang/System", "gc", "()V", false);
            code.visitFieldInsn(GETFIELD, "p/Fields", "f8191", TYPES[2]);
        });
        return forge.run("p/Fields");
    }

    static void dimensions() {
        Forge.show("255 dimensions", () -> Class.forName("[".repeat(255) + "I").getName().length());
        Forge.show("as a supertype", () -> Class.forName("[".repeat(254) + "Ljava.lang.Cloneable;")
                .isAssignableFrom(Class.forName("[".repeat(255) + "I")));
        Forge.show("one more", () -> Array.newInstance(Class.forName("[".repeat(255) + "I"), 0));
    }

    /** Overflows a small stack in each phase, and then goes step by step. */
    static void depth() {
        final int depth = 1500;
        Forge forge = new Forge();
        for (int i = 0; i < depth; i++) forge.add("p/C" + i, i == 0 ? Forge.OBJECT : "p/C" + (i - 1));
        Forge.show("load at once", () -> forge.loadClass("p.C" + (depth - 1)));
        Forge.show("load in steps", () -> {
            for (int i = 0; i < depth; i++) forge.initialize("p/C" + i);
            Class<?> deepest = forge.loadClass("p.C" + (depth - 1));
            Class<?> middle = forge.loadClass("p.C20");
            return middle.isAssignableFrom(deepest) + " " + deepest.isAssignableFrom(middle);
        });

        for (int i = 0; i < depth; i++) {
            String next = "p/I" + (i + 1);
            forge.add("p/I" + i, Forge.OBJECT).method(ACC_STATIC, "<clinit>", "()V", code -> {
                Forge.create(code, next);
                code.visitInsn(RETURN);
            });
        }
        Forge.show("chain of initializers", () -> forge.initialize("p/I0"));
    }

    public static void main(String[] args) throws InterruptedException {
        Forge.show("members", ClassFileLimits::members);
        dimensions();
        Thread small = new Thread(null, ClassFileLimits::depth, "small", 256 * 1024);
        small.start();
        small.join();
    }
}
