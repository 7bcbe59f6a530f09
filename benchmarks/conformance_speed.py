"""`paceline test` with 2 jobs, cold and warm, beside bare xargs loops over the same programs."""

import argparse
import hashlib
import json
import os
import re
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

PACELINE = str(Path(__file__).resolve().parent.parent / "build/paceline")
SLICES = 16  # the cold runs take turns in this many parts, so that both see the same machine


def timed(command: list[str], script: str = "") -> tuple[float, float]:
    """Seconds and peak megabytes."""
    started = time.perf_counter()
    process = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, text=True
    )
    assert process.stdin
    process.stdin.write(script)
    process.stdin.close()
    usage = os.wait4(process.pid, 0)[2]
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6


class Race:
    def __init__(self, suite: Path, config: Path, work: Path) -> None:
        self.suite, self.config, self.work = suite, config, work
        self.flags = json.loads(config.read_text())
        installed = subprocess.check_output([PACELINE, "toolchain", "install"], text=True)
        self.compiler, self.runtime = (line.split(" is in ")[1] for line in installed.splitlines())

    def ours(self, suite: Path, config: Path, *options: str) -> tuple[float, float]:
        tools = [f"--compiler={self.compiler}", f"--runtime={self.runtime}", f"--cache-dir={self.work}/cache"]
        return timed(
            [
                PACELINE,
                "test",
                str(suite),
                f"--config={config}",
                "-j2",
                f"--out={self.work}/out",
                *tools,
                *options,
            ]
        )

    def cases(self) -> dict[str, Any]:
        record = json.loads((self.work / "out/results.json").read_text())
        return {case["id"].rsplit("/", 1)[0]: case for case in record["cases"]}

    def module(self, name: str) -> Path:
        return self.work / f"{name.replace('/', '.')}.vmfb"

    def compile_line(self, name: str) -> str:
        tool = f"{self.compiler}/iree/compiler/_mlir_libs/iree-compile"
        return shlex.join(
            [
                tool,
                "model.mlir",
                "--mlir-disable-threading",
                *self.flags["iree_compile_flags"],
                "-o",
                str(self.module(name)),
            ]
        )

    def run_line(self, name: str, module: Path) -> str:
        if name in self.flags["skip_run_tests"]:
            return "true"
        tool = f"{self.runtime}/iree/_runtime_libs/iree-run-module"
        return shlex.join(
            [
                tool,
                f"--module={module}",
                *self.flags["iree_run_module_flags"],
                "--flagfile=run_module_io_flags.txt",
            ]
        )

    def bare(self, lines: dict[str, str]) -> float:
        script = "\0".join(
            f"cd {shlex.quote(str(self.suite / name))} && {line}" for name, line in lines.items()
        )
        return timed(["xargs", "-0", "-P2", "-n1", "sh", "-c"], script)[0]

    def cold(self, raced: int) -> dict[str, Any]:
        cases: dict[str, Any] = {}
        hashes: dict[str, str] = {}
        ours = floor = 0.0
        for part in range(1, SLICES + 1):
            seconds = self.ours(self.suite, self.config, f"--shard={part}/{SLICES}")[0]
            ran = {name: case for name, case in self.cases().items() if case["outcome"] != "skip"}
            cases |= ran
            if part <= raced:
                ours += seconds
                floor += self.bare(
                    {
                        name: f"{self.compile_line(name)} && {self.run_line(name, self.module(name))}; true"
                        for name in ran
                    }
                )
                hashes |= {
                    name: case["setup"]["module_sha256"] for name, case in ran.items() if case["compile"]
                }
        equal = sum(
            hashlib.sha256(self.module(name).read_bytes()).hexdigest() == hashes[name] for name in hashes
        )
        print(f"cold: {ours:.0f} s, {ours / floor:.2f}x the floor ({floor:.0f} s)")
        print(f"  {equal} of {len(hashes)} modules have the same bytes", flush=True)
        return cases

    def warm(self, cases: dict[str, Any]) -> None:
        # A crash of the compiler is never cached, so those cases are left out. The copies all hit the cache.
        kept = [
            name
            for name, case in cases.items()
            if not (case["failure"] and case["failure"]["kind"] == "crash" and not case["compile"])
        ]
        suites = []
        for copies in (1, 10):
            suite = self.work / f"x{copies}"
            for copy in range(copies):
                for name in kept:
                    shutil.copytree(self.suite / name, suite / str(copy) / name)
            lists = {
                key: [f"{copy}/{name}" for copy in range(copies) for name in names if name in kept]
                for key, names in self.flags.items()
                if key.startswith(("skip_", "expected_"))
            }
            suite.with_suffix(".json").write_text(json.dumps(self.flags | lists))
            suites.append((suite, suite.with_suffix(".json")))
        modules = {name: re.search(r"--module=(\S+)", cases[name]["commands"][-1]) for name in kept}
        runs = {
            name: f"{self.run_line(name, Path(found[1]))}; true" for name, found in modules.items() if found
        }
        rounds = [(self.ours(*suites[0])[0], self.bare(runs)) for _ in range(5)]
        ours, floor = (statistics.median(times) for times in zip(*rounds))
        print(f"warm: {ours:.2f} s, {ours / floor:.2f}x only running the modules ({floor:.2f} s)")
        seconds, megabytes = self.ours(*suites[1])
        print(f"warm, ten times the cases: {seconds / ours:.1f}x the time, {megabytes:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path, help="the onnx_ops folder of iree-test-suites")
    parser.add_argument("config", type=Path)
    parser.add_argument(
        "--raced", type=int, default=SLICES, help="race the cold floor on this many 16ths of the cases"
    )
    parser.add_argument("--work", type=Path, help="an empty folder in which to keep the cache")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        race = Race(
            arguments.suite.resolve(), arguments.config.resolve(), (arguments.work or Path(scratch)).resolve()
        )
        race.warm(race.cold(arguments.raced))
