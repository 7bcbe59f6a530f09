"""What `paceline tune` reaches, beside the default flags, a table of known flags, and ONNX Runtime.

Each row of the table is compared with the tuned flags in pairs, so that a change in the machine's speed cancels.
"""

import argparse
import json
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from comparing import PACELINE, compare

SUITE = Path(__file__).resolve().parent / "tuning"
MODELS = ["resnet", "mobilenet", "block", "minilm", "resnet50"]
FLAGS = {
    "O3": "--iree-opt-level=O3",
    "tiling": "--iree-opt-data-tiling",
    "global": "--iree-global-opt-data-tiling",
    "early": "--iree-opt-experimental-early-data-tiling",
    "im2col": "--iree-global-opt-use-im2col-for-convs",
    "last": "--iree-preprocessing-pass-pipeline=builtin.module(iree-preprocessing-convert-conv-to-channels-last)",
}
ROWS = [*FLAGS, "last+tiling", "im2col+tiling", "im2col+global", "last+im2col+tiling"]
YARDSTICK_RUNS = 3


def case_of(folder: Path, command: str, *arguments: str) -> Any:
    done = subprocess.run(
        [PACELINE, command, *arguments, "--json"], cwd=folder, capture_output=True, text=True
    )
    if done.returncode not in (0, 1):
        raise RuntimeError(done.stderr)
    return json.loads(done.stdout)["cases"][0]


def options(name: str, flags: list[str]) -> list[str]:
    return [f"--{name}={flag}" for flag in flags]


def flags_of(row: str) -> list[str]:
    return [FLAGS[name] for name in row.split("+")]


def gap_to_yardstick(folder: Path, tuned: list[str]) -> tuple[float, float]:
    """The best time of each, in ms. ONNX Runtime gets one process in each run, so one run is too rough."""
    runs = [case_of(folder, "run", *tuned, "--budget=1s", "--trace=off") for _ in range(YARDSTICK_RUNS)]
    ours, theirs = (min(run[key]["median_ns"] for run in runs) / 1e6 for key in ("latency", "yardstick"))
    return ours, theirs


def times_of_rows(folder: Path, case: list[str], tuning: Any) -> dict[str, float]:
    """As multiples of the tuned time. A row that fails or is wrong is left out."""

    def build(row: str) -> None:
        case_of(folder, "build", *case, *options("flag", flags_of(row)), f"--out={row}")

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(build, ROWS))
    base = [*options("base-flag", tuning["flags"]), *options("base-run-flag", tuning["run_flags"])]
    times = {}
    for row in ROWS:
        result = compare(folder, *case, *base, *options("head-flag", flags_of(row)), "--trace=off")
        if result["outcome"] == "pass" and result["verification"]["status"] == "match":
            times[row] = result["comparisons"][0]["ratio"]
    return times


def measure(folder: Path, model: str, device: str, with_rows: bool) -> None:
    case = [str(SUITE), f"--model={model}", f"--device={device}"]
    started = time.monotonic()
    tuning = case_of(folder, "tune", *case)["tuning"]
    seconds = time.monotonic() - started
    flags = (tuning["flags"], tuning["run_flags"])
    names = [trial["name"] for trial in tuning["tried"] if (trial["flags"], trial["run_flags"]) == flags]
    speed_up = 1 / tuning["ratio"] if names else 1
    ours, theirs = gap_to_yardstick(
        folder, [*case, *options("flag", tuning["flags"]), *options("run-flag", tuning["run_flags"])]
    )
    print(f"{model} on {device}: {names[0] if names else 'nothing helped'}")
    print(
        f"  {speed_up:.2f}x the default's speed, in {tuning['compiles'] + 1} compiles with the default's own"
    )
    print(
        f"  {ours:.3g} ms, {ours / theirs:.2f}x the {theirs:.3g} ms of ONNX Runtime; tune took {seconds:.0f} s"
    )
    if with_rows:
        times = times_of_rows(folder, case, tuning)
        best = min(times, key=times.__getitem__)
        print("  the rows:", ", ".join(f"{row} {speed_up / times[row]:.2f}x" for row in times))
        print(f"  tune has {times[best]:.0%} of the speed of the best row, {best} (target: 90%)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    parser.add_argument("--device", choices=["local-sync", "local-task"], default="local-sync")
    parser.add_argument("--no-rows", action="store_true", help="leave out the table of known flags")
    arguments = parser.parse_args()
    for model in arguments.models:
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), model, arguments.device, not arguments.no_rows)


if __name__ == "__main__":
    main()
