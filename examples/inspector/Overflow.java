/** Recursion that fills its stack, and then waits near the top so that it can be seen. */
public class Overflow {
    static int deepest;

    static void descend(int depth) {
        deepest = depth;
        if (depth % 100 == 0) Example.pause(100);
        try {
            descend(depth + 1);
        } catch (StackOverflowError e) {
            if (depth > deepest - 200) throw e; // Printing needs some room.
            System.out.print("StackOverflowError at depth ");
            System.out.println(deepest);
            Example.stay();
        }
    }

    public static void main(String[] args) {
        Example.begin();
        descend(1);
    }
}
