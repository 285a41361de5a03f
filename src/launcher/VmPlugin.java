package siphon;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import jdk.tools.jlink.internal.ExecutableImage;
import jdk.tools.jlink.internal.PostProcessor;
import jdk.tools.jlink.plugin.Plugin;
import jdk.tools.jlink.plugin.PluginException;
import jdk.tools.jlink.plugin.ResourcePool;
import jdk.tools.jlink.plugin.ResourcePoolBuilder;
import jdk.tools.jlink.plugin.ResourcePoolEntry;
import jdk.tools.jlink.plugin.ResourcePoolEntry.Type;

/** Puts Siphon and a boot image in the place of the JDK's own VM. */
final class VmPlugin implements Plugin, PostProcessor {
    private static final String BASE = "/java.base/";
    private static final String VM = "lib/server/libjvm.so";
    /** It writes the cache, so it stays when the native commands are stripped. */
    private static final String LAUNCHER = "bin/siphon";
    private static final Set<String> PLATFORM_NAMES = Set.of("linux-amd64", "linux-x64");

    private final Path home;
    private final Set<String> mainModules;
    private boolean isReplaced;

    VmPlugin(Path home, Set<String> mainModules) {
        this.home = home;
        this.mainModules = mainModules;
    }

    @Override
    public String getName() {
        return "siphon";
    }

    @Override
    public String getUsage() {
        return "  --siphon                  Make Siphon the image's VM. On by default; with\n"
                + "                            --disable-plugin siphon it is the JDK's own.";
    }

    /** After the filters, and before debug information is stripped. */
    @Override
    public Category getType() {
        return Category.ADDER;
    }

    @Override
    public Set<State> getState() {
        return EnumSet.of(State.AUTO_ENABLED, State.FUNCTIONAL);
    }

    @Override
    public ResourcePool transform(ResourcePool in, ResourcePoolBuilder out) {
        String platform = in.moduleView().findModule("java.base").orElseThrow().targetPlatform();
        isReplaced = in.findEntry(BASE + VM).isPresent()
                && (platform == null || PLATFORM_NAMES.contains(platform));
        if (!isReplaced) {
            System.err.println("Warning: the image has no server VM for Linux on x86-64, so it "
                    + "does not get Siphon");
            return in;
        }
        in.transformAndCopy(entry -> belongsToOtherVm(entry.path()) ? null : entry, out);
        add(out, Type.NATIVE_LIB, home.resolve(VM));
        add(out, Type.NATIVE_CMD, home.resolve(LAUNCHER));
        try (Stream<Path> files = Files.walk(home.resolve("lib/server/siphon"))) {
            files.filter(Files::isRegularFile).forEach(file -> add(out, Type.NATIVE_LIB, file));
        } catch (IOException e) {
            throw new PluginException(e);
        }
        return out.build();
    }

    private static boolean belongsToOtherVm(String path) {
        return path.startsWith(BASE + "lib/server/") && !path.endsWith("/libjsig.so");
    }

    private void add(ResourcePoolBuilder out, Type type, Path file) {
        out.add(ResourcePoolEntry.create(BASE + home.relativize(file), type, file));
    }

    /** Siphon's images are for one module file, so the linked home makes its own. */
    @Override
    public List<String> process(ExecutableImage linked) {
        if (!isReplaced) {
            return null;
        }
        try (var images = Files.newDirectoryStream(home.resolve("lib/server"), "*.image")) {
            for (Path image : images) {
                buildImage(linked.getHome().toAbsolutePath(), home.relativize(image));
            }
        } catch (IOException | InterruptedException e) {
            throw new PluginException(e);
        }
        return null;
    }

    private void buildImage(Path linked, Path image) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(linked.resolve(LAUNCHER).toString(),
                "-Xmx512m", "-XX:BuildImage=" + linked.resolve(image)));
        if (mainModules.size() == 1) {
            command.add("-Djdk.module.main=" + mainModules.iterator().next());
        }
        command.add("-version");
        ProcessBuilder builder = new ProcessBuilder(command).inheritIO();
        builder.redirectInput(new File("/dev/null"));
        builder.environment().keySet()
                .removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        if (builder.start().waitFor() != 0) {
            System.err.println("Warning: " + image + " was not made, so starts will be slower");
        }
    }
}
