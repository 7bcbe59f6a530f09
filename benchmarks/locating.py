"""What it costs to locate a real miscompile in ResNet-50, beside one compile of the whole model."""

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from comparing import PACELINE

SUITE = Path(__file__).resolve().parent.parent / "examples/real-models"
CASE = ["--model=resnet50", "--flag=--iree-global-opt-use-im2col-for-convs"]


def cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def run(folder: Path, *arguments: str) -> tuple[Any, float, float]:
    """The case, the CPU seconds of all processes, and paceline's own peak memory in MB."""
    before = cpu_seconds()
    command = [str(PACELINE), *arguments, f"--cache-dir={folder}/cache", f"--out={folder}/{arguments[0]}"]
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = max([peak, *map(int, re.findall(r"VmHWM:\s*(\d+)", status))])
            time.sleep(0.05)
    (case,) = json.loads((folder / arguments[0] / "results.json").read_text())["cases"]
    return case, cpu_seconds() - before, peak / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="keeps the downloads for another run")
    with tempfile.TemporaryDirectory() as scratch:
        folder = parser.parse_args().folder or Path(scratch)
        run(folder, "run", str(SUITE), *CASE, "--explain")  # downloads, installs and imports
        _, without_compile, _ = run(folder, "run", str(SUITE), *CASE)
        shutil.rmtree(folder / "cache/modules")
        _, with_compile, _ = run(folder, "run", str(SUITE), *CASE)
        case, with_search, memory = run(folder, "run", str(SUITE), *CASE, "--explain")
    fault = case["explanation"]["fault"]
    print(json.dumps(fault, indent=2))
    compile_time, search_time = with_compile - without_compile, with_search - without_compile
    print(f"{fault['compiles']} compiles to find the operations (target: 30)")
    print(
        f"all of --explain: {search_time:.0f} CPU seconds, {search_time / compile_time:.1f}x one compile (target: 10x)"
    )
    print(f"paceline's own peak memory: {memory:.0f} MB (target: 500 MB)")


if __name__ == "__main__":
    main()
