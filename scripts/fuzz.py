"""Fuzzes every parser, starting from real files. Build with the preset `asan` first.

Without --seconds, each only reads its starting files once. What the fuzzers learn, and any input that breaks a
parser, stays in build/asan/fuzz.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build/asan"
DATA = "../shared/data"
CASES = f"{DATA}/onnx-ops/onnx/node/generated/test_a*"
CAPTURES = {
    "tracy": [f"{DATA}/traces/*.tracy", f"{DATA}/tracy-versions/*.tracy"],
    "ireeprof": [f"{DATA}/traces/*-local-*.ireeprof", f"{DATA}/traces/*-vulkan.ireeprof"],
    "console_log": [f"{DATA}/console-traces/*.log"],
}
OTHERS = {  # the names in tests/fuzz/parsers.cpp
    "suite": ["tests/releases/*/*.toml", "examples/*/*.toml"],
    "config": ["tests/fuzz/seeds/config/*", f"{DATA}/onnx-ops/*.json"],
    "results": [
        "tests/releases/*/*.json",
        f"{DATA}/google-benchmark/*.json",
        f"{DATA}/history/iree-amd-aie/*.json",
    ],
    "bundle": ["tests/releases/*/bundle/bundle.json"],
    "legacy": [f"{DATA}/legacy-configs/**/[ce]*.json"],
    "torch_models": ["tests/fuzz/seeds/torch_models/*"],
    "flag_file": [f"{CASES}/*.txt", f"{DATA}/toy-llama/*.flags"],
    "words": ["tests/fuzz/seeds/words/*"],
    "npy": [f"{DATA}/**/*.npy"],
    "module": ["tests/releases/*/bundle/**/*.vmfb"],
    "source": ["src/cli/starter/*.mlir", f"{CASES}/*.mlir"],
    "tool_output": [f"{DATA}/failure-logs/**/*.*", f"{DATA}/traces/*-benchmark.*"],
}


def fuzz(name: str, seconds: int) -> bool:
    corpus = BUILD / "fuzz" / name
    corpus.mkdir(parents=True, exist_ok=True)
    seeds = [str(file) for pattern in (CAPTURES | OTHERS)[name] for file in sorted(ROOT.glob(pattern))]
    command = [
        str(BUILD / (f"fuzz_{name}" if name in CAPTURES else "fuzz_parsers")),
        str(corpus),
        f"-max_total_time={seconds}" if seconds else "-runs=0",
        f"-artifact_prefix={corpus}-",
        "-seed=1",
        "-timeout=20",
        "-max_len=50000",
        "-print_final_stats=1",
        *(["-seed_inputs=" + ",".join(seeds)] if seeds else []),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        env = os.environ | {"PARSER": name, "TMPDIR": scratch}
        log = subprocess.run(command, cwd=scratch, env=env, capture_output=True, text=True, errors="replace")
    runs = log.stderr.partition("number_of_executed_units:")[2].split()[:1]
    print(f"{name}: {len(seeds)} starting files, {''.join(runs)} runs", flush=True)
    if log.returncode != 0:
        print(log.stderr[-6000:], flush=True)
    return log.returncode == 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=", ".join(CAPTURES | OTHERS))
    parser.add_argument("--seconds", type=int, default=0, help="for each parser")
    arguments = parser.parse_args()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(
            pool.map(partial(fuzz, seconds=arguments.seconds), arguments.names or CAPTURES | OTHERS)
        )
    sys.exit(0 if all(passed) else 1)
