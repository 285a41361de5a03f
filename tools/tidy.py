#!/usr/bin/env python3
"""Runs clang-tidy on the given C++ files, many in one translation unit.

usage: tools/tidy.py BUILD_FOLDER FILE...

Most of a run goes on headers, which a batch parses and searches once. A batch that fails is halved
until single files are left, so a clash between two files costs time but is never a finding. A check
that looks only at the main file would see nothing in a batch.
"""

import concurrent.futures
import dataclasses
import json
import os
import pathlib
import re
import shlex
import subprocess
import sys
import tempfile

ROOT = pathlib.Path(__file__).resolve().parent.parent
MOST_FILES = 24
# What a line at the left margin declares. Members, and what may be repeated, cannot clash.
DECLARATION = re.compile(
    r"^(?!namespace|using (?:namespace|\w+::)|TEST|INSTANTIATE|static_assert|template)"
    r"(?:#define (\w+)|[\w\[][^(=;{\n]*?(?<![:\w])(\w+)(?= ?[(=;{]|\[\w*\]| : | final ))", re.MULTILINE)


@dataclasses.dataclass
class Batch:
    flags: list[str]
    files: list[pathlib.Path]
    names: set[str]


def read_flags(build: pathlib.Path) -> dict[pathlib.Path, list[str]]:
    """Gives each file's flags, but for those that only steer the making of code."""
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        command = re.sub(r"-isystem ", "-isystem", entry["command"])
        flags[pathlib.Path(entry["file"]).resolve()] = [
            flag for flag in shlex.split(command)
            if re.match(r"-([DIW]|isystem|std=|fno-)", flag) and not flag.endswith(("_EXPORTS", "-pch"))]
    return flags


def make_batches(files: list[pathlib.Path], flags: dict[pathlib.Path, list[str]]) -> list[Batch]:
    # Some files are compiled by a script, and not by the build.
    usual_flags = flags[ROOT / "src/base/check.cc"]
    batches: list[Batch] = []
    for file in files:
        own_flags = flags.get(file, usual_flags)
        names = {macro or name for macro, name in DECLARATION.findall(file.read_text())}
        batch = next((batch for batch in batches if batch.flags == own_flags
                      and len(batch.files) < MOST_FILES and batch.names.isdisjoint(names)), None)
        if batch is None:
            batch = Batch(own_flags, [], set())
            batches.append(batch)
        batch.files.append(file)
        batch.names |= names
    return batches


def findings(files: list[pathlib.Path], flags: list[str]) -> str:
    with tempfile.NamedTemporaryFile("w", suffix=".cc") as unit:
        unit.writelines(f'#include "{file}"\n' for file in files)
        unit.flush()
        result = subprocess.run(
            ["clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy", "--header-filter=.*",
             unit.name if len(files) > 1 else files[0], "--", *flags],
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if result.returncode == 0:
        return ""
    if len(files) == 1:
        return result.stdout or f"{files[0]}: clang-tidy ended with {result.returncode}\n"
    half = len(files) // 2
    return findings(files[:half], flags) + findings(files[half:], flags)


def main(build: str, *names: str) -> int:
    files = sorted(pathlib.Path(name).resolve() for name in names)
    batches = make_batches(files, read_flags(pathlib.Path(build)))
    batches.sort(key=lambda batch: -len(batch.files))
    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        found = "".join(pool.map(lambda batch: findings(batch.files, batch.flags), batches))
    print(found, end="")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
