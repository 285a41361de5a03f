import static org.objectweb.asm.Opcodes.*;

import java.util.function.Consumer;
import org.objectweb.asm.MethodVisitor;

/** The errors of JVMS 5.4.3 and 5.4.4, and the instructions' own linkage checks. */
public class MemberResolution {
    static final String TEXT = "Ljava/lang/String;";

    static Consumer<MethodVisitor> getStatic(String owner, String field) {
        return code -> code.visitFieldInsn(GETSTATIC, owner, field, TEXT);
    }

    static Consumer<MethodVisitor> callStatic(String owner, String method, boolean isInterface) {
        return code -> code.visitMethodInsn(INVOKESTATIC, owner, method, Forge.GIVES_TEXT, isInterface);
    }

    static Consumer<MethodVisitor> putStatic(String owner, String field) {
        return code -> {
            code.visitLdcInsn("stored");
            code.visitInsn(DUP);
            code.visitFieldInsn(PUTSTATIC, owner, field, TEXT);
        };
    }

    public static void main(String[] args) {
        Forge forge = new Forge();
        forge.add(Forge.INTERFACE, "p/Face", Forge.OBJECT).teller(Forge.STATIC, "shared")
                .field(Forge.STATIC | ACC_FINAL, "both", TEXT, "interface");
        forge.add("p/Base", Forge.OBJECT).teller(Forge.STATIC, "shared").teller(ACC_PUBLIC, "own")
                .teller(ACC_PRIVATE | ACC_STATIC, "secret").teller(ACC_STATIC, "local")
                .teller(ACC_PROTECTED | ACC_STATIC, "guarded")
                .field(Forge.STATIC | ACC_FINAL, "both", TEXT, "class")
                .field(ACC_PRIVATE | ACC_STATIC, "secret", TEXT, "secret")
                .field(ACC_PUBLIC, "own", TEXT, null)
                .runner(putStatic("p/Base", "both"));
        forge.add("q/Heir", "p/Base", "p/Face").runner(callStatic("p/Base", "guarded", false));
        forge.add("p/Plain", Forge.OBJECT, "p/Face");
        forge.add(0, "p/Secret", Forge.OBJECT);

        forge.script("interface's field first", "q", getStatic("q/Heir", "both"));
        forge.script("missing field", "q", getStatic("p/Base", "none"));
        forge.script("private field", "p", getStatic("p/Base", "secret"));
        forge.script("instance field", "p", getStatic("q/Heir", "own"));
        forge.script("final field of another", "p", putStatic("p/Base", "both"));
        Forge.show("final field outside <clinit>", () -> forge.run("p/Base"));
        forge.script("missing method", "q", callStatic("q/Heir", "none", false));
        forge.script("private method", "p", callStatic("p/Base", "secret", false));
        forge.script("same package", "p", callStatic("q/Heir", "local", false));
        forge.script("other package", "q", callStatic("q/Heir", "local", false));
        forge.script("protected", "q", callStatic("p/Base", "guarded", false));
        Forge.show("protected in subclass", () -> forge.run("q/Heir"));
        forge.script("instance as static", "q", callStatic("q/Heir", "own", false));
        forge.script("static as virtual", "q", Forge.ask("q/Heir", INVOKEVIRTUAL, "q/Heir", "shared"));
        forge.script("static as interface", "q", Forge.ask("q/Heir", INVOKEINTERFACE, "p/Face", "shared"));
        forge.script("interface as class", "q", Forge.ask("q/Heir", INVOKEVIRTUAL, "p/Face", "own"));
        forge.script("class as interface", "q", Forge.ask("q/Heir", INVOKEINTERFACE, "p/Base", "own"));
        forge.script("Methodref to interface", "q", callStatic("p/Face", "shared", false));
        forge.script("InterfaceMethodref to class", "q", callStatic("p/Base", "shared", true));
        forge.script("interface statics stay", "q", callStatic("p/Plain", "shared", false));
        forge.add("p/Named", "java/lang/Exception");
        forge.script("inherited constructor", "q", code -> {
            code.visitTypeInsn(NEW, "p/Named");
            code.visitInsn(DUP);
            code.visitLdcInsn("text");
            code.visitMethodInsn(INVOKESPECIAL, "p/Named", "<init>", "(" + TEXT + ")V", false);
        });
        for (String type : new String[] {"p/Secret", "[[Lp/Secret;", "sun/nio/ch/Net", "[Lp/None;"}) {
            forge.script(type, "q", code -> {
                code.visitInsn(ICONST_0);
                code.visitTypeInsn(ANEWARRAY, type);
            });
        }
        Forge stranger = new Forge("stranger", forge);
        stranger.script("package of another loader", "p", callStatic("p/Base", "local", false));

        forge.add("q/Early", Forge.OBJECT).runner(callStatic("p/Late", "tell", false));
        Forge.show("too early", () -> forge.run("q/Early"));
        forge.add("p/Late", Forge.OBJECT).teller(Forge.STATIC, "tell");
        Forge.show("the error stays", () -> forge.run("q/Early"));
        forge.script("for that entry alone", "q", callStatic("p/Late", "tell", false));

        Forge.Draft host = forge.add("n/Host", Forge.OBJECT).teller(ACC_PRIVATE | ACC_STATIC, "secret");
        host.visitNestMember("n/Member");
        host.visitNestMember("m/Abroad");
        for (String member : new String[] {"n/Member", "n/Unlisted", "m/Abroad", "n/Orphan"}) {
            forge.add(member, Forge.OBJECT).runner(callStatic("n/Host", "secret", false))
                    .visitNestHost(member.equals("n/Orphan") ? "n/None" : "n/Host");
            Forge.show(member, () -> forge.run(member));
            Forge.show("  host", () -> forge.initialize(member).getNestHost());
        }
    }
}
