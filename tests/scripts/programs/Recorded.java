import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import jdk.jfr.AnnotationElement;
import jdk.jfr.Event;
import jdk.jfr.EventFactory;
import jdk.jfr.EventType;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Name;
import jdk.jfr.Period;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;
import jdk.jfr.Registered;
import jdk.jfr.SettingControl;
import jdk.jfr.SettingDefinition;
import jdk.jfr.ValueDescriptor;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordingFile;
import jdk.jfr.consumer.RecordingStream;

/** Uses Flight Recorder in the ways that its arguments name, and checks what it reads back. */
public class Recorded {
    abstract static class Base extends Event {
        int inherited = 7;
    }

    @Name("test.Everything")
    static class Everything extends Base {
        boolean flag = true;
        byte tiny = -2;
        char letter = '\uffee';
        short small = -3;
        int number = -4;
        long large = Long.MIN_VALUE;
        float single = 1.5f;
        double precise = -2.25;
        String latin = "caf\u00e9", wide = "\u4e2d".repeat(200), empty = "", absent;
        Thread thread = Thread.currentThread();
        Class<?> type = String[].class;

        @Name("renamed")
        private int original = 9;

        transient int skipped;
    }

    public static class Floor extends SettingControl {
        String value = "0";

        public String combine(Set<String> values) { return values.iterator().next(); }
        public void setValue(String value) { this.value = value; }
        public String getValue() { return value; }
    }

    @Name("test.Counted")
    static class Counted extends Event {
        int count;

        @SettingDefinition
        boolean least(Floor floor) { return count >= Integer.parseInt(floor.value); }

        @SettingDefinition
        boolean most(Floor top) { return top.value.equals("0") || count <= Integer.parseInt(top.value); }

        static void commit(int count) {
            Counted event = new Counted();
            event.count = count;
            event.commit();
        }
    }

    @Registered(false)
    static class Unregistered extends Event {}

    @Name("test.Tick")
    @Period("endChunk")
    static class Tick extends Event {}

    static volatile Object kept;

    interface Work {
        void run() throws Exception;
    }

    static void same(Object expected, Object actual) {
        if (!Objects.equals(expected, actual)) throw new AssertionError(actual + " is not " + expected);
    }

    static List<RecordedEvent> read(Recording recording) throws IOException {
        Path file = Files.createTempFile(Path.of("."), "recorded", ".jfr");
        recording.dump(file);
        return RecordingFile.readAllEvents(file);
    }

    static List<RecordedEvent> record(Recording recording, Work work) throws Exception {
        try (recording) {
            recording.start();
            work.run();
            recording.stop();
            return read(recording);
        }
    }

    static List<RecordedEvent> of(String type, List<RecordedEvent> events) {
        return events.stream().filter(event -> event.getEventType().getName().equals(type)).toList();
    }

    static void has(List<RecordedEvent> events, String type, Predicate<RecordedEvent> test) {
        if (of(type, events).stream().noneMatch(test)) throw new AssertionError(type + of(type, events));
    }

    static List<Integer> counts(List<RecordedEvent> events) {
        return of("test.Counted", events).stream().map(event -> event.getInt("count")).sorted().toList();
    }

    static String top(RecordedEvent event) {
        return event.getStackTrace().getFrames().get(0).getMethod().getName();
    }

    static void fields() throws Exception {
        Everything early = new Everything();
        same(false, early.isEnabled());
        List<RecordedEvent> events = record(new Recording(), () -> {
            same(true, early.isEnabled());
            early.begin();
            Thread.sleep(2);
            early.commit();
            new Unregistered().commit();
        });
        same(false, early.isEnabled());
        same(1, events.size());
        RecordedEvent event = events.get(0);
        List<Object> values = new ArrayList<>();
        for (String name : "inherited flag tiny letter small number large single precise latin wide empty renamed".split(" ")) {
            values.add(event.getValue(name));
        }
        same(List.of(7, true, early.tiny, early.letter, early.small, -4, Long.MIN_VALUE, 1.5f, -2.25, early.latin, early.wide, "", 9), values);
        same(null, event.getString("absent"));
        same(false, event.hasField("skipped"));
        same("main", event.getThread("thread").getJavaName());
        same("system", event.getThread().getThreadGroup().getParent().getName());
        same("[Ljava.lang.String;", event.getClass("type").getName());
        same(true, event.getDuration().toMillis() >= 2);
        RecordedFrame frame = event.getStackTrace().getFrames().get(0);
        same("Recorded", frame.getMethod().getType().getName());
        same("app", frame.getMethod().getType().getClassLoader().getName());
        same(true, frame.getLineNumber() > 0);
    }

