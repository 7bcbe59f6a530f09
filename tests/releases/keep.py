"""Writes the files that a new release must keep, into the folder of its version. Run it once, at the release.

The folder must already have an every-key.toml. The records are real; those in the history are made up.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from conftest import (
    ADD,
    CPU,
    LASTING_CACHE,
    PROGRAM,
    Paceline,
    add_case,
    help_of_every_command,
    options_in,
    stored_run,
)

SUITE = """
iree = '3.14.0'
targets.generic.flags = ['--iree-llvmcpu-target-cpu=generic']
models.add = { source = 'add.mlir', inputs = ['4xf32=1', '4xf32=2'], expected = ['4xf32=3'] }
benchmarks = [{ limits = { dispatch_count = 1 } }]
"""


def main(paceline, release):
    def keep(name, text):
        for path, plain in [(paceline.folder, "/suite"), (LASTING_CACHE, "/cache")]:
            text = text.replace(str(path), plain)
        (release / name).write_text(text)

    def printed(*arguments, code=0):
        run = paceline(*arguments)
        assert run.code == code
        return run.out

    paceline.write("add.mlir", ADD)
    paceline.write("paceline.toml", SUITE)
    matmul = PROGRAM.parents[1] / "src/cli/demo/matmul.mlir"
    for file in (matmul, matmul.with_name("resnet_block.mlir"), release / "every-key.toml"):
        shutil.copy(file, paceline.folder)
    add_case(paceline, "right")
    add_case(paceline, "wrong", expected="4")
    paceline.write("cpu.json", json.dumps(CPU))
    regression = ["matmul.mlir", "--flag=--iree-llvmcpu-target-cpu=haswell", "--device=local-sync"]
    miscompile = ["resnet_block.mlir", "--head-flag=--iree-global-opt-use-im2col-for-convs"]
    for name, (command, *arguments) in {
        "run": ["run", "--budget=1ms"],
        "floors": ["run", *regression, "--budget=1ms", "--explain"],
        "compare": ["compare", *regression, "--base=3.7.0", "--head=3.8.0", "--explain"],
        "fault": ["compare", *miscompile, "--explain"],
        "bisect": ["bisect", *regression, "--good=3.7.0", "--bad=3.8.0"],
        "test": ["test", "suite", "--config=cpu.json"],
        "tune": ["tune", *regression],
    }.items():
        code = int(command in ("compare", "test"))
        keep(f"{name}.json", printed(command, *arguments, "--machine=box", "--json", code=code))
    keep("plan.json", printed("plan", "every-key.toml", "--json"))

    printed("build", "--out=bundle", "--machine=box")
    reports = shutil.ignore_patterns(".*", "*.md", "*.html", "*.xml", "*.txt", "results.json")
    shutil.copytree(paceline.folder / "bundle", release / "bundle", ignore=reports, dirs_exist_ok=True)
    keep("bundle/bundle.json", (release / "bundle/bundle.json").read_text())

    for run in range(30):
        paceline.write(
            f"records/{run}.json",
            stored_run(run, {"add/generic/local": (2000 if run >= 15 else 1000) + run % 3}),
        )
    for arguments in [
        ["add", "records"],
        ["exclude", "run14", "--reason=noisy"],
        ["accept", "r15", "--reason=more exact"],
    ]:
        printed("history", *arguments, "--history=history.db")
    keep("steps.json", printed("history", "steps", "--history=history.db", "--json"))
    shutil.copy(paceline.folder / "history.db", release)

    lines = [
        f"{' '.join(['paceline', *words])}: {' '.join(sorted(options_in(text)))}\n"
        for words, text in help_of_every_command().items()
    ]
    keep("options.txt", "".join(lines))


if __name__ == "__main__":
    version = subprocess.check_output([PROGRAM, "--version"], text=True).split()[1]
    with tempfile.TemporaryDirectory() as scratch:
        main(Paceline(Path(scratch)), Path(__file__).resolve().parent / version)
