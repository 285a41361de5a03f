import java.lang.annotation.ElementType;
import java.lang.annotation.Target;
import java.util.List;

/** A subject for the inspector's listings, with attributes that the VM drops. */
@InspectedMarks.Note(text = "on the class")
public class InspectedMarks {
    @interface Note {
        String text();

        char[] marks() default {};

        boolean isShown() default true;
    }

    @Target(ElementType.TYPE_USE)
    @interface Sure {}

    record Row(@Note(text = "a part", marks = 'B', isShown = false) List<String> cells) {}

    static Row row = new Row(null);
    @Deprecated static List<@Sure String> names;

    static long count(@Note(text = "a limit") int limit) {
        @Sure long sum = 0;
        for (int i = 0; i < limit; i++) sum += i > 2 ? i : 1;
        return (@Sure int) sum;
    }

    public static void main(String[] args) throws Exception {
        count(System.in.read());
    }
}
