import java.lang.invoke.MethodHandles;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.ProtectionDomain;

/** Puts a word from the environment where the cache may take it for part of a file or the JDK. */
public class Leaky {
    static final String WORD = System.getenv("WORD");

    static byte[] replace(byte[] bytes, String from, String to) {
        return new String(bytes, StandardCharsets.ISO_8859_1).replace(from, to).getBytes(StandardCharsets.ISO_8859_1);
    }

    static byte[] template() throws Exception {
        return Leaky.class.getResourceAsStream("LeakyTemplateOfTwentySix26.class").readAllBytes();
    }

    static void defineFrom(String url) throws Exception {
        byte[] bytes = replace(template(), "hostedLambda", "changed" + url.substring(0, 3) + "__");
        var domain = new ProtectionDomain(new CodeSource(new URL(url), (CodeSigner[]) null), null);
        new ClassLoader() {
            final Class<?> defined = defineClass(null, bytes, 0, bytes.length, domain);
        };
    }

    static void defineBeside(Class<?> neighbour, String prefix) throws Exception {
        byte[] bytes = replace(template(), "LeakyTemplateOfTwentySix26", prefix + WORD);
        Class<?> defined = MethodHandles.privateLookupIn(neighbour, MethodHandles.lookup()).defineClass(bytes);
        var method = defined.getMethod("hostedLambda");
        method.setAccessible(true);
        method.invoke(null);
    }

    public static void main(String[] arguments) throws Exception {
        defineFrom("jrt:/" + WORD);
        defineFrom("jar:" + Path.of(arguments[0]).toUri() + "!/" + WORD);
        defineBeside(java.util.List.class, "java/util/");
        defineBeside(java.sql.Date.class, "java/sql/_");
        System.out.println("done");
    }
}

class LeakyTemplateOfTwentySix26 {
    public static Runnable hostedLambda() {
        return () -> {};
    }
}
