"""Whether `paceline compare` names the true cause of a change, and nothing else, live."""

import argparse
import json
import multiprocessing
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

from comparing import PACELINE, compare

ROOT = Path(__file__).resolve().parent.parent
DEPTHS = [100 + 10 * layer for layer in range(32)]
DECODE = [
    "--function=decode_bs1",
    *(f"--input={value}" for value in ("1x1xi64=0", "1xi64=1", "1xi64=0", "1x1xi64=0", "128x24576xf16=0")),
    "--atol=0.1",
]


def write_chain(folder: Path, name: str, depths: list[int]) -> str:
    """Matmuls that add to one result. The depth of each sets its work, and gives it a kernel of its own."""
    result = "tensor<128x64xf32>"
    types = [(f"tensor<128x{depth}xf32>", f"tensor<{depth}x64xf32>") for depth in depths]
    arguments = ", ".join(f"%a{i}: {a}, %b{i}: {b}" for i, (a, b) in enumerate(types))
    lines = [f"func.func @main({arguments}) -> {result} {{", f"%c0 = arith.constant dense<0.0> : {result}"]
    for i, (a, b) in enumerate(types):
        lines.append(
            f"%c{i + 1} = linalg.matmul ins(%a{i}, %b{i} : {a}, {b}) outs(%c{i} : {result}) -> {result}"
        )
    (folder / name).write_text("\n".join([*lines, f"return %c{len(depths)} : {result}", "}"]))
    return name


def named(case: Any) -> list[Any]:
    """The largest loss first."""
    changes = [change for change in case["kernel_changes"] + case["overhead_changes"] if change["certain"]]
    return sorted(changes, key=lambda change: -int(change["delta_ns"]))


def name_of(change: Any) -> str:
    return str(change.get("what") or (change["head"] or change["base"])[0])


def kernels(folder: Path, options: argparse.Namespace) -> None:
    """Over 30 kernels against themselves, and with 20% more work for one of them."""
    base = write_chain(folder, "base.mlir", DEPTHS)
    outcomes: Counter[str] = Counter()
    for run in range(options.runs):
        depth = (110, 170, 280, 390)[run % 4]
        deeper = depth * 6 // 5
        head = write_chain(folder, f"{depth}.mlir", [deeper if one == depth else one for one in DEPTHS])
        # The wide margin only shortens the verdict on latency.
        common = [f"--device={options.device}", "--always-measure", "--trace=kernels", "--margin=30%"]
        unchanged = compare(folder, base, *common)
        assert len(unchanged["kernel_changes"]) >= len(DEPTHS)
        outcomes["unchanged: " + ("something named" if named(unchanged) else "nothing named")] += 1
        names = [name_of(change) for change in named(compare(folder, base, head, *common))]
        is_found = any(f"128x64x{deeper}_" in name for name in names)
        finding = ("named alone" if len(names) == 1 else "named with others") if is_found else "missed"
        outcomes["one kernel changed: " + finding] += 1
        if run % 10 == 9 or run + 1 == options.runs:
            print(dict(sorted(outcomes.items())), flush=True)


def spin() -> None:
    while True:
        pass


def decode(folder: Path, options: argparse.Namespace) -> None:
    """The toy Llama, whose cache is copied from IREE 3.12.0 on, beside two busy loops."""
    model = options.data / "toy-llama/toy_llama"
    arguments = [f"{model}.mlir", f"--parameters=model={model}.irpa", *DECODE, f"--device={options.device}"]
    arguments += ["--base=3.11.0", "--head=3.14.0"]
    compare(folder, *arguments, "--metric=copy_count")  # to compile in peace
    for _ in range(2):
        multiprocessing.Process(target=spin, daemon=True).start()
    for _ in range(options.runs):
        started = time.perf_counter()
        case = compare(folder, *arguments)
        verdicts = {one["metric"]: one["verdict"] for one in case["comparisons"]}
        whole = case["profile"]["call_ns"] - case["base"]["profile"]["call_ns"] if case["profile"] else 1
        causes = [f"{name_of(change)} {change['delta_ns'] / whole:.0%}" for change in named(case)]
        print(
            *(f"{metric} {verdicts[metric]};" for metric in ("latency", "memory", "copy_count")),
            f"{time.perf_counter() - started:.0f} s, {case['profile_pairs']} pairs: {', '.join(causes)}",
            flush=True,
        )


def cost(folder: Path, options: argparse.Namespace) -> None:
    """The time to report two regressions of IREE 3.8.0, against that of another build of paceline."""
    tokens = [f"--input=1x128xi64={value}" for value in (1000, 1, 0)]
    minilm = "hf://Xenova/all-MiniLM-L6-v2/onnx/model.onnx"
    subjects = {"matmul": [str(ROOT / "tests/data/cases/matmul-512/model.mlir")], "MiniLM": [minilm, *tokens]}
    for name, subject in subjects.items():
        arguments = [
            "compare",
            *subject,
            "--base=3.7.0",
            "--head=3.8.0",
            f"--device={options.device}",
            "--json",
        ]
        arguments.append("--flag=--iree-llvmcpu-target-cpu=haswell")
        seconds: dict[Path, list[float]] = {options.against: [], PACELINE: []}
        for program in seconds:  # each compiles for itself
            subprocess.run([program, *arguments, "--metric=module_size"], cwd=folder, capture_output=True)
        for _ in range(options.runs):
            for program, times in seconds.items():
                started = time.perf_counter()
                done = subprocess.run([program, *arguments], cwd=folder, capture_output=True)
                times.append(time.perf_counter() - started)
            case = json.loads(done.stdout)["cases"][0]
            whole = case["profile"]["call_ns"] - case["base"]["profile"]["call_ns"]
            share = sum(change["delta_ns"] for change in named(case)) / whole
            print(
                f"  {case['profile_pairs']} pairs; {share:.0%} named: {', '.join(map(name_of, named(case)))}"
            )
        theirs, ours = (statistics.median(times) for times in seconds.values())
        print(f"{name}: {ours:.1f} s against {theirs:.1f} s, {ours / theirs:.2f}x", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (kernels, decode, cost)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--device", default="local-task")
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared/data", help="for decode")
    parser.add_argument("--against", type=Path, help="for cost: the other build")
    chosen = parser.parse_args()
    if chosen.part == "cost" and not chosen.against:
        parser.error("cost needs --against")
    with tempfile.TemporaryDirectory() as scratch:
        parts[chosen.part](Path(scratch), chosen)
