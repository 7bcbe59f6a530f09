"""The scripts behind the action and the example workflows, with stand-in programs and local repositories."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BOT = "github-actions[bot]"
MARKER = "<!-- paceline: summary -->"

# Keeps comments in a file, and lists them as the script's --jq filter would.
GH = """
import json, os, pathlib, sys
args, file = sys.argv[1:], pathlib.Path("comments.json")
comments = json.loads(file.read_text())
if "--paginate" in args:
    if "LISTING_FAILS" in os.environ:
        sys.exit(1)
    assert "repos/team/models/issues/7/comments" in args
    for index, (author, body) in enumerate(comments):
        print(index, author, body.split("\\n")[0], sep="\\t")
    sys.exit()
assert args[4:6] == ["--field", "body=@-"]
if args[2] == "POST":
    assert args[3] == "repos/team/models/issues/7/comments"
    comments.append(["github-actions[bot]", sys.stdin.read()])
else:
    assert args[2] == "PATCH"
    comments[int(args[3].removeprefix("repos/team/models/issues/comments/"))][1] = sys.stdin.read()
file.write_text(json.dumps(comments))
"""

PACELINE = """
import json, os, sys
print(json.dumps(sys.argv[1:]))
sys.exit(int(os.environ.get("CODE", 0)))
"""


@pytest.fixture
def script(tmp_path):
    programs = tmp_path / "bin"
    programs.mkdir()
    for name, text in {"gh": GH, "paceline": PACELINE}.items():
        (programs / name).write_text(f"#!{sys.executable}{text}")
        (programs / name).chmod(0o755)
    base = {
        "PATH": f"{programs}:{os.environ['PATH']}",
        "HOME": str(tmp_path),
        "GITHUB_REPOSITORY": "team/models",
        "GITHUB_OUTPUT": str(tmp_path / "outputs"),
    }

    def run(name, *args, root=ROOT, cwd=tmp_path, **env):
        command = [root / "scripts/github" / name, *args]
        return subprocess.run(command, cwd=cwd, env=base | env, capture_output=True, text=True, timeout=60)

    return run


@pytest.mark.parametrize(
    ("labels", "body", "default", "presets"),
    [
        ("bug\nbenchmarks:gpu\nno-benchmarks:x", "", "pr", ["gpu"]),
        ("benchmarks:gpu", "Text\r\n\r\nbenchmark-extra: large, gpu\r\n", "pr", ["gpu", "large"]),
        ("", "Benchmark-Extra: a\nbenchmark-extra: b,", "", ["a", "b"]),
        ("", "Text\n\n---\n\nbenchmark-extra: a", "", ["a"]),
        ("", "benchmark-extra: a\n\nThat is no trailer.", "pr", ["pr"]),
        ("bug", "", "", []),
    ],
)
def test_presets_come_from_labels_and_trailers(script, labels, body, default, presets):
    run = script("presets.sh", PR_LABELS=labels, PR_BODY=body, DEFAULT_PRESETS=default)
    assert run.returncode == 0, run.stderr
    assert run.stdout == "options=" + " ".join(f"--preset={name}" for name in presets) + "\n"


@pytest.mark.parametrize("name", ["$(touch made)", "a --out=b", "-j", "::error::x", "##[error]x", "a'b"])
def test_a_strange_preset_name_is_refused(script, tmp_path, name):
    run = script("presets.sh", PR_BODY=f"benchmark-extra: {name}")
    assert (run.returncode, run.stdout) == (2, "")
    assert "::" not in run.stderr and "##" not in run.stderr
    assert not (tmp_path / "made").exists()


def test_arguments_are_split_and_not_expanded(script):
    run = script("run.sh", ARGS="run 'a b.toml'\n--filter * $HOME `id` \"\" ;")
    assert json.loads(run.stdout) == ["run", "a b.toml", "--filter", "*", "$HOME", "`id`", "", ";"]


def test_an_open_quote_runs_nothing(script):
    run = script("run.sh", ARGS="run 'a")
    assert (run.returncode, run.stdout) == (2, "")


@pytest.mark.parametrize(
    ("code", "fail", "expected"), [(0, "true", 0), (1, "true", 1), (1, "false", 0), (3, "false", 3)]
)
def test_only_findings_can_be_let_through(script, tmp_path, code, fail, expected):
    assert script("run.sh", ARGS="run", CODE=str(code), FAIL_ON_FINDINGS=fail).returncode == expected
    assert (tmp_path / "outputs").read_text() == f"exit-code={code}\n"


def test_one_comment_is_kept_up_to_date(script, tmp_path):
    others = [["someone", f"{MARKER}\npasted"], [BOT, "<!-- paceline: gpu -->\nanother job"]]
    (tmp_path / "comments.json").write_text(json.dumps(others))
    for text in ["first", "@second `id` $HOME\n" + "x" * 60_000]:
        (tmp_path / "summary.md").write_text(text)
        run = script("comment.sh", "7", "summary.md")
        assert run.returncode == 0, run.stderr
        assert json.loads((tmp_path / "comments.json").read_text()) == [*others, [BOT, f"{MARKER}\n\n{text}"]]


def test_nothing_is_posted_after_a_failure(script, tmp_path):
    (tmp_path / "comments.json").write_text("[]")
    (tmp_path / "summary.md").write_text("text")
    assert script("comment.sh", "7", "summary.md", LISTING_FAILS="1").returncode == 1
    assert script("comment.sh", "7", "absent.md").returncode == 2
    assert script("comment.sh", "seven", "summary.md").returncode == 2
    assert (tmp_path / "comments.json").read_text() == "[]"


def git(*args):
    return subprocess.run(["git", *args], check=True, capture_output=True, text=True).stdout


@pytest.fixture
def store(script, tmp_path):
    """Stores a record from a fresh clone of tmp_path/origin, and returns the records that it then has."""
    git("init", "--bare", tmp_path / "origin")

    def run(job, text):
        clone = tmp_path / job
        git("clone", tmp_path / "origin", clone)
        (clone / "results.json").write_text(text)
        result = script("store-record.sh", "results.json", "records", "kept", cwd=clone)
        return result.returncode, sorted(file.read_text() for file in (clone / "kept").rglob("*.json"))

    return run


def test_records_collect_on_their_branch(store, tmp_path):
    assert store("first", "1") == (0, ["1"])
    assert store("second", "2") == (0, ["1", "2"])
    assert store("again", "2") == (0, ["1", "2"])
    assert git("-C", tmp_path / "origin", "rev-list", "--count", "records") == "3\n"


@pytest.mark.parametrize(("hook", "code"), [('rm "$0"; exit 1', 0), ("exit 1", 1)])
def test_a_refused_push_is_tried_again(store, tmp_path, hook, code):
    store("first", "1")
    file = tmp_path / "origin/hooks/pre-receive"
    file.write_text(f"#!/bin/sh\n{hook}\n")
    file.chmod(0o755)
    assert store("second", "2")[0] == code
    assert len(git("-C", tmp_path / "origin", "ls-tree", "-r", "records").splitlines()) == 2 - code


def test_the_key_follows_the_sources_and_not_their_place(script, tmp_path):
    one, two = tmp_path / "one", tmp_path / "two"
    shutil.copytree(ROOT / "scripts", one / "scripts")
    for name in ["action.yml", "CMakeLists.txt", "cmake/a.cmake", "src/a.cpp"]:
        (one / name).parent.mkdir(exist_ok=True)
        (one / name).write_text(name)
    shutil.copytree(one, two)
    key = script("source-key.sh", root=one).stdout
    assert key.startswith("key=paceline-program-")
    assert script("source-key.sh", root=two).stdout == key
    (two / "src/a.cpp").write_text("changed")
    assert script("source-key.sh", root=two).stdout not in (key, "")


def test_a_record_is_stored_with_settings_that_hold_for_the_clone_alone(script, tmp_path):
    """That is how actions/checkout may keep its credentials. Here, only the clone knows the way to origin."""
    clone = tmp_path / "clone"
    git("init", "--bare", tmp_path / "origin")
    git("init", clone)
    git("config", "--file", tmp_path / "private", "remote.origin.url", tmp_path / "origin")
    git("-C", clone, "config", f"includeIf.gitdir:{clone}/.git.path", tmp_path / "private")
    for text in "12":
        (clone / "results.json").write_text(text)
        assert script("store-record.sh", "results.json", "records", f"kept{text}", cwd=clone).returncode == 0
    assert len(git("-C", tmp_path / "origin", "ls-tree", "-r", "records").splitlines()) == 2


def test_the_program_of_a_wheel_is_installed(script, tmp_path):
    wheel = tmp_path / "paceline-9-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("paceline-9.data/scripts/paceline", "#!/bin/sh\necho from the wheel")
        archive.writestr("paceline-9.dist-info/METADATA", "Metadata-Version: 2.1\nName: paceline\nVersion: 9")
        archive.writestr("paceline-9.dist-info/WHEEL", "Wheel-Version: 1.0")
        archive.writestr("paceline-9.dist-info/RECORD", "")
    assert script("install-wheel.sh", wheel.name, "tools").returncode == 0
    assert subprocess.check_output([tmp_path / "tools/paceline"]) == b"from the wheel\n"
    assert script("install-wheel.sh", "absent.whl", "tools").returncode != 0
