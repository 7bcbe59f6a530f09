"""How often `paceline compare` is wrong, and how long it takes, live, beside two common habits."""

import argparse
import json
import multiprocessing
import random
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any, Callable

PACELINE = Path(__file__).resolve().parent.parent / "build/paceline"
# The number of rows sets the work.
MODEL = """
func.func @main(%a: tensor<ROWSx128xf32>, %b: tensor<128x128xf32>) -> tensor<ROWSx128xf32> {
  %zeros = arith.constant dense<0.0> : tensor<ROWSx128xf32>
  %c = linalg.matmul ins(%a, %b : tensor<ROWSx128xf32>, tensor<128x128xf32>)
                     outs(%zeros : tensor<ROWSx128xf32>) -> tensor<ROWSx128xf32>
  return %c : tensor<ROWSx128xf32>
}
"""


def compare(folder: Path, head: str, device: str) -> Any:
    command = [
        str(PACELINE),
        "compare",
        "base.mlir",
        head,
        f"--device={device}",
        "--always-measure",
        "--json",
        "--out=out",
    ]
    return json.loads(subprocess.run(command, cwd=folder, capture_output=True).stdout)["cases"][0]


def verdict(folder: Path, head: str, device: str) -> str:
    return str(compare(folder, head, device)["comparisons"][0]["verdict"])


def ten_repetitions(side: Any) -> list[float]:
    """One process with the stock tool's default length, as IREE's own test suites run it."""
    stock = next(line for line in side["commands"] if "iree-benchmark-module" in line).split(" --benchmark_")[
        0
    ]
    report = subprocess.check_output(
        f"{stock} --benchmark_repetitions=10 --benchmark_format=json", shell=True, stderr=subprocess.DEVNULL
    )
    return [row["real_time"] for row in json.loads(report)["benchmarks"] if row["run_type"] == "iteration"]


def u_test(base: list[float], head: list[float]) -> str:
    """Mann-Whitney at 5%, for ten against ten."""
    wins = sum(after > before for before in base for after in head)
    return "slower" if wins >= 77 else "faster" if wins <= 23 else "same"


def report(method: str, runs: int, judge: Callable[[], str]) -> None:
    verdicts: Counter[str] = Counter()
    seconds = []
    for _ in range(runs):
        started = time.perf_counter()
        verdicts[judge()] += 1
        seconds.append(time.perf_counter() - started)
    counts = ", ".join(f"{count} {name}" for name, count in verdicts.most_common())
    print(f"  {method}, {runs} runs: {counts}; median {statistics.median(seconds):.2f} s", flush=True)


def report_habits(case: Any, runs: int, golden: float) -> None:
    report(
        "golden time x 1.1",
        runs,
        lambda: "slower" if statistics.mean(ten_repetitions(case)) > 1.1 * golden else "same",
    )
    report("U test", runs, lambda: u_test(ten_repetitions(case["base"]), ten_repetitions(case)))


def busy_on_and_off() -> None:
    rng = random.Random(1)
    while True:
        until = time.perf_counter() + rng.uniform(0.1, 2)
        while time.perf_counter() < until:
            pass
        time.sleep(rng.uniform(0.1, 2))


def main(folder: Path, runs: int, rows: list[str], habit_runs: int) -> None:
    (folder / "base.mlir").write_text(MODEL.replace("ROWS", "640"))
    scale = max(
        1, round(1e6 / compare(folder, "base.mlir", "local-sync")["latency"]["median_ns"])
    )  # to about 1 ms
    (folder / "base.mlir").write_text(MODEL.replace("ROWS", str(640 * scale)))
    (folder / "more.mlir").write_text(MODEL.replace("ROWS", str(672 * scale)))
    golden = statistics.mean(ten_repetitions(compare(folder, "base.mlir", "local-sync"))) if habit_runs else 0
    for row, title, head, device, count in [
        ("same", "unchanged", "base.mlir", "local-sync", runs),
        ("slower", "5% more work", "more.mlir", "local-sync", runs),
        ("busy", "unchanged, with a busy loop going on and off", "base.mlir", "local-sync", runs * 2 // 5),
        ("task", "unchanged, on local-task", "base.mlir", "local-task", runs),
    ]:
        if rows and row not in rows:
            continue
        case = compare(folder, head, device)
        print(f"{title} ({case['latency']['median_ns'] / 1e6:.2f} ms)")
        load = multiprocessing.Process(target=busy_on_and_off if row == "busy" else None, daemon=True)
        load.start()
        report("paceline", count, partial(verdict, folder, head, device))
        if habit_runs and device == "local-sync":
            report_habits(case, habit_runs, golden)
        load.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help="same, slower, busy or task (default: all)")
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--habit-runs", type=int, default=10)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), arguments.runs, arguments.rows, arguments.habit_runs)
