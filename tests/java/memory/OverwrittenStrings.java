// flags: -XX:+StressGCCycles -XX:+ExplicitGCInvokesConcurrent -XX:+VerifyHeap -Xmx64m --add-opens java.base/java.lang=ALL-UNNAMED
import java.lang.reflect.Field;
import java.util.Arrays;

/** The string table follows an interned string that moves after the program has wiped its text. */
public class OverwrittenStrings {
    public static void main(String[] args) throws Exception {
        Field value = String.class.getDeclaredField("value");
        value.setAccessible(true);
        String[] secrets = new String[40_000];
        for (int i = 0; i < secrets.length; i++) secrets[i] = ("secret " + i).intern();
        for (int i = 0; i < secrets.length; i += 2) Arrays.fill((byte[]) value.get(secrets[i]), (byte) 0);
        for (int i = 0; i < 12; i++) {
            System.gc();
            Thread.sleep(20);
        }
        int found = 0;
        for (int i = 0; i < secrets.length; i++) found += ("secret " + i).intern() == secrets[i] ? 1 : 0;
        System.out.println(found + " of " + secrets.length + " are found");
    }
}
