"""How paceline's own cost grows when a job is ten times as large. Each size runs three times, in turns.

usage: growth.py [PACELINE]
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LARGEST_GROWTH = 12
ADD = """func.func @add(%a: tensor<?xf32>) -> tensor<?xf32> {
  %r = arith.addf %a, %a : tensor<?xf32>
  return %r : tensor<?xf32>
}
"""


def models(count: int, more: str = "") -> str:
    return "".join(f"[models.m{i}]\nsource = 'add.mlir'\n{more}" for i in range(count))


def an_entry_for_each_model(folder: Path, size: int) -> list[str]:
    entries = "".join(f"[[benchmarks]]\nmodels = ['m{i}']\n" for i in range(size))
    (folder / "paceline.toml").write_text(models(size) + entries)
    return ["plan"]


def one_case_of_many(folder: Path, size: int) -> list[str]:
    targets = "".join(f"[targets.t{i}]\n" for i in range(100))
    (folder / "paceline.toml").write_text(models(size) + targets)
    return ["plan", "--model=m1", "--target=t1"]


def unexpected_passes(folder: Path, size: int) -> list[str]:
    names = [f"case{i}" for i in range(size)]
    for name in names:
        case = folder / f"suite{size}" / name
        case.mkdir(parents=True, exist_ok=True)
        (case / "model.mlir").write_text(ADD)
        (case / "run_module_io_flags.txt").write_text("--input=4xf32=1\n")
    config = {
        "config_name": "cpu",
        "iree_compile_flags": [
            "--iree-hal-target-device=local",
            "--iree-hal-local-target-device-backends=vmvx",
        ],
        "iree_run_module_flags": [],
        "expected_compile_failures": names,
    }
    (folder / "cpu.json").write_text(json.dumps(config, indent=2))
    return ["test", f"suite{size}", "--config=cpu.json", "--skip-all-runs", "--update-config"]


def wrong_outputs(folder: Path, size: int) -> list[str]:
    values = "inputs = ['5000000xf32=1']\nexpected = ['5000000xf32=3']\n"
    (folder / "paceline.toml").write_text(models(size, values))
    return ["run", "--out=wrong"]


@dataclass
class Job:
    title: str
    prepare: Callable[[Path, int], list[str]]
    size: int
    exit_code: int


JOBS = [
    Job("plan, models with an entry each", an_entry_for_each_model, 1000, 0),
    Job("plan of one case, models with 100 targets", one_case_of_many, 1000, 0),
    Job("test --update-config, cases to take off a list", unexpected_passes, 300, 1),
    Job("run, cases with a wrong output of 20 MB", wrong_outputs, 1, 1),
]


def cost(paceline: Path, folder: Path, job: Job, size: int) -> tuple[float, float]:
    """CPU seconds with those of the children, and the peak memory in MB of the largest process."""
    command = [str(paceline), *job.prepare(folder, size)]
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != job.exit_code:
        sys.exit(f"{' '.join(command)} did not exit with {job.exit_code}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def main(paceline: Path) -> int:
    worst = 0.0
    for job in JOBS:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "add.mlir").write_text(ADD)
            cost(paceline, folder, job, job.size)  # fills the cache
            rounds = [
                [cost(paceline, folder, job, job.size * factor) for factor in (1, 10)] for _ in range(3)
            ]
        print(f"{job.title}: {job.size} and {job.size * 10}")
        for index, unit in enumerate(["CPU s", "MB"]):
            small, large = (statistics.median(one[side][index] for one in rounds) for side in (0, 1))
            print(f"  {small:.3g} and {large:.3g} {unit}: {large / small:.1f}x")
            worst = max(worst, large / small)
    print(f"the worst growth is {worst:.1f}x, and the target is {LARGEST_GROWTH}x")
    return 0 if worst <= LARGEST_GROWTH else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else ROOT / "build/paceline"))
