"""Makes and drops loaders, lambdas, proxies, threads, symbols and JNI references, each kind in a VM
of its own, and checks that memory stays flat.

A level is the peak over a tenth of the run: the second tenth, and the last. So in ten minutes it is
taken at two and at ten. It counts resident and swapped pages, and the VM's open files that have no
name, such as memfds. The exit code is 1 if a level rose by more than a tenth.
"""

import argparse
import dataclasses
import os
import pathlib
import shlex
import stat
import subprocess
import sys
import tempfile
import time

SOURCES = pathlib.Path(__file__).resolve().parent / "churn"
KINDS = ["loader", "lambda", "proxy", "thread", "symbol", "jni"]
SECONDS_PER_SAMPLE = 0.5
MOST_GROWTH = 1.1
SECONDS_TO_END = 60


@dataclasses.dataclass
class Run:
    kind: str
    process: subprocess.Popen[str]
    peaks: list[float] = dataclasses.field(default_factory=lambda: [0.0] * 10)  # Of each tenth.


def nameless_files(pid: int) -> dict[tuple[int, int], int]:
    """Their kilobytes, by device and inode."""
    files = {}
    for descriptor in pathlib.Path(f"/proc/{pid}/fd").iterdir():
        try:
            status = descriptor.stat()
        except FileNotFoundError:  # It was closed meanwhile.
            continue
        if stat.S_ISREG(status.st_mode) and status.st_nlink == 0:
            files[status.st_dev, status.st_ino] = status.st_blocks // 2
    return files


def megabytes(pid: int) -> float:
    files = nameless_files(pid)
    total = sum(files.values())
    counted = "Rss:"
    for line in pathlib.Path(f"/proc/{pid}/smaps").read_text().splitlines():
        words = line.split()
        if not words[0].endswith(":"):
            device = os.makedev(*(int(part, 16) for part in words[3].split(":")))
            # Of a file that is counted whole, a mapping adds only its private copies.
            counted = "Anonymous:" if (device, int(words[4])) in files else "Rss:"
        elif words[0] in (counted, "Swap:"):
            total += int(words[1])
    return total / 1024


def compile_program(stock_jdk: pathlib.Path, folder: str) -> None:
    subprocess.run([stock_jdk / "bin/javac", "-d", folder, SOURCES / "Churn.java"], check=True)
    subprocess.run(["c++", "-O1", "-shared", "-fPIC", f"-I{stock_jdk}/include",
                    f"-I{stock_jdk}/include/linux", "-o", f"{folder}/libchurn.so",
                    SOURCES / "churn.cc"], check=True)


def watch(runs: list[Run], seconds: float) -> None:
    start = time.monotonic()
    while (elapsed := time.monotonic() - start) < seconds:
        tenth = int(elapsed / seconds * 10)
        for run in runs:
            try:
                run.peaks[tenth] = max(run.peaks[tenth], megabytes(run.process.pid))
            except OSError:
                if run.process.poll() is None:
                    raise
        time.sleep(min(SECONDS_PER_SAMPLE, seconds / 20))


def finish(run: Run) -> bool:
    """Ends the VM and prints its line. True if it was flat."""
    try:
        steps = run.process.communicate(timeout=SECONDS_TO_END)[0].strip()
    except subprocess.TimeoutExpired:
        run.process.kill()
        run.process.wait()
    if run.process.returncode != 0:
        print(f"{run.kind:8}FAILED with exit code {run.process.returncode}", flush=True)
        return False
    early, late = run.peaks[1], run.peaks[-1]
    is_flat = late <= early * MOST_GROWTH
    print(f"{run.kind:8}{steps:>10}{early:9.1f} MB{late:9.1f} MB  {'flat' if is_flat else 'GREW'}  "
          + " ".join(f"{peak:.0f}" for peak in run.peaks), flush=True)
    return is_flat


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench churn", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kinds", nargs="*", help=f"some of {' '.join(KINDS)} (default all)")
    parser.add_argument("--build", type=pathlib.Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--seconds", type=float, default=600, help="length of a run (default 600)")
    parser.add_argument("--pace", type=float, default=0.25,
                        help="the share of a core that each VM takes (default 0.25)")
    parser.add_argument("--one-by-one", action="store_true", help="run the kinds in turn")
    parser.add_argument("--flags", default="", help="more flags for the VM, as --flags=-Xint")
    options = parser.parse_args()
    kinds = options.kinds or KINDS
    if not set(kinds) <= set(KINDS):
        parser.error("no such kind; there are: " + " ".join(KINDS))
    if options.seconds <= 0 or options.pace <= 0:
        parser.error("--seconds and --pace must be above 0")

    home = options.build.resolve() / "jdk"
    is_flat = True
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        compile_program((home / "release").readlink().parent, folder)
        command = [str(home / "bin/java"), *shlex.split(options.flags), "-cp", folder,
                   f"-Djava.library.path={folder}", "Churn"]
        environment = os.environ | {"XDG_CACHE_HOME": f"{folder}/cache"}
        print(f"{'kind':8}{'steps':>10}{f'at {options.seconds / 5:g} s':>12}"
              f"{f'at {options.seconds:g} s':>12}        each tenth", flush=True)
        for group in [[kind] for kind in kinds] if options.one_by_one else [kinds]:
            runs = [Run(kind, subprocess.Popen([*command, kind, str(options.pace)], env=environment,
                                               stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                               text=True)) for kind in group]
            watch(runs, options.seconds)
            for run in runs:
                is_flat &= finish(run)
    return int(not is_flat)


if __name__ == "__main__":
    sys.exit(main())
