#!/usr/bin/env python3
"""Checks what a program can of the manual: links, the sources that it names, and flags' defaults."""
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCES = [f"/{path.relative_to(ROOT)}" for folder in ("src", "tests", "tools", "bench")
           for path in (ROOT / folder).rglob("*") if "node_modules" not in path.parts]
SYSTEM_HEADERS = {"jni.h", "jvm.h"}


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def page_faults(page: Path) -> Iterator[str]:
    text = page.read_text()
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        if not linked.exists() or (anchor and anchor not in anchors(linked)):
            yield f"{page}: the link to {target}#{anchor} leads nowhere"
    for name in set(re.findall(r"`([\w/]+\.(?:cc|h))`", text)) - SYSTEM_HEADERS:
        if not any(source.endswith(f"/{name}") for source in SOURCES):
            yield f"{page}: there is no file {name}"


def as_documented(default: str) -> str:
    words = {"true": "on", "false": "off", "nullptr": "none", "UINT64_MAX": "none"}
    return words.get(default, default.replace(" << 20", "m"))


def flag_faults() -> Iterator[str]:
    manual = (ROOT / "docs/options.md").read_text()
    flags = re.findall(r"^  V\([^,]+,[^,]+, *(\w+), *([^,]+),",
                       (ROOT / "src/base/flags.h").read_text(), re.MULTILINE)
    if not flags:
        yield "found no flags in flags.h"
    for name, default in flags:
        row = f"| `{name}` | {as_documented(default)} |"
        if row not in manual:
            yield f"docs/options.md has no row {row}"


def main() -> int:
    pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    faults = [fault for page in pages for fault in page_faults(page)] + list(flag_faults())
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
