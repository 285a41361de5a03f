#!/usr/bin/env python3
"""Checks that each given file under src/ includes only what src/layers.txt allows."""

import pathlib
import re
import sys

SOURCE = pathlib.Path(__file__).resolve().parent.parent / "src"
# Programs of their own, which no layer may include, and what they may include besides themselves.
PROGRAMS = {"launcher": set(), "inspector": set()}


def read_rules():
    """Maps each folder to the folders that it may include."""
    allowed = {name: others | {name} for name, others in PROGRAMS.items()}
    earlier = set()
    for line in (SOURCE / "layers.txt").read_text().splitlines():
        peers = line.partition("#")[0].split()
        allowed.update({layer: earlier | {layer} for layer in peers})
        earlier = earlier | set(peers)
    return allowed


def violations(path, allowed):
    layer = path.resolve().relative_to(SOURCE).parts[0]
    if layer not in allowed:
        yield f"{path}: the folder {layer} is not in src/layers.txt"
        return
    is_test = path.stem.endswith(("_test", "_fuzz")) or "testing" in path.parts
    for number, line in enumerate(path.read_text().splitlines(), 1):
        include = re.match(r'\s*#\s*include\s*"(.+)"', line)
        if not include:
            continue
        folders = include[1].split("/")
        if folders[0] not in allowed[layer]:
            yield f"{path}:{number}: {layer} may not include {include[1]}"
        elif "testing" in folders and not is_test:
            yield f"{path}:{number}: only tests may include {include[1]}"


def main():
    allowed = read_rules()
    found = [text for name in sys.argv[1:] for text in violations(pathlib.Path(name), allowed)]
    for text in found:
        print(text)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
