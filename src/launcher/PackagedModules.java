package siphon;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Makes jmod files out of the running JDK, for one that has none and cannot link from its run-time
 * image either, as conda-forge's 25.
 */
final class PackagedModules {
    private static final byte[] MAGIC = {'J', 'M', 1, 0};
    private static final Path MODULES = Path.of(URI.create("jrt:/java.base")).getParent();
    /** What jlink wrote when it made the JDK, and will write again. */
    private static final Pattern GENERATED = Pattern.compile(
            "jdk/internal/module/SystemModules\\$.*|java/lang/invoke/BoundMethodHandle\\$Species_(?!L\\.).*");
    /** An administrator may have put a file of passwords beside its template. */
    private static final Pattern UNOWNED = Pattern.compile("lib/(modules|src\\.zip)|.*\\.(jsa|password)");

    /** The home does not say which module each file came with. The rest are java.base's. */
    private static final String[][] OWNERS = {
        {"java.desktop", "conf/sound.*|include/.*jawt.*|lib/(psfont|fonts/).*|lib/lib(atk|j?awt|font"
                + "|freetype|harfbuzz|javajpeg|jsound|lcms|mlib|splash).*"},
        {"java.instrument", "lib/libinstrument.*"},
        {"java.logging", "conf/logging.*"},
        {"java.management", "lib/libmanagement\\..*"},
        {"java.prefs", "lib/libprefs.*"},
        {"java.rmi", "bin/rmiregistry|lib/librmi.*"},
        {"java.scripting", "bin/jrunscript"},
        {"java.security.jgss", "lib/libj2gss.*"},
        {"java.smartcardio", "lib/libj2pcsc.*"},
        {"java.xml", "conf/jaxp.*"},
        {"jdk.attach", "lib/libattach.*"},
        {"jdk.compiler", "bin/(javac|serialver)|lib/ct\\.sym"},
        {"jdk.crypto.cryptoki", "lib/libj2pkcs11.*"},
        {"jdk.hotspot.agent", "bin/jhsdb|lib/libsaproc.*"},
        {"jdk.httpserver", "bin/jwebserver"},
        {"jdk.incubator.vector", "lib/libjsvml.*"},
        {"jdk.internal.le", "lib/lible\\..*"},
        {"jdk.jartool", "bin/jar(signer)?"},
        {"jdk.javadoc", "bin/javadoc"},
        {"jdk.jcmd", "bin/j(cmd|info|map|ps|stack|stat)"},
        {"jdk.jconsole", "bin/jconsole"},
        {"jdk.jdeps", "bin/j(avap|deprscan|deps|nativescan)"},
        {"jdk.jdi", "bin/jdb"},
        {"jdk.jdwp.agent", "include/jdwp.*|lib/lib(dt_socket|jdwp).*"},
        {"jdk.jfr", "bin/jfr|lib/jfr/.*"},
        {"jdk.jlink", "bin/j(image|link|mod)"},
        {"jdk.jpackage", "bin/jpackage"},
        {"jdk.jshell", "bin/jshell"},
        {"jdk.jstatd", "bin/jstatd"},
        {"jdk.management", "lib/libmanagement_ext.*"},
        {"jdk.management.agent", "conf/management/.*|lib/libmanagement_agent.*"},
        {"jdk.net", "lib/libextnet.*"},
        {"jdk.sctp", "lib/libsctp.*"},
        {"jdk.security.auth", "lib/libjaas.*"},
    };

    static boolean areNeededBy(Path jdk) {
        Path linkable = MODULES.resolve("jdk.jlink/jdk/tools/jlink/internal/runtimelink/diff_java.base");
        return !Files.exists(jdk.resolve("jmods/java.base.jmod")) && !Files.exists(linkable);
    }

    /** Gives a temporary folder that holds {@code jmods}, and is deleted at exit. */
    static Path make(Path jdk) throws IOException {
        Path home = Files.createTempDirectory("siphon-jmods");
        Path jmods = home.resolve("jmods");
        home.toFile().deleteOnExit();
        Files.createDirectory(jmods).toFile().deleteOnExit();

        Map<String, List<Path>> owned = new HashMap<>();
        for (String folder : List.of("bin", "conf", "include", "lib")) {
            for (Path file : filesIn(jdk.resolve(folder))) {
                String name = jdk.relativize(file).toString();
                if (!UNOWNED.matcher(name).matches()) {
                    owned.computeIfAbsent(ownerOf(name), module -> new ArrayList<>()).add(file);
                }
            }
        }
        try (var modules = Files.newDirectoryStream(MODULES)) {
            for (Path classes : modules) {
                String module = classes.getFileName().toString();
                Path jmod = jmods.resolve(module + ".jmod");
                jmod.toFile().deleteOnExit();
                write(jmod, classes, jdk, owned.getOrDefault(module, List.of()));
            }
        }
        return home;
    }

    private static String ownerOf(String file) {
        return Stream.of(OWNERS).filter(row -> file.matches(row[1])).map(row -> row[0])
                .findFirst().orElse("java.base");
    }

    private static void write(Path jmod, Path classes, Path jdk, List<Path> files) throws IOException {
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(jmod), 1 << 16);
                ZipOutputStream zip = new ZipOutputStream(out)) {
            out.write(MAGIC);
            for (Path file : filesIn(classes)) {
                String name = classes.relativize(file).toString();
                if (!GENERATED.matcher(name).matches()) {
                    byte[] bytes = Files.readAllBytes(file);
                    add(zip, "classes/" + name, name.equals("module-info.class") ? withoutHashes(bytes) : bytes);
                }
            }
            for (Path file : files) {
                add(zip, jdk.relativize(file).toString(), Files.readAllBytes(file));
            }
            Path notices = jdk.resolve("legal").resolve(classes.getFileName().toString());
            for (Path file : filesIn(notices)) {
                add(zip, "legal/" + notices.relativize(file), Files.readAllBytes(file));
            }
        }
    }

    /** They are those of the original jmod files. An attribute of an unknown name is ignored. */
    private static byte[] withoutHashes(byte[] moduleInfo) {
        return new String(moduleInfo, ISO_8859_1).replace("\0\14ModuleHashes", "\0\14UnusedHashes")
                .getBytes(ISO_8859_1);
    }

    private static void add(ZipOutputStream zip, String name, byte[] bytes) throws IOException {
        CRC32 checksum = new CRC32();
        checksum.update(bytes);
        ZipEntry entry = new ZipEntry(name);
        entry.setMethod(ZipEntry.STORED);
        entry.setSize(bytes.length);
        entry.setCrc(checksum.getValue());
        zip.putNextEntry(entry);
        zip.write(bytes);
    }

    private static List<Path> filesIn(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> files = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
            return files.filter(Files::isRegularFile).toList();
        }
    }
}
