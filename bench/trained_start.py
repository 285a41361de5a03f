"""Start-up of real tools on Siphon, against HotSpot after a training run of its own."""

import dataclasses
import pathlib
import statistics
import subprocess
import time

MAVEN = pathlib.Path("/usr/share/maven")
POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>bench</groupId><artifactId>empty</artifactId><version>1</version></project>
"""
MAVEN_ARGUMENTS = [
    "-cp", f"{MAVEN}/boot/plexus-classworlds-2.x.jar",
    f"-Dclassworlds.conf={MAVEN}/bin/m2.conf", f"-Dmaven.home={MAVEN}",
    "-Dmaven.multiModuleProjectDirectory=.",
    "org.codehaus.plexus.classworlds.launcher.Launcher",
    "--offline", "--batch-mode", "-Dmaven.repo.local=repository", "validate"]


def tool_arguments(source: pathlib.Path) -> dict[str, list[str]]:
    return {
        "trained-javac": ["-m", "jdk.compiler/com.sun.tools.javac.Main", "-d", "out", str(source)],
        "trained-maven": MAVEN_ARGUMENTS,
    }


@dataclasses.dataclass
class TrainedVm:
    home: pathlib.Path
    training_runs: list[list[str]]  # The flags of each.
    flags: list[str]


def median_millis(vms: list[TrainedVm], arguments: list[str], folder: pathlib.Path,
                  runs: int) -> list[float]:
    """Trains each VM, and then times them in turn."""

    def millis(vm: TrainedVm, flags: list[str]) -> float:
        start = time.perf_counter()
        subprocess.run([str(vm.home / "bin/java"), *flags, *arguments], cwd=folder,
                       capture_output=True, check=True)
        return (time.perf_counter() - start) * 1000

    for vm in vms:
        for flags in vm.training_runs:
            millis(vm, flags)
    rounds = [[millis(vm, vm.flags) for vm in vms] for _ in range(runs)]
    return [statistics.median(column) for column in zip(*rounds)]
