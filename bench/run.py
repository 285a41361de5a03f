"""Measures Siphon beside HotSpot on the programs in bench/programs. Lower ratios are better.

A program's opening comments declare its cases; without any it is one case of time:
  // time: NAME [VM flags] [-- arguments]       wall time and peak memory
  // pauses: NAME [VM flags] [-- arguments]     total pause, against HotSpot's best collector
  // scaling: NAME Young|Full [VM flags] -- SMALL / LARGE    how the median pause grows
  // longest: NAME -- FLAG SMALL / FLAG LARGE    the longest pause after the program prints "built",
                                                and the least share of 100 ms that it keeps
  // steady: NAME [VM flags] -- arguments       full collections and the drift of memory; the program
                                                gets --seconds as its last argument
  // watched: NAME [VM flags] [-- arguments]    wall time with the inspector's live views open
  // tooled: NAME [VM flags] [-- arguments]     wall time under a debugger, and with a recording
  // views: NAME [VM flags] [-- arguments]      how long each view of the inspector takes
  // drawn: NAME [VM flags] [-- arguments]      how long each takes in a browser, and its longest pause;
                                                on Java 25 if that is built

The name `headline` stands for the cases in the README's table.
"""

import argparse
import dataclasses
import os
import pathlib
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import agents
import collector
import inspector
import trained_start

PROGRAMS = pathlib.Path(__file__).resolve().parent / "programs"
COLLECTORS = ["Serial", "Parallel", "G1"]
SECONDS_PER_CASE = 2  # Short cases repeat until they have had this much time.
TIMEOUT_SECONDS = 300
SECONDS_FOR_WRITER = 3  # That of the cache, which outlives a run.
# Uncounted runs that wait for the image and then for its code, so that no build runs beside the timing.
FILL, FILLS = "-XX:+FillAppCache", 2
HEADLINE = ["hello", "first-lambdas", "javac-small", "javac", "javac-uncached", "maven", "expressions",
            "matrices", "queens", "words", "trees", "churning", "rewiring"]


class Failure(Exception):
    pass


@dataclasses.dataclass
class Case:
    kind: str
    name: str
    main: str  # Empty for a tool of the system, whose arguments name its code.
    flags: list
    arguments: list


def read_cases():
    for source in sorted(PROGRAMS.glob("*.java")):
        declared = re.findall(r"^// (time|pauses|scaling|longest|steady|watched|tooled|views|drawn): (.*)", source.read_text(), re.MULTILINE)
        for kind, text in declared or [("time", source.stem.lower())]:
            before, _, arguments = text.partition(" -- ")
            name, *flags = before.split()
            yield Case(kind, name, source.stem, flags, arguments.split())
    yield Case("time", "maven", "", [], [*trained_start.MAVEN_ARGUMENTS, "--quiet"])
    yield Case("mocked", "junit-mockito-jacoco", "", [], [])
    for name in ("trained-javac", "trained-maven"):
        yield Case("trained", name, "", [], [])


def stock_jdk_of(home: pathlib.Path) -> pathlib.Path:
    return (home / "release").readlink().parent


def has_aot_cache(jdk: pathlib.Path) -> bool:
    return 'JAVA_VERSION="25' in (jdk / "release").read_text()


def siphon_on(jdk: pathlib.Path | None, built: pathlib.Path, copy: pathlib.Path) -> pathlib.Path:
    """A home of the Siphon that was built, on the library of `jdk`."""
    if jdk is None or jdk.samefile(stock_jdk_of(built)):
        return built
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(built, copy, symlinks=True)
    subprocess.run([copy / "bin/siphon-use-jdk", jdk], check=True, stdout=subprocess.DEVNULL)
    subprocess.run([copy / "bin/java", f"-XX:BuildImage={copy}/lib/server/boot.image", "-version"],
                   check=True, stdin=subprocess.DEVNULL)
    return copy