    static void settings() throws Exception {
        same("test.Counted", EventType.getEventType(Counted.class).getName());
        Work five = () -> List.of(1, 2, 3, 4, 5).forEach(Counted::commit);
        Recording filtered = new Recording();
        filtered.enable(Counted.class).withoutStackTrace().with("least", "2").with("most", "4");
        List<RecordedEvent> events = record(filtered, five);
        same(List.of(2, 3, 4), counts(events));
        same(null, events.get(0).getStackTrace());

        Recording slowOnly = new Recording();
        slowOnly.enable(Counted.class).withThreshold(Duration.ofHours(1));
        same(List.of(), counts(record(slowOnly, five)));
        Recording disabled = new Recording();
        disabled.disable(Counted.class);
        same(List.of(), counts(record(disabled, five)));

        Runnable hook = () -> new Tick().commit();
        FlightRecorder.addPeriodicEvent(Tick.class, hook);
        same(1, of("test.Tick", record(new Recording(), five)).size());
        FlightRecorder.removePeriodicEvent(hook);

        EventFactory factory = EventFactory.create(List.of(new AnnotationElement(Name.class, "test.Made")), List.of(new ValueDescriptor(String.class, "text")));
        has(record(new Recording(), () -> {
            Event event = factory.newEvent();
            event.set(0, "made");
            event.commit();
        }), "test.Made", event -> event.getString("text").equals("made"));
    }

    /** Every event of several threads arrives once, whole, while chunks end under them. */
    static void chunks() throws Exception {
        int each = 5000;
        List<RecordedEvent> events = record(new Recording(), () -> {
            List<Thread> threads = new ArrayList<>();
            for (int first = 0; first < 3 * each; first += each) {
                int from = first;
                threads.add(new Thread(() -> {
                    for (int i = from; i < from + each; i++) Counted.commit(i);
                }));
            }
            threads.forEach(Thread::start);
            for (int i = 0; i < 3; i++) FlightRecorder.getFlightRecorder().takeSnapshot().close();
            for (Thread thread : threads) thread.join();
        });
        List<Integer> counts = counts(events);
        same(3 * each, counts.size());
        for (int i = 0; i < counts.size(); i++) same(i, counts.get(i));
        for (RecordedEvent event : of("test.Counted", events)) same("commit", top(event));
    }

    static void memory() throws Exception {
        try (Recording recording = new Recording()) {
            recording.setToDisk(false);
            recording.start();
            Counted.commit(1);
            same(List.of(1), counts(read(recording)));
            Counted.commit(2);
            recording.setDestination(Path.of("memory.jfr"));
            recording.stop();
            same(List.of(2), counts(RecordingFile.readAllEvents(Path.of("memory.jfr"))));
        }
    }

    /** Each event has a stack of its own, with a few hundred bytes of constants. */
    static void branch(int path, int depth) {
        if (depth == 0) Counted.commit(path);
        else if ((path >> depth - 1 & 1) == 0) branch(path, depth - 1);
        else branch(path, depth - 1);
    }

    /** Under memorysize=1m, old constants go with their events. */
    static void forgetting() throws Exception {
        int count = 1 << 17;
        try (Recording recording = new Recording()) {
            recording.setToDisk(false);
            recording.start();
            for (int i = 0; i < count; i++) branch(i, 17);
            recording.dump(Path.of("forgetting.jfr"));
        }
        same(true, Files.size(Path.of("forgetting.jfr")) < 8 << 20);
        List<RecordedEvent> events = of("test.Counted", RecordingFile.readAllEvents(Path.of("forgetting.jfr")));
        same(count - 1, events.get(events.size() - 1).getInt("count"));
        for (RecordedEvent event : events) same("commit", top(event));
    }

