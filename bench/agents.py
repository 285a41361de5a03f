"""What a team's tools cost: a test run under two agents, a debugger, and a recording."""

import pathlib
import socket
import struct
import subprocess
import time
import zipfile

JARS = pathlib.Path("/usr/share/java")
TEST_JARS = ["junit-platform-console", "junit-platform-reporting", "junit-jupiter-api",
             "junit-jupiter-engine", "junit-jupiter-params", "opentest4j", "univocity-parsers",
             "mockito-core", "byte-buddy", "byte-buddy-agent", "byte-buddy-dep", "objenesis", "asm-all"]
RECORDING = ["-XX:StartFlightRecording=filename=bench.jfr", "-Xlog:jfr+startup=error"]

# Commands of the Java Debug Wire Protocol, as their set and number.
RESUME, METHODS, SET_REQUEST = (1, 9), (2, 5), (15, 1)
BREAKPOINT, EXCEPTION, THREAD_START, THREAD_DEATH, CLASS_PREPARE = 2, 4, 6, 7, 8
SUSPEND_NONE, SUSPEND_THREAD = 0, 1
CLASS_MATCH, LOCATION_ONLY, EXCEPTION_ONLY = 5, 7, 8
IS_REPLY = 0x80


def mocked_tests(jdk: pathlib.Path, folder: pathlib.Path) -> list[str]:
    """Compiles bench/mocked, and gives the arguments that run its tests with coverage."""
    classes = folder / "mocked"
    path = ":".join([str(classes), *(str(JARS / f"{name}.jar") for name in TEST_JARS)])
    sources = (pathlib.Path(__file__).resolve().parent / "mocked").glob("*.java")
    # Debian's Byte Buddy cannot rewrite later class files.
    subprocess.run([jdk / "bin/javac", "--release", "8", "-g", "-proc:none", "-cp", path, "-d", classes,
                    *sources], check=True, capture_output=True)
    (classes / "mockito-extensions").mkdir(exist_ok=True)
    (classes / "mockito-extensions/org.mockito.plugins.MockMaker").write_text("mock-maker-inline")
    with zipfile.ZipFile(JARS / "org.jacoco.agent.jar") as outer:
        agent = outer.extract("jacocoagent.jar", folder)
    # With its defaults, as under Maven: it instruments the libraries too.
    return [f"-javaagent:{agent}=append=false", "-cp", path,
            "org.junit.platform.console.ConsoleLauncher", "--disable-banner", "--details=none",
            "--fail-if-no-tests", "--select-class", "OrdersTest"]


class Debugger:
    """Asks for what an IDE does. A debugger in Java would itself take much of the machine."""

    def __init__(self, connection: socket.socket):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.connection = connection
        self.stream = connection.makefile("rb")
        self.events: list[bytes] = []
        greeting = b"JDWP-Handshake"
        connection.sendall(greeting)
        self.stream.read(len(greeting))

    def receive(self) -> bytes | None:
        """Gives a reply, or keeps an event."""
        header = self.stream.read(11)
        if not header:
            raise EOFError
        length, _, flags, error = struct.unpack(">IIBH", header)
        body = self.stream.read(length - len(header))
        if flags != IS_REPLY:
            self.events.append(body)
            return None
        if error:
            raise ConnectionError(f"JDWP error {error}")
        return body

    def ask(self, command: tuple[int, int], body: bytes = b"") -> bytes:
        self.connection.sendall(struct.pack(">IIBBB", 11 + len(body), 1, 0, *command) + body)
        while (reply := self.receive()) is None:
            pass
        return reply

    def request(self, kind: int, policy: int, *modifiers: bytes) -> None:
        self.ask(SET_REQUEST, struct.pack(">BBI", kind, policy, len(modifiers)) + b"".join(modifiers))

    def wait_for(self, kind: int) -> bytes:
        while True:
            while not self.events:
                self.receive()
            if (event := self.events.pop(0))[5] == kind:
                return event

    def constructor_of(self, class_id: bytes) -> bytes:
        methods = self.ask(METHODS, class_id)
        name = methods.index(struct.pack(">I", 6) + b"<init>")
        return methods[name - 8:name]

    def break_in_constructor(self, class_name: str) -> None:
        self.request(THREAD_START, SUSPEND_NONE)
        self.request(THREAD_DEATH, SUSPEND_NONE)
        self.request(EXCEPTION, SUSPEND_NONE, struct.pack(">BQ??", EXCEPTION_ONLY, 0, False, True))
        self.request(CLASS_PREPARE, SUSPEND_THREAD,
                     struct.pack(">BI", CLASS_MATCH, len(class_name)) + class_name.encode())
        self.ask(RESUME)
        location = self.wait_for(CLASS_PREPARE)[18:27]  # The kind of type, and its id.
        location += self.constructor_of(location[1:]) + bytes(8)
        self.request(BREAKPOINT, SUSPEND_NONE, bytes([LOCATION_ONLY]) + location)
        self.ask(RESUME)


def seconds_debugged(java: list[str], arguments: list[str], main: str, folder: pathlib.Path) -> float:
    """With a breakpoint in the main class's constructor, beside the code that is hot."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(30)
        agent = f"-agentlib:jdwp=transport=dt_socket,address=127.0.0.1:{server.getsockname()[1]}"
        start = time.perf_counter()
        with subprocess.Popen([*java, agent, *arguments], cwd=folder, stdout=subprocess.DEVNULL) as vm:
            with server.accept()[0] as connection:
                debugger = Debugger(connection)
                debugger.break_in_constructor(main)
                try:
                    debugger.wait_for(BREAKPOINT)
                    raise ConnectionError(f"the constructor of {main} is not cold")
                except (EOFError, ConnectionResetError):
                    debugger.stream.close()
        if vm.returncode != 0:
            raise subprocess.CalledProcessError(vm.returncode, vm.args)
        return time.perf_counter() - start
