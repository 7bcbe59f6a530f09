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
DATA = "tests/data"
# Other projects' files add to the starting files where they are at hand. See tests/data/README.md.
EXTERNAL = Path(os.environ.get("PACELINE_TEST_DATA") or ROOT.parent / "shared/data").resolve()
CASES = "onnx-ops/onnx/node/generated/test_a*"
CAPTURES = {
    "tracy": [f"{DATA}/traces/*.tracy", f"{DATA}/tracy-versions/*.tracy"],
    "ireeprof": [f"{DATA}/traces/*-local-*.ireeprof", f"{DATA}/traces/*-vulkan.ireeprof"],
    "console_log": [f"{DATA}/console-traces/*.log"],
}
OTHERS = {  # the names in tests/fuzz/parsers.cpp
    "suite": ["tests/releases/*/*.toml", "examples/*/*.toml", "tests/fuzz/seeds/suite/*"],
    "config": ["tests/fuzz/seeds/config/*"],
    "results": ["tests/releases/*/*.json", f"{DATA}/google-benchmark/*.json"],
    "bundle": ["tests/releases/*/bundle/bundle.json"],
    "legacy": [f"{DATA}/legacy-exports/*.json"],
    "torch_models": ["tests/fuzz/seeds/torch_models/*"],
    "flag_file": [f"{DATA}/cases/*/*.txt"],
    "words": ["tests/fuzz/seeds/words/*"],
    "npy": [f"{DATA}/cases/*/*.npy"],
    "archive": [f"{DATA}/archives/*"],
    "module": ["tests/releases/*/bundle/**/*.vmfb"],
    "source": ["src/cli/starter/*.mlir", f"{DATA}/cases/*/*.mlir"],
    "generic_form": ["tests/fuzz/seeds/generic_form/*"],
    "tool_output": [f"{DATA}/failure-logs/*.std*", f"{DATA}/traces/*-benchmark.*"],
}
EXTERNAL_SEEDS = {
    "config": ["onnx-ops/*.json"],
    "results": ["google-benchmark/public-*.json", "history/iree-amd-aie/*.json"],
    "legacy": ["legacy-configs/[ce]*.json"],
    "flag_file": [f"{CASES}/*.txt", "toy-llama/*.flags"],
    "npy": ["**/*.npy"],
    "source": [f"{CASES}/*.mlir"],
    "tool_output": ["failure-logs/*.jsonl"],
}


def files_in(folder: Path, patterns: list[str]) -> list[str]:
    return [str(file) for pattern in patterns for file in sorted(folder.glob(pattern))]


def fuzz(name: str, seconds: int) -> bool:
    corpus = BUILD / "fuzz" / name
    corpus.mkdir(parents=True, exist_ok=True)
    seeds = files_in(ROOT, (CAPTURES | OTHERS)[name])
    if not seeds:
        print(f"{name}: its starting files are missing", flush=True)
        return False
    seeds += files_in(EXTERNAL, EXTERNAL_SEEDS.get(name, []))
    command = [
        str(BUILD / (f"fuzz_{name}" if name in CAPTURES else "fuzz_parsers")),
        str(corpus),
        f"-max_total_time={seconds}" if seconds else "-runs=0",
        f"-artifact_prefix={corpus}-",
        "-seed=1",
        "-timeout=20",
        "-max_len=50000",
        "-print_final_stats=1",
        "-seed_inputs=" + ",".join(seeds),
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
