import java.util.function.IntConsumer;

/** A class without initialisers survives a first use in the deepest frame. */
public class InitializationAtStackEnd {
    static class Base {}

    static class Middle extends Base {}

    static class Leaf extends Middle {}

    static final Object[] TEXTS = new String[1];
    static Object sink;

    /** Runs the action in the deepest frame where it does not overflow. */
    static Throwable descend(IntConsumer action) {
        try {
            return descend(action);
        } catch (StackOverflowError e) {
            try {
                action.accept(0);
                return null;
            } catch (RuntimeException | LinkageError thrown) {
                return thrown;
            }
        }
    }

    static void show(IntConsumer action) {
        Throwable thrown = descend(action);
        System.out.println(thrown == null ? "done" : thrown.getClass().getName());
    }

    public static void main(String[] args) {
        sink = Leaf.class; // Loaded, but not initialised.
        show(zero -> sink = 1 / zero);
        show(zero -> sink = TEXTS[zero + 1]);
        show(zero -> TEXTS[zero] = TEXTS);
        show(zero -> sink = new int[zero - 1]);
        show(zero -> sink = new Leaf());
    }
}
