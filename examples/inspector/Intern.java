/** Equal strings are different objects, until they come from the string table. */
public class Intern {
    static boolean lesson() {
        String literal = "siphon";
        String built = new StringBuilder("si").append("phon").toString();
        boolean sameBefore = literal == built;
        String interned = built.intern();
        boolean sameAfter = literal == interned;
        return sameAfter && !sameBefore;
    }

    public static void main(String[] args) {
        Example.begin();
        while (true) {
            boolean result = lesson();
            System.out.println(result);
            Example.pause(1000);
        }
    }
}
