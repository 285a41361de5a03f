/** The tests in a record's equals are pruned by their own counts, and may still go the other way later. */
public class LateOutcomes {
    record Triple(int first, long second, String third) {}

    static boolean same(Triple triple, Object other) {
        return triple.equals(other);
    }

    public static void main(String[] args) {
        Triple model = new Triple(1, 2, "three");
        Object[] others = {new Triple(1, 2, "three"), new Triple(0, 2, "three"), new Triple(1, 0, "three"),
            new Triple(1, 2, "threw"), new Triple(1, 2, null), model, "three", null};
        for (int known = 1; known <= others.length; known++) {
            int equal = 0;
            for (int i = 0; i < 8400; i++) equal += same(model, others[i % known]) ? 1 : 0;
            System.out.println(equal);
        }
    }
}
