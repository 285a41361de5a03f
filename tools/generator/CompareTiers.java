import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import javax.tools.ToolProvider;

/**
 * Runs generated programs on the JVM that runs this class and in each of Siphon's modes, and names
 * the seeds whose results differ. The programs of such seeds stay in the folder.
 *
 * <p>usage: CompareTiers JAVA FOLDER FIRST_SEED COUNT [MODE...]
 */
public class CompareTiers {
    /** Each process optimizes the same library code anew, which costs as much as 150 programs. */
    private static final int BATCH = 2500;
    private static final int SOURCES_AT_ONCE = 250;
    /** The first leaves an image, the second leaves code, and the third uses that. */
    private static final int CACHED_RUNS = 3;
    private static final int MAX_REPORTS = 8;
    private static final int TIMEOUT_SECONDS = 900;
    private static final String VECTORS = "--add-modules=jdk.incubator.vector";
    private static final String EAGER = "-Xbatch -XX:BaselineThreshold=2 -XX:OptimizerThreshold=20"
            + " -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,*.*Apart";
    private static final Map<String, String> MODES = new LinkedHashMap<>();

    static {
        MODES.put("interpreter", "-Xint");
        MODES.put("baseline", "-XX:TieredStopAtLevel=1 -XX:BaselineThreshold=2");
        MODES.put("optimized", EAGER);
        MODES.put("avx2", EAGER + " -XX:UseAVX=2");
        MODES.put("deoptimizing", EAGER + " -XX:+StressDeopt");
        MODES.put("collecting", EAGER + " -XX:StressGCInterval=500");
        MODES.put("cached", EAGER + " -XX:+UseAppCache -XX:+FillAppCache");
    }

    private final String java;
    private final Path folder;
    private final Map<String, Long> nanoseconds = new LinkedHashMap<>();
    private int differences;

    private CompareTiers(String java, Path folder) {
        this.java = java;
        this.folder = folder;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        List<String> modes = args.length > 4 ? List.of(args).subList(4, args.length) : List.copyOf(MODES.keySet());
        if (args.length < 4 || !MODES.keySet().containsAll(modes)) {
            System.err.println("usage: CompareTiers JAVA FOLDER FIRST_SEED COUNT " + MODES.keySet());
            System.exit(2);
        }
        CompareTiers comparison = new CompareTiers(args[0], Path.of(args[1]));
        long first = Long.parseLong(args[2]), end = first + Long.parseLong(args[3]), seed = first;
        while (seed < end && comparison.differences < MAX_REPORTS) {
            comparison.compareBatch(seed, seed = Math.min(seed + BATCH, end), modes);
        }
        System.out.print((seed - first) + " programs, " + comparison.differences + " differences;");
        comparison.nanoseconds.forEach((step, time) -> System.out.printf(" %s %.1f s", step, time / 1e9));
        System.out.println();
        System.exit(comparison.differences == 0 ? 0 : 1);
    }

    private void compareBatch(long first, long end, List<String> modes) throws IOException, InterruptedException {
        Path batch = Files.createDirectories(folder.resolve("from" + first));
        long start = System.nanoTime();
        for (long from = first; from < end; from += SOURCES_AT_ONCE) {
            compile(batch, from, Math.min(from + SOURCES_AT_ONCE, end));
        }
        start = charge("javac", start);
        // The reference interprets, which leaves its own compilers' faults out of the comparison.
        String reference = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> expected = run(command(reference, "-Xint -XX:+UseSerialGC", batch, first, end), batch);
        if (expected.size() != end - first) throw new IOException("the reference failed: see " + batch);
        start = charge("reference", start);
        int before = differences;
        for (String mode : modes) {
            int runs = mode.equals("cached") ? CACHED_RUNS : 1;
            for (int i = 0; i < runs; i++) compareMode(mode, batch, first, end, expected);
            start = charge(mode, start);
        }
        if (differences == before) delete(batch.toFile());
    }

    private static void delete(File file) throws IOException {
        if (file.isDirectory()) {
            for (File inner : file.listFiles()) delete(inner);
        }
        Files.delete(file.toPath());
    }

    private long charge(String step, long start) {
        long now = System.nanoTime();
        nanoseconds.merge(step, now - start, Long::sum);
        return now;
    }

    private static void compile(Path batch, long first, long end) throws IOException {
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-nowarn", "-Xlint:none", VECTORS,
                "-cp", System.getProperty("java.class.path"), "-d", batch.toString()));
        for (long seed = first; seed < end; seed++) {
            arguments.add(Files.writeString(batch.resolve("P" + seed + ".java"), Program.source(seed)).toString());
        }
        ByteArrayOutputStream complaints = new ByteArrayOutputStream();
        if (ToolProvider.getSystemJavaCompiler().run(null, null, complaints, arguments.toArray(String[]::new)) != 0) {
            throw new IOException("a generated program does not compile:\n" + complaints);
        }
    }

    /** After a program that differs, crashes or hangs, a new process goes on with the next. */
    private void compareMode(String mode, Path batch, long first, long end, List<String> expected)
            throws IOException, InterruptedException {
        for (long from = first; from < end && differences < MAX_REPORTS; ) {
            List<String> actual = run(command(java, MODES.get(mode), batch, from, end), batch);
            int same = 0, skipped = (int) (from - first);
            while (from + same < end && same < actual.size() && actual.get(same).equals(expected.get(skipped + same))) {
                same++;
            }
            long seed = from + same;
            if (seed == end) return;
            differences++;
            String wanted = expected.get(skipped + same);
            String got = same < actual.size() ? actual.get(same) : Files.readString(batch.resolve("errors"));
            List<String> alone = command(java, MODES.get(mode), batch, seed, seed + 1);
            // Programs share Support's profiles, so some go wrong only after the others.
            boolean failsAlone = !run(alone, batch).equals(List.of(wanted));
            System.out.println("seed " + seed + " differs in mode " + mode + ": wanted " + wanted + ", got "
                    + String.join("\n  ", got.lines().limit(6).toList()) + "\n  "
                    + String.join(" ", failsAlone ? alone : command(java, MODES.get(mode), batch, from, seed + 1)));
            from = seed + 1;
        }
    }

    private static List<String> command(String java, String flags, Path batch, long first, long end) {
        List<String> command = new ArrayList<>();
        if (flags.contains("AppCache")) command.addAll(List.of("env", "XDG_CACHE_HOME=" + batch.toAbsolutePath()));
        command.add(java);
        if (LongStream.range(first, end).anyMatch(Program::usesVectors)) command.add(VECTORS);
        command.addAll(List.of(flags.split(" ")));
        command.addAll(List.of("-cp", System.getProperty("java.class.path") + ":" + batch, "Support", "" + first, "" + end));
        return command;
    }

    private static List<String> run(List<String> command, Path batch) throws IOException, InterruptedException {
        Path output = batch.resolve("output"), errors = batch.resolve("errors");
        Process process = new ProcessBuilder(command).redirectOutput(output.toFile()).redirectError(errors.toFile()).start();
        if (!process.waitFor(TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
            process.destroyForcibly().waitFor();
            Files.writeString(errors, "no end after " + TIMEOUT_SECONDS + " seconds");
        }
        return Files.readAllLines(output);
    }
}
