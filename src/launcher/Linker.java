package siphon;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;
import java.util.spi.ToolProvider;
import jdk.tools.jlink.internal.PluginRepository;

/** Runs jlink or jpackage, whichever the first argument names, with {@link VmPlugin} added. */
public final class Linker {
    public static void main(String[] arguments) throws IOException {
        Path home = Path.of(System.getProperty("java.home"));
        String[] ofTool = Arrays.copyOfRange(arguments, 1, arguments.length);
        // The tools look for jmods in java.home. Where there are none, jlink copies that home's
        // files, and refuses any that is not the JDK's.
        Path jdk = home.resolve("release").toRealPath().getParent();
        if (mayLink(ofTool) && PackagedModules.areNeededBy(jdk)) {
            jdk = PackagedModules.make(jdk);
        }
        System.setProperty("java.home", jdk.toString());

        PluginRepository.registerPlugin(new VmPlugin(home, mainModules(ofTool)));
        PrintWriter out = new PrintWriter(System.out, true);
        PrintWriter err = new PrintWriter(System.err, true);
        int status = ToolProvider.findFirst(arguments[0]).orElseThrow().run(out, err, ofTool);
        out.flush();
        err.flush();
        System.exit(status);
    }

    private static boolean mayLink(String[] arguments) {
        Set<String> withoutLinking =
                Set.of("-h", "-?", "--help", "--version", "--list-plugins", "--app-image", "--runtime-image");
        return arguments.length > 0 && Arrays.stream(arguments).noneMatch(withoutLinking::contains);
    }

    /** From jlink's {@code --launcher NAME=MODULE/CLASS} and jpackage's {@code -m MODULE/CLASS}. */
    private static Set<String> mainModules(String[] arguments) {
        Set<String> modules = new TreeSet<>();
        for (int i = 0; i < arguments.length; i++) {
            String main = null;
            if (arguments[i].startsWith("--launcher=")) {
                main = arguments[i];
            } else if (i > 0 && Set.of("--launcher", "--module", "-m").contains(arguments[i - 1])) {
                main = arguments[i];
            }
            if (main != null) {
                modules.add(main.replaceAll(".*=|/.*", ""));
            }
        }
        return modules;
    }
}
