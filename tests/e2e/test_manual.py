"""The examples of the README and of docs/ work as they are written."""

import json
import re
import shlex
import shutil
import subprocess

import numpy as np
import pytest
from conftest import (
    ADD,
    CPU,
    ROOT,
    add_case,
    compiler_of,
    help_of_every_command,
    options_in,
    runtime_of,
    stored_run,
)

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Only the options of these are checked. Other tests run such commands on something smaller or nearer.
TOO_LARGE = [
    "--slurm",
    "--repo",
    "--good",
    "hf://",
    ".onnx",
    ".pt2",
    ".tflite",
    ".jaxexport",
    ".safetensors",
    "vulkan.json",
    "cuda",
]

SUITE = """
models.mlp.source = 'model.mlir'
benchmarks = [{ presets = ['pr'] }]
"""
DECODE = """func.func @decode(%token: tensor<1x1xi64>, %cache: tensor<4xf32>) -> tensor<4xf32> {
  return %cache : tensor<4xf32>
}"""


def blocks_of(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def commands_of(page):
    lines = "".join(blocks_of(page, "sh")).replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("paceline ")]


def furnish(paceline, data):
    """Everything that the examples name."""
    for name in ("model", "old", "new"):
        paceline.write(f"{name}.mlir", ADD)
    for name in ("paceline", "suite"):
        paceline.write(f"{name}.toml", SUITE)
    paceline.write("llama.mlir", DECODE)
    create = runtime_of("3.11.0") / "iree/_runtime_libs/iree-create-parameters"
    subprocess.check_output([create, "--splat=w=4xf32=1", "--output=llama.irpa"], cwd=paceline.folder)
    for name in ("cache", "logits"):
        np.save(paceline.folder / name, np.ones(4, np.float32))
    for name, file in [
        ("run.tracy", "traces/3.14-local-sync.tracy"),
        ("before.ireeprof", "traces/3.14-local-sync.ireeprof"),
        ("after.ireeprof", "traces/3.14-local-task.ireeprof"),
    ]:
        (paceline.folder / name).symlink_to(data / file)
    for name in ("base", "head", "records/run"):
        more = {"run_id": "20261201-031500-9f3c2a", "toolchains": {"head": {"version": "3.8.0"}}}
        paceline.write(f"{name}.json", stored_run(1, {"mlp/cpu/local": 1000}, **more))
    add_case(paceline, "test_conv")
    shutil.move(
        paceline.folder / "suite", paceline.write("iree-test-suites/README", "").with_name("onnx_ops")
    )
    paceline.write("cpu.json", json.dumps(CPU))
    tools = paceline.write("iree-build/tools/README", "").parent
    (tools / "iree-compile").symlink_to(compiler_of("3.11.0") / "iree/compiler/_mlir_libs/iree-compile")
    for name in ("iree-run-module", "iree-benchmark-module"):
        (tools / name).symlink_to(runtime_of("3.11.0") / "iree/_runtime_libs" / name)


@pytest.mark.parametrize("page", filter(commands_of, PAGES), ids=lambda page: page.name)
def test_the_commands_run(paceline, data, page):
    furnish(paceline, data)
    helps = help_of_every_command()
    for words in commands_of(page):
        options = options_in(
            helps[max((known for known in helps if tuple(words[: len(known)]) == known), key=len)]
        )
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= options
        if any(mark in word for mark in TOO_LARGE for word in words):
            continue
        words = [word.replace("../iree-build", "iree-build") for word in words]
        words += ["--budget=1ms"] if "--budget" in options else []
        words += (
            ["--cache-dir=spare"] if words[0] == "cache" else []
        )  # the test's own holds borrowed toolchains
        run = paceline(*words)
        assert run.code == 0 or (run.code == 1 and words[0] == "compare" and "slower" in run.out), words


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks_of(page, "toml")], ids=lambda page: page.name
)
def test_the_suites_are_valid(paceline, page):
    for block in blocks_of(page, "toml"):
        block += "" if "[models.mlp]" in block else "[models.mlp]\nsource = 'add.mlir'\n"
        block += "" if "[targets.tiled]" in block else "[targets.tiled]\n"
        paceline.write("paceline.toml", block)
        assert paceline("plan").code == 0, block


def test_every_link_leads_somewhere():
    tracked = subprocess.check_output(["git", "ls-files", "*.md"], cwd=ROOT, text=True).split()
    for page in (ROOT / name for name in tracked):
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
            assert anchor in {re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings}, (
                page,
                anchor,
            )