class Bench:
    def __init__(self, options):
        self.options = options
        self.folder = options.build.resolve() / "bench"
        self.folder.mkdir(exist_ok=True)
        home = siphon_on(options.jdk, options.build.resolve() / "jdk", self.folder / "jdk")
        self.stock_jdk = stock_jdk_of(home)
        self.siphon = [home / "bin/java", *options.flags.split()]
        self.hotspot = [(options.peer or self.stock_jdk) / "bin/java", *options.hotspot_flags.split()]
        (self.folder / "pom.xml").write_text(trained_start.POM)
        os.environ["XDG_CACHE_HOME"] = str(self.folder / "cache")

    def compile(self):
        javac = [self.stock_jdk / "bin/javac", "-encoding", "UTF-8", "-d", self.folder]
        subprocess.run([*javac, *PROGRAMS.glob("*.java")], check=True)

    def run(self, vm, case):
        """Returns the program's output."""
        program = ["-cp", self.folder, case.main] if case.main else []
        command = [*vm, *case.flags, *program, *case.arguments]
        try:
            result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True,
                                    timeout=TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired as error:
            raise Failure(error) from error
        if result.returncode != 0:
            raise Failure(f"exit code {result.returncode}\n{result.stderr[:2000]}")
        return result.stdout

    def seconds(self, vm, case):
        start = time.perf_counter()
        self.run(vm, case)
        return time.perf_counter() - start

    def output_and_megabytes(self, vm, case):
        # Through a small parent, since a child's peak memory starts at that of its parent.
        report = self.folder / "memory.txt"
        output = self.run(["/usr/bin/time", "-f", "%M", "-o", report, *vm], case)
        return output, int(report.read_text()) / 1024

    def pause_millis(self, vm, case, kind=""):
        log = self.folder / "gc.log"
        output = self.run([*vm, f"-Xlog:gc:file={log.name}:none:filecount=0"], case)
        pauses = re.findall(rf"Pause {kind}.* ([0-9.]+)ms$", log.read_text(), re.MULTILINE)
        if not pauses:
            raise Failure("no collection was logged")
        return output, [float(pause) for pause in pauses]

    def measure_time(self, case):
        for _ in range(FILLS):
            self.run([*self.siphon, FILL], case)
        our_output, our_memory = self.output_and_megabytes(self.siphon, case)
        their_output, their_memory = self.output_and_megabytes(self.hotspot, case)
        require_same(our_output, their_output)
        ours: list[float] = []
        theirs: list[float] = []
        while len(ours) < self.options.runs or sum(ours + theirs) < SECONDS_PER_CASE:
            ours.append(self.seconds(self.siphon, case))
            theirs.append(self.seconds(self.hotspot, case))
        return (compare(statistics.median(ours) * 1000, statistics.median(theirs) * 1000, "ms")
                + compare(our_memory, their_memory, "MB"))

    def measure_pauses(self, case):
        def total(vm):
            runs = [self.pause_millis(vm, case) for _ in range(self.options.runs)]
            return statistics.median(sum(pauses) for _, pauses in runs), runs[0][0]

        ours, our_output = total(self.siphon)
        (theirs, their_output), best = min(
            (total([*self.hotspot, f"-XX:+Use{name}GC"]), name) for name in COLLECTORS)
        require_same(our_output, their_output)
        return compare(ours, theirs, "ms") + f"   against {best}"

    def measure_trained(self, case):
        arguments = trained_start.tool_arguments(PROGRAMS / "Words.java")[case.name]
        trained = trained_start.TrainedVm
        home = self.siphon[0].parent.parent
        vms = [trained(home, [[FILL]] * FILLS, []),
               trained(self.stock_jdk, [["-XX:ArchiveClassesAtExit=trained.jsa"]],
                       ["-XX:SharedArchiveFile=trained.jsa"])]
        jdk25 = self.options.jdk25 or self.stock_jdk
        if has_aot_cache(jdk25):
            vms += [trained(siphon_on(jdk25, home, self.folder / "jdk25"), [[FILL]] * FILLS, []),
                    trained(jdk25, [["-XX:AOTCacheOutput=trained.aot"]], ["-XX:AOTCache=trained.aot"])]
        try:
            times = trained_start.median_millis(vms, arguments, self.folder, max(self.options.runs, 9))
        except subprocess.CalledProcessError as error:
            raise Failure(error) from error
        return "".join(compare(ours, theirs, "ms") for ours, theirs in zip(times[::2], times[1::2]))

    def java_arguments(self, case):
        return [*self.siphon[1:], *case.flags, "-cp", self.folder, case.main, *case.arguments]

    def measure_watched(self, case):
        for _ in range(2):  # The image, then the code, so that all runs start alike.
            self.run([*self.siphon, "-XX:+FillAppCache"], case)
        java, arguments = self.siphon[0], self.java_arguments(case)
        runs = [(self.seconds(self.siphon, case), inspector.seconds_watched(java, arguments),
                 inspector.seconds_left_alone(java, arguments)) for _ in range(self.options.runs)]
        alone, watched, left = (statistics.median(times) * 1000 for times in zip(*runs))
        return compare(watched, alone, "ms") + f"\n  {'after it has left':22}" + compare(left, alone, "ms")

    def measure_mocked(self, case: Case) -> str:
        """Each of Siphon's runs is the second with its cache."""
        case = dataclasses.replace(case, arguments=agents.mocked_tests(self.stock_jdk, self.folder))

        def second_run(measure: Callable[[list, Case], float]) -> float:
            subprocess.run([self.siphon[0].with_name("siphon-cache"), "clear"], check=True,
                           stdout=subprocess.DEVNULL)
            self.run(self.siphon, case)
            time.sleep(SECONDS_FOR_WRITER)
            result = measure(self.siphon, case)
            time.sleep(SECONDS_FOR_WRITER)
            return result

        def megabytes(vm: list, case: Case) -> float:
            return self.output_and_megabytes(vm, case)[1]

        runs = [(second_run(self.seconds), self.seconds(self.hotspot, case))
                for _ in range(self.options.runs)]
        ours, theirs = (statistics.median(times) * 1000 for times in zip(*runs))
        return (compare(ours, theirs, "ms")
                + compare(second_run(megabytes), megabytes(self.hotspot, case), "MB"))

    def measure_tooled(self, case: Case) -> str:
        def each_way(*flags: str) -> tuple[float, float, float]:
            vm = [*self.siphon, *flags]
            arguments = [*case.flags, "-cp", str(self.folder), case.main, *case.arguments]
            try:
                debugged = agents.seconds_debugged(vm, arguments, case.main, self.folder)
            except (OSError, EOFError, subprocess.CalledProcessError) as error:
                raise Failure(repr(error)) from error
            return debugged, self.seconds([*vm, *agents.RECORDING], case), self.seconds(vm, case)

        for _ in range(FILLS + 1):
            each_way(FILL)
        runs = [each_way() for _ in range(self.options.runs)]
        debugged, recorded, alone = (statistics.median(times) * 1000 for times in zip(*runs))
        return compare(debugged, alone, "ms") + compare(recorded, alone, "ms")

    def measure_views(self, case):
        times, size = inspector.view_seconds(self.siphon[0], self.java_arguments(case))
        return size + "".join(
            f"\n  {name:22}{compare(seconds * 1000, times['collect'] * 1000, 'ms')}"
            for name, seconds in times.items())

    def measure_drawn(self, case):
        newest = self.options.build.resolve() / "25/jdk/bin/java"
        java = newest if self.options.jdk is None and newest.exists() else self.siphon[0]
        try:
            size, *views = inspector.drawn_views(java, self.java_arguments(case),
                                                 self.folder / "safepoints.log")
        except subprocess.CalledProcessError as error:
            raise Failure(error) from error
        return size + "".join(
            f"\n  {view['name']:22}{view['millis']:10.0f} ms{view['pause']:10.1f} ms"
            f"{view['work']:10.1f} ms"
            + "   on a click" * view["isAsked"] + "   a part waits for a click" * view["isHeld"]
            for view in views)

    def measure_scaling(self, case):
        kind, *flags = case.flags

        def median_pause(arguments):
            variant = dataclasses.replace(case, flags=flags, arguments=arguments.split())
            return statistics.median(self.pause_millis(self.siphon, variant, kind)[1])

        small, large = map(median_pause, " ".join(case.arguments).split(" / "))
        return compare(large, small, "ms")

    def measure_longest(self, case: Case) -> str:
        def longest_and_share(words: str) -> tuple[float, float]:
            flag, *arguments = words.split()
            variant = dataclasses.replace(case, flags=[flag, collector.SAFEPOINT_LOG], arguments=arguments)
            pauses = collector.pauses_after("built", self.run(self.siphon, variant))
            if not pauses:
                raise Failure("no pause was logged")
            return max(end - start for start, end in pauses) / 1e6, collector.least_share(pauses) * 100

        small, large = map(longest_and_share, " ".join(case.arguments).split(" / "))
        return compare(large[0], small[0], "ms") + compare(large[1], small[1], "% ")

    def measure_steady(self, case: Case) -> str:
        log = self.folder / "gc.log"
        command = [self.siphon[0], f"-Xlog:gc:file={log.name}:none:filecount=0",
                   *self.java_arguments(case), str(self.options.seconds)]
        try:
            samples = collector.resident_megabytes(command, self.folder)
        except subprocess.CalledProcessError as error:
            raise Failure(error) from error
        fifth = max(len(samples) // 5, 1)
        return (compare(max(samples[-fifth:]), max(samples[fifth:2 * fifth]), "MB")
                + f"   {log.read_text().count('Pause Full')} full collections")


def require_same(ours, theirs):
    if ours != theirs:
        raise Failure(f"Siphon printed {ours[:200]!r}, but HotSpot {theirs[:200]!r}")


def compare(first, second, unit):
    return f"{first:10.1f} {unit}{second:10.1f} {unit}{first / second:7.2f}"


def heading(title, *pairs):
    return f"\n{title:24}" + "".join(f"{a:>13}{b:>13}{'ratio':>7}" for a, b in pairs)


def main():
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", help="run only the cases whose names contain one")
    parser.add_argument("--build", type=pathlib.Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--runs", type=int, default=3, help="least number of runs (default 3)")
    parser.add_argument("--seconds", type=int, default=20, help="length of a steady case (default 20)")
    parser.add_argument("--flags", default="", help="more flags for Siphon, as --flags=-Xint")
    parser.add_argument("--hotspot-flags", default="", help="more flags for HotSpot")
    parser.add_argument("--jdk", type=pathlib.Path,
                        help="the home of a JDK for both VMs, in place of the one that was built against")
    parser.add_argument("--peer", type=pathlib.Path, help="the home of another JDK to compare with")
    parser.add_argument("--jdk25", type=pathlib.Path,
                        help="the home of a JDK 25, to run the trained cases on it too, beside its AOT cache")
    options = parser.parse_args()
    cases = [case for case in read_cases()
             if not options.names or any(name in case.name for name in options.names)
             or ("headline" in options.names and case.name in HEADLINE)]
    if not cases:
        parser.error("no such case; there are: " + " ".join(case.name for case in read_cases()))

    bench = Bench(options)
    bench.compile()
    vms = ("Siphon", "HotSpot")
    failed = False
    for kind, measure, title in [
        ("time", bench.measure_time, heading("time and peak memory", vms, vms)),
        ("trained", bench.measure_trained,
         heading("start after training", ("Siphon", "AppCDS"), ("Siphon on 25", "AOT cache"))),
        ("mocked", bench.measure_mocked, heading("second run, with agents", vms, vms)),
        ("tooled", bench.measure_tooled,
         heading("with tools", ("debugged", "alone"), ("recorded", "alone"))),
        ("pauses", bench.measure_pauses, heading("total pause", vms)),
        ("scaling", bench.measure_scaling, heading("median pause", ("large", "small"))),
        ("longest", bench.measure_longest,
         heading("longest pause, share", ("large", "small"), ("large", "small"))),
        ("steady", bench.measure_steady, heading("memory over time", ("last fifth", "second"))),
        ("watched", bench.measure_watched, heading("with the inspector", ("watched", "alone"))),
        ("views", bench.measure_views, heading("the inspector's views", ("answer", "full GC"))),
        ("drawn", bench.measure_drawn, f"\n{'the page':24}{'drawn in':>13}{'pause':>13}{'its CPU time':>13}"),
    ]:
        chosen = [case for case in cases if case.kind == kind]
        if chosen:
            print(title)
        for case in chosen:
            try:
                print(f"{case.name:24}{measure(case)}", flush=True)
            except Failure as failure:
                print(f"{case.name:24}FAILED: {failure}", flush=True)
                failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
