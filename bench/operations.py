"""Times single operations of the language and the library once they are compiled, beside HotSpot.

The operations are in bench/operations, in groups that each get a VM of their own. A figure is the
nanoseconds of one turn in the best of many short slices. Both VMs must compute the same sums.
"""

import argparse
import os
import pathlib
import re
import shlex
import statistics
import subprocess
import sys

SOURCES = pathlib.Path(__file__).resolve().parent / "operations"
# A loop that takes less for a turn has been folded away, and a ratio would mean nothing.
LEAST_NANOS = 0.5
WORST_SHOWN = 10

Results = dict[str, tuple[str, float]]  # By name: the sum and the nanoseconds.


def sources_for(jdk: pathlib.Path) -> list[pathlib.Path]:
    def number(pattern: str, file: pathlib.Path) -> int:
        found = re.search(pattern, file.read_text())
        return int(found[1]) if found else 0

    feature = number(r'JAVA_VERSION="(\d+)', jdk / "release")
    return [source for source in sorted(SOURCES.glob("*.java")) if number(r"^// java: (\d+)\+", source) <= feature]


def build(jdk: pathlib.Path, sources: list[pathlib.Path], folder: pathlib.Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    # It warns of Unsafe and AccessController, and no option stops that.
    javac = subprocess.run([jdk / "bin/javac", "-d", folder, *sources], capture_output=True, text=True)
    if javac.returncode != 0:
        sys.exit(javac.stderr)
    subprocess.run(["c++", "-O2", "-shared", "-fPIC", f"-I{jdk}/include", f"-I{jdk}/include/linux",
                    "-o", folder / "liboperations.so", SOURCES / "operations.cc"], check=True)


def measure(java: list[str], folder: pathlib.Path, arguments: list[str]) -> Results:
    command = [*java, f"-Djava.library.path={folder}", "-cp", str(folder), "Group", *arguments]
    run = subprocess.run(command, capture_output=True, text=True, env={**os.environ, "XDG_CACHE_HOME": os.devnull})
    if run.returncode != 0:
        sys.exit(f"{shlex.join(command)} failed:\n{run.stderr}")
    rows = (line.split() for line in run.stdout.splitlines())
    return {name: (total, max(float(nanos), LEAST_NANOS)) for name, total, nanos in rows}


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench operations", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", help="regular expressions; time only the operations that match one")
    parser.add_argument("--build", type=pathlib.Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--java", type=int, metavar="VERSION", help="use the home for that other JDK, as 25")
    parser.add_argument("--patience", default="200", metavar="MILLISECONDS",
                        help="how long to wait for an operation to get faster (default 200)")
    parser.add_argument("--flags", default="", help="more flags for Siphon, as --flags=-Xbatch")
    parser.add_argument("--hotspot-flags", default="", help="more flags for HotSpot")
    options = parser.parse_args()
    root = options.build.resolve() / str(options.java or "")
    if not (root / "jdk").is_dir():
        parser.error(f"there is no {root / 'jdk'}; see ./dev jdks")
    stock = (root / "jdk/release").readlink().parent
    folder = root / "bench/operations"
    sources = sources_for(stock)
    build(stock, sources, folder)

    print(f"{'nanoseconds':40}{'Siphon':>12}{'HotSpot':>12}{'ratio':>8}")
    ratios: dict[str, float] = {}
    differs = False
    for group in (source.stem for source in sources if source.stem != "Group"):
        arguments = [group, "|".join(options.names), options.patience]
        ours = measure([str(root / "jdk/bin/java"), *options.flags.split()], folder, arguments)
        theirs = measure([str(stock / "bin/java"), *options.hotspot_flags.split()], folder, arguments) if ours else {}
        for name, (total, nanos) in ours.items():
            their_total, their_nanos = theirs[name]
            ratios[name] = nanos / their_nanos
            differs |= total != their_total
            note = "" if total == their_total else f"   FAILED: the sums are {total} and {their_total}"
            print(f"{name:40}{nanos:12.1f}{their_nanos:12.1f}{ratios[name]:8.2f}{note}", flush=True)
    if not ratios:
        parser.error("no operation has such a name")
    worst = sorted(ratios, key=lambda name: -ratios[name])[:WORST_SHOWN]
    print(f"\ngeometric mean of {len(ratios)}: {statistics.geometric_mean(ratios.values()):.2f}")
    print("worst: " + ", ".join(f"{name} {ratios[name]:.1f}" for name in worst))
    return int(differs)


if __name__ == "__main__":
    sys.exit(main())
