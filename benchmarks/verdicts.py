"""How often `paceline compare` is wrong, and how long it takes, live, for three sizes on both CPU drivers."""

import argparse
import contextlib
import json
import multiprocessing
import random
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from comparing import compare

MODEL = """
func.func @main(%a: tensor<ROWSxWIDTHxf32>, %b: tensor<WIDTHxWIDTHxf32>) -> tensor<ROWSxWIDTHxf32> {
  %zeros = arith.constant dense<0.0> : tensor<ROWSxWIDTHxf32>
  %c = linalg.matmul ins(%a, %b : tensor<ROWSxWIDTHxf32>, tensor<WIDTHxWIDTHxf32>)
                     outs(%zeros : tensor<ROWSxWIDTHxf32>) -> tensor<ROWSxWIDTHxf32>
  return %c : tensor<ROWSxWIDTHxf32>
}
"""
TILE = 64  # so many more rows are more work, and change nothing else about the kernel


def rows_for(device: str, milliseconds: float) -> int:
    """So that one more tile takes 3% more time. Waking local-task's workers is a third of a short call."""
    return TILE * (22 if device == "local-task" and milliseconds < 1 else 32)


def write_model(folder: Path, rows: int, width: int) -> str:
    name = f"{rows}x{width}.mlir"
    (folder / name).write_text(MODEL.replace("ROWS", str(rows)).replace("WIDTH", str(width)))
    return name


def width_for(folder: Path, device: str, milliseconds: float) -> int:
    width = 256
    for _ in range(2):
        model = write_model(folder, rows_for(device, milliseconds), width)
        case = compare(
            folder, model, f"--device={device}", "--always-measure", "--trace=off", "--budget=0.1s"
        )
        width = 32 * max(1, round(width / 32 * (milliseconds * 1e6 / case["latency"]["median_ns"]) ** 0.5))
    return width


def ten_repetitions(side: Any) -> list[float]:
    """One process with the stock tool's default length, as IREE's own test suites run it."""
    line = next(line for line in side["commands"] if "iree-benchmark-module" in line)
    stock = line.split(" --benchmark_")[0].replace("chrt -b 0 ", "")
    report = subprocess.check_output(
        f"{stock} --benchmark_repetitions=10 --benchmark_format=json", shell=True, stderr=subprocess.DEVNULL
    )
    return [row["real_time"] for row in json.loads(report)["benchmarks"] if row["run_type"] == "iteration"]


def u_test(base: list[float], head: list[float]) -> str:
    """Mann-Whitney at 5%, for ten against ten."""
    wins = sum(after > before for before in base for after in head)
    return "slower" if wins >= 77 else "faster" if wins <= 23 else "same"


@dataclass
class Row:
    title: str
    arguments: list[str]
    verdicts: Counter[str] = field(default_factory=Counter)
    habits: Counter[str] = field(default_factory=Counter)
    seconds: list[float] = field(default_factory=list)
    latencies: list[float] = field(default_factory=list)
    ratios: list[float] = field(default_factory=list)  # of all pairs, for the true change in time
    golden: float = 0

    def run_once(self, folder: Path, with_habits: bool) -> None:
        started = time.perf_counter()
        case = compare(folder, *self.arguments, "--always-measure", "--trace=off")
        self.seconds.append(time.perf_counter() - started)
        self.verdicts[case["comparisons"][0]["verdict"]] += 1
        base, head = (side["latency"]["samples_ns"] for side in (case["base"], case))
        self.latencies.append(statistics.median(base))
        self.ratios += [after / before for before, after in zip(base, head)]
        if with_habits:
            self.golden = self.golden or statistics.mean(ten_repetitions(case["base"]))
            before, after = ten_repetitions(case["base"]), ten_repetitions(case)
            self.habits[
                "golden time " + ("slower" if statistics.mean(after) > 1.1 * self.golden else "same")
            ] += 1
            self.habits["U test " + u_test(before, after)] += 1

    def __str__(self) -> str:
        counts = ", ".join(f"{count} {name}" for name, count in (self.verdicts + self.habits).items())
        return (
            f"{self.title} ({statistics.median(self.latencies) / 1e6:.2f} ms, "
            f"{statistics.median(self.ratios) - 1:+.1%}), {len(self.seconds)} runs: {counts}; "
            f"median {statistics.median(self.seconds):.1f} s"
        )


def busy_on_and_off() -> None:
    rng = random.Random(1)
    while True:
        until = time.perf_counter() + rng.uniform(0.1, 2)
        while time.perf_counter() < until:
            pass
        time.sleep(rng.uniform(0.1, 2))


@contextlib.contextmanager
def busy_loop() -> Iterator[None]:
    load = multiprocessing.Process(target=busy_on_and_off, daemon=True)
    load.start()
    yield
    load.terminate()


def main(folder: Path, options: argparse.Namespace) -> None:
    rows = []
    for device in options.devices:
        for milliseconds in options.sizes:
            width = width_for(folder, device, milliseconds)
            count = rows_for(device, milliseconds)
            base = write_model(folder, count, width)
            for change, more in (("unchanged", 0), ("more work", TILE)):
                sides = [base, write_model(folder, count + more, width), f"--device={device}"]
                rows.append(Row(f"{device}, {change}", sides))
    # The rows take turns, so that a noisy spell of the host falls on all of them.
    with busy_loop() if options.busy else contextlib.nullcontext():
        for run in range(options.runs):
            for row in rows:
                row.run_once(folder, run < options.habit_runs)
            if run % 5 == 4 or run + 1 == options.runs:
                print(*rows, "", sep="\n", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--devices", nargs="+", default=["local-task", "local-sync"])
    parser.add_argument("--sizes", nargs="+", type=float, default=[0.5, 5, 50], help="of one call, in ms")
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--busy", action="store_true", help="with a busy loop going on and off")
    parser.add_argument("--habit-runs", type=int, default=0, help="also judge by a golden time and a U test")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args())
