import static org.objectweb.asm.Opcodes.*;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.LinkedHashSet;
import java.util.Set;
import org.objectweb.asm.Label;

/** Methods that do not release what they lock, in the order that they locked it, or at all. */
public class UnbalancedLocks {
    /** A and B lock, a and b unlock; A is the method's class. `!` throws, and `*` starts again. */
    static void check(String steps, int access, int rounds) throws Exception {
        Forge forge = new Forge();
        forge.version = V1_5;
        String takes = "(Ljava/lang/Object;Ljava/lang/Object;)V";
        forge.add("Locker", Forge.OBJECT).method(Forge.STATIC | access, "run", takes, code -> {
            Label start = new Label();
            code.visitLabel(start);
            for (char step : steps.toCharArray()) {
                if (step == '!') {
                    Forge.create(code, "java/lang/ArithmeticException");
                    code.visitInsn(ATHROW);
                } else if (step == '*') {
                    code.visitJumpInsn(GOTO, start);
                } else {
                    code.visitVarInsn(ALOAD, Character.toLowerCase(step) - 'a');
                    code.visitInsn(step < 'a' ? MONITORENTER : MONITOREXIT);
                }
            }
            code.visitInsn(RETURN);
        });
        Class<?> first = forge.initialize("Locker");
        Object second = new Object();
        Method run = first.getDeclaredMethods()[0];
        Set<String> outcomes = new LinkedHashSet<>();
        for (int round = 0; round < rounds; round++) {
            try {
                run.invoke(null, first, second);
                outcomes.add("returned");
            } catch (InvocationTargetException e) {
                outcomes.add(e.getCause().getClass().getSimpleName());
            }
            if (Thread.holdsLock(first) || Thread.holdsLock(second)) outcomes.add("still locked");
        }
        System.out.println((access != 0 ? "synchronized " : "") + steps + ": " + outcomes);
    }

    public static void main(String[] args) throws Exception {
        for (String steps : "ABab ABAaba A AAa ABa a Aaa B! Bb!".split(" ")) check(steps, 0, 70);
        for (String steps : "Bb Aa B A a ! B! a!".split(" ")) check(steps, ACC_SYNCHRONIZED, 70);
        check("A*", 0, 2);
    }
}
