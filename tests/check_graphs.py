#!/usr/bin/env python3
"""Runs one compiled test of tests/passes, and checks its comments against the printed graphs.

usage: check_graphs.py JAVA CLASS_FOLDER SOURCE
       check_graphs.py PASSES_HEADER SOURCE_FOLDER    checks that each pass has its test

  // flags: FLAG...              for the VM
  // needs: FEATURE              the test is skipped on a processor without it
  // GRAPH: METHOD after PASS    the checks below are about this graph; `before PASS` works too.
                                 The steps of the back end count as passes
  // CODE: METHOD                the checks below are about its first optimized machine code
  // CHECK: REGEX                a line matches, after the one that the last CHECK matched
  // CHECK-NOT: REGEX            no line matches between those of the CHECKs around it
"""
import re
import subprocess
import sys
from pathlib import Path

FLAGS = ["-Xbatch", "-XX:BaselineThreshold=2", "-XX:OptimizerThreshold=200"]
SKIPPED = 77
HEADING = re.compile(r"^== .*?\.(\w+)\(.* after (\w+)$")
CODE_HEADING = re.compile(r"^(\w+) code of .*?\.(\w+)\(")


def split_graphs(output):
    """Gives, for each method, the (pass, lines) of its first compilation."""
    compilations = {}
    lines, passes = [], []
    for line in output.splitlines():
        heading = HEADING.match(line)
        if code := CODE_HEADING.match(line):
            lines = []
            if code[1] == "optimized":
                passes.append(("EmitCode", lines))
            continue
        if heading is None:
            lines.append(line)
            continue
        method, name = heading.groups()
        if name == "BuildGraph":
            passes = []
            compilations.setdefault(method, passes)
        lines = []
        passes.append((name, lines))
    return compilations


def find_graph(compilations, method, side, name):
    passes = compilations.get(method, [])
    for i, (found, lines) in enumerate(passes):
        if found == name:
            return lines if side == "after" else passes[i - 1][1]
    return None


def find_fault(lines, checks):
    """Gives the line number and the text of the first check that fails, or None."""
    start, forbidden = 0, []
    for number, kind, pattern in checks + [(0, "END", "")]:
        if kind == "CHECK-NOT":
            forbidden.append((number, pattern))
            continue
        end = len(lines)
        if kind == "CHECK":
            end = next((i for i in range(start, end) if re.search(pattern, lines[i])), None)
            if end is None:
                return number, f"no line matches '{pattern}'"
        for place, unwanted in forbidden:
            if any(re.search(unwanted, line) for line in lines[start:end]):
                return place, f"a line matches '{unwanted}'"
        start, forbidden = end + 1, []
    return None


def main(java, classes, source):
    flags, groups = list(FLAGS), []
    for number, line in enumerate(source.read_text().splitlines(), 1):
        directive = re.search(r"// (flags|needs|GRAPH|CODE|CHECK|CHECK-NOT): (.*)", line)
        if directive is None:
            continue
        kind, text = directive.groups()
        if kind == "flags":
            flags += text.split()
        elif kind == "needs":
            if text not in Path("/proc/cpuinfo").read_text().split():
                return SKIPPED
        elif kind == "GRAPH":
            groups.append((number, text, []))
        elif kind == "CODE":
            flags.append(f"-XX:PrintCode={source.stem}.")
            groups.append((number, f"{text} after EmitCode", []))
        else:
            groups[-1][2].append((number, kind, text))
    command = [java, *flags, f"-XX:PrintGraph={source.stem}.", "-cp", classes, source.stem]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    compilations = split_graphs(output)
    failures = 0
    for number, title, checks in groups:
        lines = find_graph(compilations, *title.split())
        fault = (number, "no such graph") if lines is None else find_fault(lines, checks)
        if fault is not None:
            failures += 1
            print(f"{source}:{fault[0]}: {title}: {fault[1]}", *(lines or []), sep="\n")
    return 1 if failures > 0 or not groups else 0


def check_coverage(header: Path, folder: Path) -> int:
    passes = set(re.findall(r"^ +V\((\w+),", header.read_text(), re.MULTILINE))
    untested = []
    for name in sorted(passes):
        source = folder / f"{name}.java"
        if not source.exists() or not re.search(rf"// GRAPH: \w+ after {name}\b", source.read_text()):
            untested.append(name)
            print(f"{source} must check a graph after {name}")
    return 1 if untested or not passes else 0


if __name__ == "__main__":
    if len(sys.argv) == 3:
        sys.exit(check_coverage(Path(sys.argv[1]), Path(sys.argv[2])))
    sys.exit(main(sys.argv[1], sys.argv[2], Path(sys.argv[3])))
