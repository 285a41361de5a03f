import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** Compares the VM's subtype checks with the rules of `checkcast`, on deep classes and arrays. */
public class SubtypeMatrix {
    interface I {}
    interface J extends I {}
    interface K extends Cloneable {}
    static class A {}
    static class B extends A implements I {}
    static class C extends B {}
    static class D extends C {}
    static class E extends D {}
    static class F extends E implements K {}
    static class G extends F {}
    static class H extends G {}
    static class L extends H implements J {}

    static boolean isSubtype(Class<?> sub, Class<?> type) {
        if (sub == null) return false;
        if (sub == type) return true;
        if (sub.isPrimitive()) return false;
        if (sub.isArray() && type.isArray()) return isSubtype(sub.componentType(), type.componentType());
        for (Class<?> direct : sub.getInterfaces()) {
            if (isSubtype(direct, type)) return true;
        }
        return type == Object.class || isSubtype(sub.getSuperclass(), type);
    }

    public static void main(String[] args) {
        List<Class<?>> types = new ArrayList<>();
        for (Class<?> type : List.of(L.class, H.class, G.class, F.class, B.class, A.class, J.class, I.class, K.class,
                Object.class, Cloneable.class, Serializable.class, int.class, long.class)) {
            for (int dimensions = 0; dimensions < 10; dimensions++, type = type.arrayType()) types.add(type);
        }
        int related = 0;
        for (Class<?> sub : types) {
            for (Class<?> type : types) {
                boolean answer = type.isAssignableFrom(sub);
                if (answer != isSubtype(sub, type)) System.out.println("wrong: " + sub + " as " + type);
                if (answer) related++;
            }
        }
        System.out.println(related + " related pairs among " + types.size() + " types");
    }
}
