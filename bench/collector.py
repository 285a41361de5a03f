"""What the collector's cases measure: pauses from the log, and memory over time."""

import pathlib
import re
import subprocess
import time

WINDOW_NANOS = 100_000_000
SAMPLE_SECONDS = 0.2
SAFEPOINT_LOG = "-Xlog:safepoint:stdout:uptimenanos"


def pauses_after(marker: str, output: str) -> list[tuple[int, int]]:
    """The start and the end of each safepoint, with the time to reach it, in nanoseconds."""
    found = re.findall(r"^\[(\d+)ns *\].* Total: (\d+) ns$", output.partition(marker)[2], re.MULTILINE)
    return [(int(end) - int(total), int(end)) for end, total in found]


def least_share(pauses: list[tuple[int, int]]) -> float:
    """The part of a window that the program keeps, at its worst. That window opens with a pause."""
    def paused(first: int) -> int:
        close = pauses[first][0] + WINDOW_NANOS
        total = 0
        for start, end in pauses[first:]:
            if start >= close:
                break
            total += min(end, close) - start
        return total

    return 1 - max(map(paused, range(len(pauses)))) / WINDOW_NANOS


def resident_megabytes(command: list, folder: pathlib.Path) -> list[float]:
    """Samples of a run that must succeed."""
    samples = []
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            pages = pathlib.Path(f"/proc/{process.pid}/statm").read_text().split()[1]
            samples.append(int(pages) / 256)
            time.sleep(SAMPLE_SECONDS)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return samples
