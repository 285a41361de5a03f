#!/usr/bin/env python3
"""Checks the rules of src/heap/ref.h that neither the compiler nor the debug build can see.

It takes source files, or folders of them. The collector's own code, under heap/, is exempt.
"""

import pathlib
import re
import sys
from collections.abc import Iterator

TYPES = "Object|Array|ObjectArray|String|Mirror|LoaderObject|ReferenceObject"
BARE_POINTER = re.compile(rf"(?<![\w:])(siphon::)?({TYPES})( const)?[*&]|\bDecodeRaw\b")
# The left side of `->` is read first, so it is stale after an argument that may collect.
STORE_OF_CALL = re.compile(r"->(Set|SetReference)\([^;]*\bself\b(?!\.)")
COMMENT_OR_LITERAL = re.compile(r"""//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'""")
RULES = {
    BARE_POINTER: "use a Ref or a Handle, not a bare pointer to an object",
    STORE_OF_CALL: "the value may collect after the target was read: make it two statements",
}


def faults(path: pathlib.Path) -> Iterator[str]:
    text = path.read_text(encoding="utf-8")
    code = COMMENT_OR_LITERAL.sub(lambda match: " " + "\n" * match[0].count("\n"), text)
    for pattern, advice in RULES.items():
        for match in pattern.finditer(code):
            line = code.count("\n", 0, match.start()) + 1
            yield f"{path}:{line}: {advice}"


def sources(given: pathlib.Path) -> Iterator[pathlib.Path]:
    for path in sorted(given.rglob("*")) if given.is_dir() else [given]:
        if path.suffix in (".cc", ".h") and "/src/heap/" not in str(path.resolve()):
            yield path


def main() -> int:
    paths = [path for name in sys.argv[1:] for path in sources(pathlib.Path(name))]
    found = [text for path in paths for text in faults(path)]
    for text in found:
        print(text)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
