"""Start-up of real tools on Siphon, against HotSpot after a training run of its own."""

import pathlib
import statistics
import subprocess
import time

MAVEN = pathlib.Path("/usr/share/maven")
POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>bench</groupId><artifactId>empty</artifactId><version>1</version></project>
"""


def tool_arguments(folder: pathlib.Path, source: pathlib.Path) -> dict[str, list[str]]:
    (folder / "pom.xml").write_text(POM)
    return {
        "trained-javac": ["-m", "jdk.compiler/com.sun.tools.javac.Main", "-d", "out", str(source)],
        "trained-maven": [
            "-cp", f"{MAVEN}/boot/plexus-classworlds-2.x.jar",
            f"-Dclassworlds.conf={MAVEN}/bin/m2.conf", f"-Dmaven.home={MAVEN}",
            "-Dmaven.multiModuleProjectDirectory=.",
            "org.codehaus.plexus.classworlds.launcher.Launcher",
            "--offline", "--batch-mode", "-Dmaven.repo.local=repository", "validate"],
    }


def median_millis(java: pathlib.Path, train: list[str], use: list[str], arguments: list[str],
                  folder: pathlib.Path, runs: int) -> float:
    """Runs once with the flags `train`, and then times the runs with the flags `use`."""

    def millis(flags: list[str]) -> float:
        start = time.perf_counter()
        subprocess.run([str(java), *flags, *arguments], cwd=folder, capture_output=True, check=True)
        return (time.perf_counter() - start) * 1000

    millis(train)
    return statistics.median(millis(use) for _ in range(runs))
