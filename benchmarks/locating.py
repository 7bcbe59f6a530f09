"""What it costs to locate a real miscompile in ResNet-50, beside one compile of the whole model."""

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from comparing import PACELINE

SUITE = Path(__file__).resolve().parent / "resnet50"
CASE = ["--model=resnet50", "--flag=--iree-global-opt-use-im2col-for-convs"]


@dataclass
class Cost:
    seconds: float = 0  # of CPU, in all processes
    seconds_to_locate: float = 0  # the same, until the operations are known
    megabytes: float = 0  # paceline's own peak


def cpu_seconds_of(process: Path) -> float:
    """With the children that have ended."""
    fields = (process / "stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def run(folder: Path, *more: str) -> Cost:
    command = [
        str(PACELINE),
        "run",
        str(SUITE),
        *CASE,
        *more,
        f"--cache-dir={folder}/cache",
        f"--out={folder}/out",
    ]
    cost = Cost()
    progress = folder / "progress.txt"
    with progress.open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as child:
        process = Path(f"/proc/{child.pid}")
        while child.poll() is None:
            time.sleep(0.05)
            cost.seconds = cpu_seconds_of(process)
            for peak in re.findall(r"VmHWM:\s*(\d+)", (process / "status").read_text()):
                cost.megabytes = int(peak) / 1000
            if "looking for the kernel" not in progress.read_text():
                cost.seconds_to_locate = cost.seconds
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="keeps the downloads for another run")
    with tempfile.TemporaryDirectory() as scratch:
        folder = parser.parse_args().folder or Path(scratch)
        run(folder, "--explain")  # downloads, installs and imports
        floor = run(folder).seconds
        shutil.rmtree(folder / "cache/modules")
        one_compile = run(folder).seconds - floor
        search = run(folder, "--explain")
        (case,) = json.loads((folder / "out/results.json").read_text())["cases"]
    fault = case["explanation"]["fault"]
    print(*(operation["name"] for operation in fault["operations"]), *fault["kernels"], fault["pass"])
    print(f"one compile: {one_compile:.1f} CPU seconds")
    print(f"locating: {fault['compiles']} compiles (target: 30)")
    print(f"locating: {(search.seconds_to_locate - floor) / one_compile:.1f}x one compile (target: 10x)")
    print(f"all of --explain: {(search.seconds - floor) / one_compile:.1f}x one compile")
    print(f"paceline's own peak memory: {search.megabytes:.0f} MB (target: 500 MB)")


if __name__ == "__main__":
    main()