    /** With Weaver as an agent, which changes Woven and leaves the library's stream as it is. */
    static void redefinition() throws Exception {
        Recording recording = new Recording();
        recording.enable("jdk.ClassRedefinition");
        recording.enable("jdk.FileWrite").withThreshold(Duration.ZERO);
        List<RecordedEvent> events = record(recording, () -> {
            Counted.commit(1);
            Weaver.instrumentation.retransformClasses(Woven.class, Counted.class, Recorded.class, Event.class, FileOutputStream.class);
            System.gc();
            Counted.commit(2);
            try (var out = new FileOutputStream("woven.txt")) { out.write(Woven.text().getBytes()); }
        });
        same(List.of(1, 2), counts(events));
        for (RecordedEvent event : of("test.Counted", events)) same("commit", top(event));
        has(events, "jdk.ClassRedefinition", event -> event.getClass("redefinedClass").getName().equals("Woven") && event.getInt("classModificationCount") == 1);
        has(events, "jdk.FileWrite", event -> "woven.txt".equals(event.getString("path")));
    }

    /** Under the option with the stock settings, nothing is missed from the first line on. */
    static void errors() throws Exception {
        kept = new AssertionError("erred");
        Counted.commit(1);
        List<RecordedEvent> events = read(FlightRecorder.getFlightRecorder().getRecordings().get(0));
        has(events, "jdk.JavaErrorThrow", event -> "erred".equals(event.getString("message")));
        same(List.of(1), counts(events));
    }

    /** Prints what the option's recording says of types and settings, and where it is kept. */
    static void describe() throws Exception {
        Path file = Path.of("described.jfr");
        FlightRecorder.getFlightRecorder().getRecordings().get(0).dump(file);
        Set<String> lines = new TreeSet<>();
        Map<Long, String> names = new HashMap<>();
        try (var recorded = new RecordingFile(file)) {
            for (EventType type : recorded.readEventTypes()) {
                names.put(type.getId(), type.getName());
                lines.add(type.getName() + " " + type.getLabel() + type.getCategoryNames()
                        + type.getFields().stream().map(field -> field.getName() + ":" + field.getTypeName() + ":" + field.getContentType()).toList());
            }
        }
        for (RecordedEvent event : of("jdk.ActiveSetting", RecordingFile.readAllEvents(file))) {
            lines.add(names.get(event.getLong("id")) + "#" + event.getString("name") + "=" + event.getString("value"));
        }
        lines.forEach(System.out::println);
        System.out.println("in " + Path.of(System.getProperty("jdk.jfr.repository")).getParent().getFileName() + " at " + ZoneId.systemDefault());
    }

    static void stream() throws Exception {
        BlockingQueue<String> seen = new LinkedBlockingQueue<>();
        try (RecordingStream stream = new RecordingStream()) {
            stream.onEvent("test.Counted", event -> seen.add(top(event) + event.getInt("count")));
            stream.startAsync();
            Counted.commit(1);
            same("commit1", seen.take());
            FlightRecorder.getFlightRecorder().takeSnapshot().close();
            Counted.commit(2);
            same("commit2", seen.take());
        }
    }

    public static class Passing extends Event {
        public Passing() { commit(); }
    }

    static void unloading() throws Exception {
        byte[] bytes = Recorded.class.getResourceAsStream("Recorded$Passing.class").readAllBytes();
        Recording recording = new Recording();
        recording.enable("jdk.ClassUnload");
        recording.enable("jdk.ClassLoad");
        List<RecordedEvent> events = record(recording, () -> {
            for (int i = 0; i < 3; i++) {
                new ClassLoader("loader" + i, null) {
                    { defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance(); }
                };
                System.gc();
            }
        });
        for (String loader : List.of("loader0", "loader1", "loader2")) {
            has(events, "Recorded$Passing", event -> event.getStackTrace().getFrames().get(0).getMethod().getType().getClassLoader().getName().equals(loader));
            has(events, "jdk.ClassLoad", event -> loader.equals(event.getClass("loadedClass").getClassLoader().getName()));
        }
        has(events, "jdk.ClassUnload", event -> event.getClass("unloadedClass").getName().equals("Recorded$Passing"));
    }

    static long spin(long x) {
        for (int i = 0; i < 100_000; i++) x = x * 31 + x / (i | 3);
        return x;
    }

