// flags: -Xbatch
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** A value that replaces a load has the load's type only from there on. */
public class ForwardedElements {
    static class Holder {
        Object held;

        Holder(Object held) {
            this.held = held;
        }
    }

    static class Impostor {
        int noReference = 0x7fff_fff1; // Where a Holder has its reference.
    }

    static final VarHandle SLOT;

    static {
        try {
            SLOT = MethodHandles.lookup().findVarHandle(ForwardedElements.class, "slot", Holder.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    Holder slot;

    static int afterLoad(Object[] array, int turns) {
        int sum = 0;
        for (int i = 0; i < turns; i++) {
            sum += array[0] == array ? 1 : 0;
            if (array instanceof Holder[] holders) sum += holders[0].held instanceof String ? 1 : 0;
        }
        return sum;
    }

    static int afterStore(Holder[] holders, Object object, int mask, int turns) {
        int sum = 0;
        for (int i = 0; i < turns; i++) {
            if ((i & mask) == 0) continue;
            ((Object[]) holders)[0] = object;
            sum += holders[0].held instanceof String ? 1 : 0;
        }
        return sum;
    }

    static int inVirtualArray(Object object, int mask, int turns) {
        int sum = 0;
        for (int i = 0; i < turns; i++) {
            if ((i & mask) == 0) continue;
            Holder[] holders = new Holder[1];
            ((Object[]) holders)[0] = object;
            sum += holders[0].held instanceof String ? 1 : 0;
        }
        return sum;
    }

    int afterHandle(Object object, int mask, int turns) {
        int sum = 0;
        for (int i = 0; i < turns; i++) {
            if ((i & mask) == 0) continue;
            SLOT.set(this, object);
            sum += slot.held instanceof String ? 1 : 0;
        }
        return sum;
    }

    public static void main(String[] args) {
        ForwardedElements instance = new ForwardedElements();
        // From here on the handle's cast is compiled as the method that it is.
        for (int i = 0; i < 20_000; i++) {
            try {
                SLOT.set(instance, i % 100 == 99 ? new Impostor() : null);
            } catch (ClassCastException expected) {
                Holder.class.cast(null);
            }
        }
        int[] sums = new int[4];
        for (int i = 0; i < 10_000; i++) {
            boolean isHolder = i % 20 != 19;
            Holder holder = new Holder(i % 3 == 0 ? "text" : sums);
            Object object = isHolder ? holder : new Impostor();
            int mask = isHolder ? 3 : 0;
            sums[0] += afterLoad(isHolder ? new Holder[] {holder} : new Object[] {object}, 30);
            sums[1] += afterStore(new Holder[1], object, mask, 30);
            sums[2] += inVirtualArray(object, mask, 30);
            sums[3] += instance.afterHandle(object, mask, 30);
        }
        System.out.println(java.util.Arrays.toString(sums));
    }
}
