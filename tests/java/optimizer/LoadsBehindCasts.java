// flags: -Xbatch
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** A load must not leave a loop without the cast that makes it safe, whatever else is known. */
public class LoadsBehindCasts {
    static class Parent {}

    static class Holder extends Parent {
        Object held = new int[1];
    }

    static class Impostor extends Parent {
        int noReference = 0x7fff_fff1; // Where a Holder has its reference.
    }

    static final MethodHandle INSPECT;

    static {
        try {
            INSPECT = MethodHandles.lookup()
                    .findStatic(LoadsBehindCasts.class, "inspect",
                            MethodType.methodType(int.class, Holder.class))
                    .asType(MethodType.methodType(int.class, Parent.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static int inspect(Holder holder) {
        return holder.held instanceof int[] ? 1 : 0;
    }

    /** The handle's cast is no checkcast, and the argument has a type of its own already. */
    static int throughHandle(Parent parent, int turns) throws Throwable {
        int sum = 0;
        for (int i = 0; i < turns; i++) sum += (int) INSPECT.invokeExact(parent);
        return sum;
    }

    static int inspectSome(Object object, int mask, int turns) {
        int sum = 0;
        for (int i = 0; i < turns; i++) {
            if ((i & mask) != 0) sum += ((Holder) object).held instanceof int[] ? 1 : 0;
        }
        return sum;
    }

    /** Only null could pass the cast, which the profile of other callers says is common. */
    static int ofUnrelatedType(Impostor impostor, int mask, int turns) {
        return inspectSome(impostor, mask, turns);
    }

    public static void main(String[] args) throws Throwable {
        for (int i = 0; i < 2000; i++) Holder.class.cast(i % 2 == 0 ? null : new Holder());
        int sum = 0;
        for (int i = 0; i < 30_000; i++) {
            try {
                sum += throughHandle(i % 50 == 0 ? new Impostor() : new Holder(), 30);
            } catch (ClassCastException e) {
                sum++;
            }
        }
        System.out.println(sum);

        sum = 0;
        Holder[] holders = {new Holder(), new Holder()};
        holders[1].held = "text";
        for (int i = 0; i < 1000; i++) sum += inspectSome(holders[i % 2], 3, 30);
        for (int i = 0; i < 30_000; i++) sum += ofUnrelatedType(new Impostor(), 0, 2);
        System.out.println(sum);
    }
}
