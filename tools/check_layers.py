#!/usr/bin/env python3
"""Holds the given files to src/layers.txt, and keeps what knows x86 under x64/ folders.

Of a source under src/ it checks the text. Of the layers' archives, which must be given all
together, it checks that none needs a symbol that only a later layer or a peer defines.
"""

import collections
import pathlib
import re
import subprocess
import sys
from collections.abc import Iterator

SOURCE = pathlib.Path(__file__).resolve().parent.parent / "src"
# Programs of their own, which no layer may include, and what they may include besides themselves.
PROGRAMS: dict[str, set[str]] = {"launcher": {"releases"}, "inspector": set()}

INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*(["<])(.+?)[">]', re.MULTILINE)
X86_HEADER = re.compile(r"(^|/)(x64|xbyak|Zydis|Zycore)/|(intrin|cpuid|x86)\.h$")
X86_WORD = re.compile(
    r"\b(asm|__asm\w*|__builtin_(ia32|cpu)_\w+|_(mm\d*|MM)_\w+|__m(64|128|256|512)\w*|__rdtsc\w*"
    r"|__(get_)?cpuid\w*|uc_mcontext|REG_(R\d+|R[A-D]X|R[SD]I|R[SBI]P|EFL)|Xbyak|Zydis\w+"
    r"|gnu::target\w*)\b"
)
COMMENT_OR_LITERAL = re.compile(r"""//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'""")

Rules = dict[str, set[str]]


def read_rules() -> Rules:
    """Maps each folder to the folders that it may use."""
    allowed = {name: others | {name} for name, others in PROGRAMS.items()}
    earlier: set[str] = set()
    for line in (SOURCE / "layers.txt").read_text().splitlines():
        peers = line.partition("#")[0].split()
        allowed.update({layer: earlier | {layer} for layer in peers})
        earlier = earlier | set(peers)
    return allowed


def line_of(match: re.Match) -> int:
    return match.string.count("\n", 0, match.start()) + 1


def source_faults(path: pathlib.Path, allowed: Rules) -> Iterator[str]:
    own = path.resolve().relative_to(SOURCE)
    layer = own.parts[0]
    if layer not in allowed:
        yield f"{path}: the folder {layer} is not in src/layers.txt"
        return
    is_test = own.stem.endswith(("_test", "_fuzz")) or "testing" in own.parts
    is_portable = "x64" not in own.parts
    # A portable header may leave its inline functions to its namesake.
    namesake = str(own.parent / "x64" / own.name)
    text = path.read_text(encoding="utf-8")
    for include in INCLUDE.finditer(text):
        name = include[2]
        folders = name.split("/")
        is_ours = include[1] == '"' or (len(folders) > 1 and folders[0] in allowed)
        if is_ours and (folders[0] not in allowed[layer] or ".." in folders):
            yield f"{path}:{line_of(include)}: {layer} may not include {name}"
        elif is_ours and "testing" in folders and not is_test:
            yield f"{path}:{line_of(include)}: only tests may include {name}"
        elif is_portable and X86_HEADER.search(name) and name != namesake:
            yield f"{path}:{line_of(include)}: only an x64 folder may include {name}"
    if is_portable and X86_WORD.search(text):
        code = COMMENT_OR_LITERAL.sub(lambda match: " " + "\n" * match[0].count("\n"), text)
        for word in X86_WORD.finditer(code):
            yield f"{path}:{line_of(word)}: only an x64 folder may use {word[0]}"


def output_of(*command: str | pathlib.Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def symbol_faults(archives: list[pathlib.Path], allowed: Rules) -> Iterator[str]:
    if not archives:
        return
    definers = collections.defaultdict(set)
    needs = []
    listing = output_of("nm", "--extern-only", "--no-sort", "-A", "--format=posix", *archives)
    for layer, member, symbol, kind in re.findall(r"lib(\w+)\.a\[(.+)\.o\]: (\S+) (\S)", listing):
        if kind in "Uvw":
            needs.append((layer, member, symbol))
        else:
            definers[symbol].add(layer)
    for layer, member, symbol in needs:
        # What no layer defines is the system's, or fails the link of libjvm.so.
        if symbol in definers and definers[symbol].isdisjoint(allowed[layer]):
            name = output_of("c++filt", symbol).strip()
            yield f"{member}: {layer} may not use {name}, which {min(definers[symbol])} defines"


def main() -> int:
    allowed = read_rules()
    paths = [pathlib.Path(name) for name in sys.argv[1:]]
    found = list(symbol_faults([path for path in paths if path.suffix == ".a"], allowed))
    found += [text for path in paths if path.suffix != ".a" for text in source_faults(path, allowed)]
    for text in found:
        print(text)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
