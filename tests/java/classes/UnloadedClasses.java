import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.lang.ref.WeakReference;

/** Which classes a collection takes, and which a resolved name keeps. */
public class UnloadedClasses {
    static WeakReference<Class<?>> hidden(ClassOption... options) throws Exception {
        byte[] file = new Forge().add("Ghost", Forge.OBJECT, "java/lang/Runnable").toByteArray();
        Class<?> defined = MethodHandles.lookup().defineHiddenClass(file, true, options).lookupClass();
        Forge.show("hidden", () -> defined.arrayType().getName() + " in the nest of " + (defined.getNestHost() == defined ? "itself" : defined.getNestHost()));
        return new WeakReference<>(defined);
    }

    static WeakReference<Class<?>> named(ClassLoader[] user) throws Exception {
        Forge forge = new Forge();
        forge.add("p/Lent", "java/util/Random");
        WeakReference<Forge> lender = new WeakReference<>(forge);
        user[0] = new ClassLoader(null) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                return lender.get().loadClass(name);
            }
        };
        Class<?> lent = Class.forName("p.Lent", true, user[0]);
        java.lang.ref.Reference.reachabilityFence(forge);
        return new WeakReference<>(lent);
    }

    static void report(String label, WeakReference<?> reference) {
        System.gc();
        System.out.println(label + ": " + (reference.refersTo(null) ? "unloaded" : "kept"));
    }

    public static void main(String[] args) throws Exception {
        report("weak", hidden());
        report("weak nestmate", hidden(ClassOption.NESTMATE));
        report("strong", hidden(ClassOption.STRONG));
        ClassLoader[] user = new ClassLoader[1];
        for (int round = 0; round < 2; round++) {
            WeakReference<Class<?>> lent = named(user);
            report("with an initiating loader", lent);
            user[0] = null;
            report("without", lent);
        }
    }
}
