"""How fast `paceline trace` reads large real captures, beside the floor for each format.

usage: trace_speed.py [FOLDER]    keeps the captures in FOLDER, so that the next run need not make them
"""

import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Union

ROOT = Path(__file__).resolve().parent.parent
PACELINE = ROOT / "build/paceline"
ZONES = 4_700_000
PROFILE_EVENTS = 110_000
Command = list[Union[str, Path]]

# Matrices this small spend their time in the runtime, so zones pile up quickly.
MODEL = """
func.func @main(%x: tensor<64x128xf32>, %w: tensor<128x128xf32>) -> tensor<64x128xf32> {
  %zeros = arith.constant dense<0.0> : tensor<64x128xf32>
  %a = linalg.matmul ins(%x, %w : tensor<64x128xf32>, tensor<128x128xf32>) outs(%zeros : tensor<64x128xf32>) -> tensor<64x128xf32>
  %b = math.tanh %a : tensor<64x128xf32>
  %c = linalg.matmul ins(%b, %w : tensor<64x128xf32>, tensor<128x128xf32>) outs(%zeros : tensor<64x128xf32>) -> tensor<64x128xf32>
  %d = linalg.matmul ins(%c, %w : tensor<64x128xf32>, tensor<128x128xf32>) outs(%zeros : tensor<64x128xf32>) -> tensor<64x128xf32>
  %empty = tensor.empty() : tensor<64x128xf32>
  %e = linalg.softmax dimension(1) ins(%d : tensor<64x128xf32>) outs(%empty : tensor<64x128xf32>) -> tensor<64x128xf32>
  return %e : tensor<64x128xf32>
}
"""


def ask(*arguments: Union[str, Path], folder: Path) -> Any:
    return json.loads(
        subprocess.check_output([PACELINE, *arguments, "--json"], cwd=folder, stderr=subprocess.DEVNULL)
    )


def zones_in(file: Path) -> int:
    return sum(zone["count"] for zone in ask("trace", file, folder=file.parent)["zones"])


def replay(command: str, calls: int, written: str, file: Path) -> Path:
    """Runs a capture command of paceline's again, for more calls. A Tracy one brings its own network namespace."""
    if not file.exists():
        longer = f"{command} --benchmark_repetitions=1 --benchmark_min_time={calls}x"
        subprocess.run(longer, shell=True, cwd=file.parent, check=True, capture_output=True)
        (file.parent / written).rename(file)
    return file


def race(commands: list[Command], rounds: int) -> list[float]:
    """The median seconds of each command, taking turns."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(rounds):
        for command, taken in zip(commands, times):
            started = time.perf_counter()
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            taken.append(time.perf_counter() - started)
    return [statistics.median(taken) for taken in times]


def peak_megabytes(command: Command) -> float:
    """A child's peak starts from its parent's, so this is never below the size of Python."""
    _, _, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    return float(usage.ru_maxrss) * 1024 / 1e6


def measure_tracy(folder: Path, release: str, commands: list[str]) -> None:
    capture = next(command for command in commands if "iree-tracy-capture" in command)
    per_call = zones_in(replay(capture, 500, "trace.tracy", folder / f"{release}-probe.tracy")) / 500
    large = replay(capture, int(ZONES / per_call), "trace.tracy", folder / f"{release}-large.tracy")
    small = replay(capture, int(ZONES / per_call / 10), "trace.tracy", folder / f"{release}-small.tracy")
    ours, floor, tenth = race(
        [[PACELINE, "trace", large], [ROOT / "build/tracy_unpack", large], [PACELINE, "trace", small]], 15
    )
    print(
        f"{release} .tracy, {zones_in(large):,} zones: {ours:.3f} s, {ours / floor:.2f}x bare unpacking ({floor:.3f} s)"
    )
    print(
        f"  {peak_megabytes([PACELINE, 'trace', large]):.0f} MB; {zones_in(large) / zones_in(small):.1f}x the zones take {ours / tenth:.1f}x the time"
    )


def measure_native(folder: Path, commands: list[str]) -> None:
    capture = next(command for command in commands if "--device_profiling_output" in command)
    profile = replay(capture, PROFILE_EVENTS // 10, "profile.ireeprof", folder / "large.ireeprof")
    runner = next(word for word in shlex.split(capture) if word.endswith("/iree-benchmark-module"))
    stock = Path(runner).with_name("iree-profile")
    ours, theirs = race([[PACELINE, "trace", profile], [stock, "dispatch", profile]], 101)
    print(
        f".ireeprof, {profile.stat().st_size / 1e6:.0f} MB: {1000 * ours:.1f} ms, {ours / theirs:.2f}x iree-profile dispatch ({1000 * theirs:.1f} ms)"
    )


def main(folder: Path) -> None:
    (folder / "model.mlir").write_text(MODEL)
    for release in ("3.11.0", "3.14.0"):
        record = ask(
            "run",
            "model.mlir",
            f"--iree={release}",
            "--trace=full",
            "--budget=1ms",
            f"--out={release}",
            folder=folder,
        )
        measure_tracy(folder, release, record["cases"][0]["commands"])
    measure_native(folder, record["cases"][0]["commands"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch).resolve())
