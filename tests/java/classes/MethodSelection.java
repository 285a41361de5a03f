import static org.objectweb.asm.Opcodes.*;

/** Overriding across packages (JVMS 5.4.5), default methods (5.4.6) and invokespecial. */
public class MethodSelection {
    static final int[] ACCESS = {0, ACC_PROTECTED};

    /** Each chain of four classes in two packages, called through each of them. */
    static void overriding() throws Throwable {
        Forge forge = new Forge();
        for (int packages = 0; packages < 8; packages++) {
            StringBuilder line = new StringBuilder();
            for (int access = 0; access < 8; access++) {
                String parent = Forge.OBJECT;
                for (int depth = 0; depth < 4; depth++) {
                    String name = "pq".charAt(2 * packages >> depth & 1) + "/C" + packages + access + depth;
                    forge.add(name, parent).teller(ACCESS[access >> depth & 1], "m")
                            .method(ACC_PUBLIC, "via" + depth, Forge.GIVES_TEXT, code -> {
                                code.visitVarInsn(ALOAD, 0);
                                code.visitMethodInsn(INVOKEVIRTUAL, name, "m", Forge.GIVES_TEXT, false);
                                code.visitInsn(ARETURN);
                            });
                    parent = name;
                }
                Object receiver = forge.initialize(parent).getConstructor().newInstance();
                line.append(' ');
                for (int depth = 0; depth < 3; depth++) {
                    Object selected = receiver.getClass().getMethod("via" + depth).invoke(receiver);
                    line.append(selected.toString().charAt(5));
                }
            }
            System.out.println("packages " + packages + ":" + line);
        }
    }

    static void defaults() {
        Forge forge = new Forge();
        forge.add(Forge.INTERFACE, "p/Top", Forge.OBJECT).teller(ACC_PUBLIC, "m");
        forge.add(Forge.INTERFACE, "p/Better", Forge.OBJECT, "p/Top").teller(ACC_PUBLIC, "m");
        forge.add(Forge.INTERFACE, "p/Same", Forge.OBJECT, "p/Top");
        forge.add(Forge.INTERFACE, "p/Rival", Forge.OBJECT).teller(ACC_PUBLIC, "m");
        forge.add(Forge.INTERFACE, "p/Bare", Forge.OBJECT).teller(ACC_PUBLIC | ACC_ABSTRACT, "m");
        forge.add("p/Diamond", Forge.OBJECT, "p/Same", "p/Top", "p/Better");
        forge.add("p/Conflict", Forge.OBJECT, "p/Top", "p/Rival");
        forge.add("p/OneBody", Forge.OBJECT, "p/Bare", "p/Top");
        forge.add("p/Lazy", Forge.OBJECT, "p/Bare");
        forge.add("p/Shy", Forge.OBJECT, "p/Top").teller(0, "m");
        forge.add("p/Private", Forge.OBJECT, "p/Top").teller(ACC_PRIVATE, "m");
        forge.add("p/Plain", Forge.OBJECT).teller(ACC_PUBLIC, "m");
        forge.add("p/ClassWins", "p/Plain", "p/Better");
        forge.add(ACC_PUBLIC | ACC_ABSTRACT, "p/Undone", "p/Plain").teller(ACC_PUBLIC | ACC_ABSTRACT, "m");
        forge.add("p/StillUndone", "p/Undone", "p/Top");
        for (String type : "Diamond Conflict OneBody Shy Private ClassWins StillUndone Plain".split(" ")) {
            forge.script(type, "p", Forge.ask("p/" + type, INVOKEINTERFACE, "p/Top", "m"));
        }
        forge.script("Lazy", "p", Forge.ask("p/Lazy", INVOKEINTERFACE, "p/Bare", "m"));
        forge.script("not the named one", "p", Forge.ask("p/OneBody", INVOKEINTERFACE, "p/Same", "m"));
        forge.script("virtual default", "p", Forge.ask("p/Diamond", INVOKEVIRTUAL, "p/Diamond", "m"));
        forge.script("virtual conflict", "p", Forge.ask("p/Conflict", INVOKEVIRTUAL, "p/Conflict", "m"));
        forge.script("virtual abstract", "p", Forge.ask("p/StillUndone", INVOKEVIRTUAL, "p/Plain", "m"));

        forge.add("p/Middle", "p/Plain").teller(ACC_PUBLIC, "m");
        String[][] calls = {{"p/Middle", "p/Plain"}, {"p/Undone", "p/Plain"}, {"p/Diamond", "p/Diamond"},
            {"p/Conflict", "p/Conflict"}};
        for (String[] call : calls) {
            String name = call[0] + "Heir";
            forge.add(name, call[0]).runner(Forge.ask(name, INVOKESPECIAL, call[1], "m"));
            Forge.show("super of " + name, () -> forge.run(name));
        }
    }

    public static void main(String[] args) throws Throwable {
        overriding();
        defaults();
    }
}