    static void hoard() {
        for (int i = 0; i < 1000; i++) kept = new long[1000];
    }

    static void samples() throws Exception {
        CountDownLatch ran = new CountDownLatch(1), allocated = new CountDownLatch(1);
        try (RecordingStream stream = new RecordingStream()) {
            stream.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(10));
            stream.enable("jdk.ObjectAllocationSample").with("throttle", "300/s");
            stream.onEvent("jdk.ExecutionSample", event -> {
                if (top(event).equals("spin") && event.getThread("sampledThread").getJavaName().equals("main")) ran.countDown();
            });
            stream.onEvent("jdk.ObjectAllocationSample", event -> {
                if (top(event).equals("hoard") && event.getClass("objectClass").getName().equals("[J") && event.getLong("weight") > 0) allocated.countDown();
            });
            stream.startAsync();
            while (ran.getCount() + allocated.getCount() > 0) {
                kept = spin(1);
                hoard();
                Thread.sleep(5);
            }
        }
    }

    static class Lock {}

    static void vm() throws Exception {
        Recording recording = new Recording();
        for (EventType type : FlightRecorder.getFlightRecorder().getEventTypes()) {
            recording.enable(type.getName()).withThreshold(Duration.ZERO).withStackTrace().with("period", "everyChunk");
        }
        Lock lock = new Lock();
        List<RecordedEvent> events = record(recording, () -> {
            Thread rival = new Thread(() -> {
                synchronized (lock) { lock.notify(); }
            }, "rival");
            synchronized (lock) {
                rival.start();
                while (rival.getState() != Thread.State.BLOCKED) Thread.sleep(1);
                lock.wait();
                lock.wait(1);
            }
            rival.join();
            Thread.sleep(1);
            for (int i = 0; i < 2; i++) LockSupport.parkNanos(lock, 1000);
            kept = spin(1);
            System.gc();
        });
        has(events, "jdk.JavaMonitorEnter", event -> event.getClass("monitorClass").getName().equals("Recorded$Lock") && event.getThread().getJavaName().equals("rival") && event.getThread("previousOwner").getJavaName().equals("main"));
        has(events, "jdk.JavaMonitorWait", event -> event.getThread("notifier") != null && event.getThread("notifier").getJavaName().equals("rival"));
        has(events, "jdk.JavaMonitorWait", event -> event.getClass("monitorClass").getName().equals("Recorded$Lock") && event.getBoolean("timedOut") && event.getDuration("timeout").toMillis() == 1);
        has(events, "jdk.ThreadPark", event -> event.getDuration("timeout").toNanos() == 1000 && event.getClass("parkedClass").getName().equals("Recorded$Lock"));
        has(events, "jdk.ThreadSleep", event -> event.getDuration("time").toMillis() == 1);
        has(events, "jdk.ThreadStart", event -> event.getThread("thread").getJavaName().equals("rival") && event.getThread("thread").getOSThreadId() > 0 && event.getThread("parentThread").getJavaName().equals("main") && top(event).startsWith("start"));
        has(events, "jdk.ThreadEnd", event -> event.getThread("thread").getJavaName().equals("rival"));
        has(events, "jdk.GarbageCollection", event -> event.getString("cause").equals("System.gc()") && event.getDuration().equals(event.getDuration("sumOfPauses")));
        has(events, "jdk.GCHeapSummary", event -> event.getString("when").equals("After GC") && event.getLong("heapUsed") > 0 && event.getLong("heapUsed") <= event.getLong("heapSpace.committedSize"));
        has(events, "jdk.Compilation", event -> event.getBoolean("succeded") && event.getLong("codeSize") > 0);
        has(events, "jdk.CPULoad", event -> event.getFloat("machineTotal") >= event.getFloat("jvmUser"));
        has(events, "jdk.JVMInformation", event -> event.getLong("pid") == ProcessHandle.current().pid() && event.getString("javaArguments").startsWith("Recorded"));
        has(events, "jdk.GCHeapConfiguration", event -> event.getLong("maxSize") == Runtime.getRuntime().maxMemory());
        has(events, "jdk.ThreadDump", event -> event.getString("result").contains("Recorded.vm"));
        has(events, "jdk.NativeLibrary", event -> event.getString("name").endsWith("/libjvm.so") && event.getLong("topAddress") > event.getLong("baseAddress"));
        has(events, "jdk.ActiveSetting", event -> event.getString("value").equals("everyChunk"));
        for (RecordedEvent event : events) kept = event.toString();
    }

    /** Before Java 25 the classes are rewritten for these, each when one of its events is enabled. */
    static void library() throws Exception {
        Path file = Path.of("library.bin");
        Work work = () -> {
            try (var out = new FileOutputStream(file.toFile())) { out.write(new byte[3]); }
            try (var in = new FileInputStream(file.toFile())) { in.read(new byte[9]); }
            try (var both = new RandomAccessFile(file.toFile(), "rw"); var channel = both.getChannel()) {
                both.write(new byte[4]);
                channel.write(ByteBuffer.allocate(5));
                channel.force(true);
            }
            try (var server = ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
                 var client = new Socket(InetAddress.getLoopbackAddress(), server.socket().getLocalPort());
                 var accepted = server.accept()) {
                client.getOutputStream().write(new byte[6]);
                accepted.read(ByteBuffer.allocate(6));
                accepted.write(ByteBuffer.allocate(7));
                client.getInputStream().read(new byte[7]);
            }
            kept = new IllegalStateException("made");
            kept = new AssertionError("erred");
        };
        Recording writes = new Recording();
        writes.enable("jdk.FileWrite").withThreshold(Duration.ZERO).withStackTrace();
        List<RecordedEvent> events = record(writes, work);
        for (long size : List.of(3L, 4L, 5L)) {
            has(events, "jdk.FileWrite", event -> "library.bin".equals(event.getString("path")) && event.getLong("bytesWritten") == size && event.getStackTrace().toString().contains("library"));
        }
        Recording rest = new Recording();
        for (String name : "FileRead FileForce SocketRead SocketWrite JavaExceptionThrow JavaErrorThrow".split(" ")) {
            rest.enable("jdk." + name).withThreshold(Duration.ZERO).with("throttle", "off");
        }
        events = record(rest, work);
        same(List.of(), of("jdk.FileWrite", events));
        has(events, "jdk.FileRead", event -> "library.bin".equals(event.getString("path")) && event.getLong("bytesRead") == 3);
        has(events, "jdk.FileForce", event -> event.getBoolean("metaData"));
        for (long size : List.of(6L, 7L)) {
            has(events, "jdk.SocketWrite", event -> event.getLong("bytesWritten") == size && event.getInt("port") > 0);
            has(events, "jdk.SocketRead", event -> event.getLong("bytesRead") == size && !event.getBoolean("endOfStream"));
        }
        has(events, "jdk.JavaExceptionThrow", event -> "made".equals(event.getString("message")) && event.getClass("thrownClass").getName().equals("java.lang.IllegalStateException"));
        has(events, "jdk.JavaErrorThrow", event -> "erred".equals(event.getString("message")));
    }

    static class Pinning {
        static { for (int i = 0; i < 2; i++) LockSupport.parkNanos(1_000_000); }
    }

    static void virtual() throws Exception {
        if (Runtime.version().feature() < 21) return;
        Recording recording = new Recording();
        recording.enable("jdk.VirtualThreadPinned").withThreshold(Duration.ZERO).withStackTrace();
        Runnable pinned = () -> {
            kept = new Pinning();
            Counted.commit(1);
        };
        List<RecordedEvent> events = record(recording, () -> ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, pinned)).join());
        has(events, "jdk.VirtualThreadPinned", event -> event.getStackTrace().toString().contains("Pinning"));
        has(events, "test.Counted", event -> event.getThread().getBoolean("virtual"));
    }

    /** Commits until the recording stops by itself. */
    static void flood() throws Exception {
        Recording recording = FlightRecorder.getFlightRecorder().getRecordings().get(0);
        while (recording.getState() == RecordingState.RUNNING) {
            for (int i = 0; i < 100; i++) new Everything().commit();
            Thread.sleep(1);
        }
    }

    static void idle() {
        for (int i = 0; i < 100_000; i++) Counted.commit(i);
    }

    public static void main(String[] args) throws Exception {
        for (String name : args) Recorded.class.getDeclaredMethod(name).invoke(null);
        System.out.println("checked");
    }
}
