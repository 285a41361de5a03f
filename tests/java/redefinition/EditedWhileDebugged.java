// flags: -agentlib:debug_agent -Xbatch
import java.util.*;
import org.objectweb.asm.*;

/** After a hot swap, a frame whose instructions have stayed is not obsolete, and meets new breakpoints. */
public class EditedWhileDebugged {
    static final List<String> seen = new ArrayList<>();

    /** As if the source had gained that many lines at its top. */
    static void edit(int lines, String word) {
        ClassWriter out = new ClassWriter(0);
        byte[] file = Redefiner.swap(Redefiner.fileOf("EditedText"), "first", word);
        file[7] = Opcodes.V17;  // ASM may be older than the JDK.
        new ClassReader(file).accept(new ClassVisitor(Opcodes.ASM9, out) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String signature, String[] thrown) {
                return new MethodVisitor(api, super.visitMethod(access, name, type, signature, thrown)) {
                    @Override
                    public void visitLineNumber(int line, Label start) { super.visitLineNumber(line + lines, start); }
                };
            }
        }, 0);
        Redefiner.redefine(EditedText.class, out.toByteArray());
    }

    static void editInCall(String title, int lines, String word) {
        var method = Agent.method(EditedText.class, "around");
        Redefiner.remember(method);
        for (int i = 0; i < 12_000; i++) EditedText.around(null, () -> {});
        String result = EditedText.around(seen, () -> {
            edit(lines, word);
            Agent.breakpoint(method, 3, true);
        });
        Agent.breakpoint(method, 3, false);
        System.out.println(title + ": " + seen + " " + result);
        seen.clear();
    }

    public static void main(String[] args) {
        Agent.listener = (event, place, detail) -> {
            Thread self = Thread.currentThread();
            seen.add(place + " " + Agent.get(self, Agent.depthOf(self, "around"), "number"));
            return Agent.GO_ON;
        };
        Agent.enable(Agent.BREAKPOINT, null, true);
        editInCall("moved", 3, "first");
        editInCall("moved again", 5, "first");
        editInCall("changed", 5, "other");
        editInCall("the same again", 5, "other");
    }
}

class EditedText {
    static String around(List<String> seen, Runnable inside) {
        int number = 7;
        inside.run();
        if (seen != null) seen.add(Redefiner.describeCaller());
        return "first";
    }
}
