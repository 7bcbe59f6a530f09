"""Every report and format, made from stored files, is what expected/ holds.

The program runs no tool here, so this needs neither IREE nor a network. After a change that is meant, run it
with PACELINE_UPDATE_GOLDEN=1 and read the diff. The records in inputs/ are those of real runs.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from added_keys import only_keys_of

HERE = Path(__file__).resolve().parent
TESTS = HERE.parent
PROGRAM = Path(os.environ.get("PACELINE_UNDER_TEST", TESTS.parent / "build/paceline")).resolve()

RECORDS = [
    "run",
    "compare",
    "bisect",
    "test",
    "outcomes",
    "verdicts",
    "scan",
    "conformance",
    "causes",
    "sweep",
    "tune",
    "regression",
    "miscompile",
]
WIDTHS = [80, 120]
REPORT_FORMATS = ["text", "markdown", "html", "junit", "csv", "bencher", "github-action-benchmark"]


class Folder:
    """A copy of the stored files, in which the program runs with an empty environment."""

    def __init__(self, path):
        self.path = path
        for source in (TESTS / "releases/0.1.0", HERE / "inputs"):
            shutil.copytree(source, path, dirs_exist_ok=True)
        (path / "traces").symlink_to(TESTS / "data/traces")

    def run(self, *arguments, **env):
        return subprocess.run(
            [PROGRAM, *arguments],
            cwd=self.path,
            env={"PACELINE_CACHE": str(self.path / "cache"), **env},
            capture_output=True,
            text=True,
        )

    def expect(self, name, text):
        file = HERE / "expected" / name
        text = text.replace(str(self.path), "/suite")
        if os.environ.get("PACELINE_UPDATE_GOLDEN"):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
        assert text == file.read_text()

    def expect_output(self, name, *arguments):
        run = self.run(*arguments)
        assert run.stdout, run.stderr
        self.expect(name, f"{run.stdout}[exit {run.returncode}]\n")

    def expect_screen(self, name, width, *arguments):
        """What a terminal of that width shows. Only a word that is too long for any line may overflow."""
        run = self.run(*arguments, COLUMNS=str(width))
        screen = (run.stderr + run.stdout).replace(str(self.path), "/suite")
        assert [line for line in screen.splitlines() if len(line) > width and " " in line.strip(" \\")] == []
        self.expect(f"{name}-{width}.txt", f"{screen}[exit {run.returncode}]\n")

    def expect_file(self, name, written):
        self.expect(name, (self.path / written).read_text())


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.mark.parametrize("form", REPORT_FORMATS)
@pytest.mark.parametrize("record", RECORDS)
def test_a_report(folder, record, form):
    folder.expect_output(f"{record}/{form}.txt", "report", f"{record}.json", f"--format={form}")


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("detail", ["screen", "verbose"])
@pytest.mark.parametrize("record", RECORDS)
def test_a_report_in_a_terminal(folder, record, detail, width):
    options = ["--verbose"] if detail == "verbose" else []
    folder.expect_screen(f"{record}/{detail}", width, "report", f"{record}.json", *options)


# The commands that make a record print the same as `report` does for it.
OTHER_COMMANDS = {
    "plan": "plan every-key.toml",
    "steps": "history steps --history=history.db",
    "add": "history add run.json --history=history.db",
    "accept": "history accept r15 --reason=intended --history=history.db",
    "exclude": "history exclude run3 --reason=noisy --history=history.db",
    "site": "history site --history=history.db --out=site",
    "trace": "trace traces/3.14-local-sync.tracy",
    "difference": "trace traces/3.14-local-sync.ireeprof traces/3.14-local-task.ireeprof",
    "init": "init",
    "stats": "cache stats --cache-dir=cache",
    "prune": "cache prune",
    "toolchains": "toolchain list",
    "short-release": "run model.mlir --iree=3.8",
    "short-release-to-bisect": "bisect model.mlir --good=v3.7 --bad=3.8.0",
    "unknown-option": "run model.mlir --iree-opt-level=O3",
}


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("name", OTHER_COMMANDS)
def test_another_command_in_a_terminal(folder, name, width):
    (folder.path / "model.mlir").write_text("func.func @main(%x: tensor<4xf32>) -> tensor<4xf32>")
    folder.expect_screen(f"screens/{name}", width, *OTHER_COMMANDS[name].split())


@pytest.mark.parametrize("width", WIDTHS)
def test_the_help_of_every_command_fits_a_terminal(folder, width):
    folder.expect_screen("screens/help", width, "--help")
    folder.expect_screen("screens/compare-help", width, "compare", "--help")
    commands = [[]]
    for words in commands:
        text = folder.run(*words, "--help", COLUMNS=str(width)).stdout
        assert 0 < max(map(len, text.splitlines())) <= width, words
        listed = text.partition("\nCommands:\n")[2].partition("\n\n")[0]
        commands += [[*words, name] for name in re.findall(r"^  (\S+)", listed, re.MULTILINE)]
    assert ["legacy", "run"] in commands


@pytest.mark.parametrize("record", RECORDS)
def test_a_record_is_written_as_it_was_read(folder, record):
    stored = json.loads((folder.path / f"{record}.json").read_text())
    written = json.loads(folder.run("report", f"{record}.json", "--json").stdout)
    # As text, so that the order of the keys counts, and 1 differs from 1.0.
    assert json.dumps(only_keys_of(stored, written), indent=1) == json.dumps(stored, indent=1)


@pytest.mark.parametrize("record", RECORDS)
def test_the_commands_and_what_github_is_told(folder, record):
    run = folder.run("report", f"{record}.json", "--out=out", GITHUB_ACTIONS="true", GITHUB_OUTPUT="outputs")
    folder.expect_file(f"{record}/commands.txt", "out/commands.txt")
    folder.expect(f"{record}/github.txt", run.stderr + (folder.path / "outputs").read_text())


def test_a_bug_report(folder):
    repro = "out/shard/repro/matmul.cpu.local-sync"
    (folder.path / repro).mkdir(parents=True)
    folder.run("report", shutil.copy(folder.path / "compare.json", folder.path / "out/shard"), "--out=out")
    folder.expect_file("compare/issue.txt", f"{repro}/issue.md")


@pytest.mark.parametrize(
    ("name", "base", "head"),
    [
        ("records", "outcomes.json", "outcomes.json"),
        ("google-benchmark", "traces/3.11-benchmark.json", "traces/3.14-benchmark.json"),
    ],
)
def test_a_comparison_of_stored_results(folder, name, base, head):
    folder.expect_output(f"stored/{name}.txt", "compare", base, head, "--out=out", "--machine=box")


@pytest.mark.parametrize("form", ["text", "json", "commands", "matrix"])
def test_a_plan(folder, form):
    (folder.path / "model.mlir").write_text("func.func @main(%x: tensor<4xf32>) -> tensor<4xf32>")
    folder.expect_output(f"plan/{form}.txt", "plan", "every-key.toml", f"--format={form}")


@pytest.mark.parametrize("form", ["text", "markdown", "json"])
def test_the_steps_of_a_history(folder, form):
    folder.expect_output(
        f"history/{form}.txt", "history", "steps", "--history=history.db", f"--format={form}"
    )


def test_the_data_of_the_dashboard(folder):
    for command in (["add", "run.json", "outcomes.json", "test.json"], ["site", "--out=site"]):
        assert folder.run("history", *command, "--history=history.db").returncode == 0
    files = [folder.path / "site/data.js", *sorted((folder.path / "site/cases").iterdir())]
    folder.expect("history/site.txt", "".join(file.read_text() for file in files))


@pytest.mark.parametrize("form", ["text", "markdown", "csv", "json", "chrome"])
@pytest.mark.parametrize(
    ("name", "captures"),
    [
        ("table", ["3.14-local-sync.tracy"]),
        ("difference", ["3.14-local-sync.ireeprof", "3.14-local-task.ireeprof"]),
    ],
)
def test_a_trace(folder, name, captures, form):
    files = [f"traces/{capture}" for capture in captures]
    folder.expect_output(
        f"trace/{name}-{form}.txt", "trace", *files, f"--format={form}", "--skip-iterations=9"
    )
