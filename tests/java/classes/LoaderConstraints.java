import static org.objectweb.asm.Opcodes.*;

/** Two loaders that mean different classes by one name (JVMS 5.3.4). */
public class LoaderConstraints {
    static final String TOKEN = "Lp/Token;";
    static final String GIVES_TOKEN = "()" + TOKEN;

    static Forge.Draft addGiver(Forge.Draft draft, int access, String name) {
        return draft.method(access, name, GIVES_TOKEN, code -> {
            code.visitInsn(ACONST_NULL);
            code.visitInsn(ARETURN);
        });
    }

    /** A child and its parent, each with a p.Token of its own. */
    static Forge pair(boolean loadsTokens) throws ClassNotFoundException {
        Forge parent = new Forge("parent", null);
        Forge child = new Forge("child", parent);
        addGiver(addGiver(parent.add("p/Library", Forge.OBJECT), Forge.STATIC, "give"), ACC_PUBLIC, "own")
                .field(Forge.STATIC, "token", TOKEN, null);
        parent.add(Forge.INTERFACE, "p/Face", Forge.OBJECT)
                .method(ACC_PUBLIC | ACC_ABSTRACT, "own", GIVES_TOKEN, null);
        child.add("q/Caller", Forge.OBJECT)
                .runner(code -> code.visitMethodInsn(INVOKESTATIC, "p/Library", "give", GIVES_TOKEN, false));
        child.add("q/Reader", Forge.OBJECT)
                .runner(code -> code.visitFieldInsn(GETSTATIC, "p/Library", "token", TOKEN));
        addGiver(child.add("q/Overrider", "p/Library"), ACC_PUBLIC, "own");
        addGiver(child.add("q/Implementer", Forge.OBJECT, "p/Face"), ACC_PUBLIC, "own");
        for (Forge forge : new Forge[] {parent, child}) {
            forge.add("p/Token", Forge.OBJECT);
            if (loadsTokens) forge.initialize("p/Token");
        }
        return child;
    }

    public static void main(String[] args) throws Throwable {
        Forge loaded = pair(true);
        Forge.show("method", () -> loaded.run("q/Caller"));
        Forge.show("field", () -> loaded.run("q/Reader"));
        Forge.show("override", () -> loaded.initialize("q/Overrider"));
        Forge.show("implementation", () -> loaded.initialize("q/Implementer"));

        Forge bound = pair(false);
        Forge.show("before loading", () -> bound.run("q/Caller"));
        Forge.show("first to load", () -> bound.initialize("p/Token"));
        Forge.show("second to load", () -> bound.getParent().loadClass("p.Token"));
    }
}
