"""The ways to install paceline, and what comes with it."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from conftest import PROGRAM, ROOT, help_of_every_command, options_in


def output_of(*command, **options):
    return subprocess.check_output(command, text=True, **options)


def install_with_cmake(prefix):
    output_of("cmake", "--install", ROOT / "build", "--prefix", prefix)


def copy_tracked_files(folder):
    """As they are on disk, committed or not."""
    for name in output_of("git", "ls-files", "-z", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    return folder


def install_with_pip(prefix):
    """From a git URL into a venv. The settings let ccache serve the build."""
    source = copy_tracked_files(prefix.with_name("source"))
    author = ["-c", "user.name=test", "-c", "user.email=test@invalid"]
    for words in (["init", "--quiet"], ["add", "."], [*author, "commit", "--quiet", "--message=All"]):
        output_of("git", *words, cwd=source)
    cached = (ROOT / "build/CMakeCache.txt").read_text()
    strict = re.findall(r"^(CMAKE_COMPILE_WARNING_AS_ERROR):\w+(=.*)", cached, re.MULTILINE)
    defines = ["CMAKE_CXX_COMPILER=c++", *map("".join, strict)]
    settings = ["build-dir=build", *(f"cmake.define.{one}" for one in defines)]
    output_of(sys.executable, "-m", "venv", prefix)
    output_of(
        prefix / "bin/pip",
        "install",
        f"git+file://{source}",
        *(f"--config-settings={one}" for one in settings),
    )


@pytest.mark.parametrize(
    "install", [install_with_cmake, pytest.param(install_with_pip, marks=pytest.mark.slow)]
)
def test_an_installed_paceline_stands_alone(paceline, install):
    prefix = paceline.folder / "prefix"
    install(prefix)
    program = prefix / "bin/paceline"
    needed = set(re.findall(r"NEEDED.*\[(lib[^.]+)", output_of("readelf", "--dynamic", program)))
    assert "libc" in needed and needed <= {"libc", "libm", "libgcc_s", "libstdc++"}

    demo = [program, "demo", "--model=mlp", "--target=O3", "--budget=1ms", "--json"]
    (case,) = json.loads(output_of(*demo, cwd=paceline.folder, env=paceline.env))["cases"]
    assert case["verification"]["status"] == "match" and case["kernels"]

    share = prefix / "share"
    assert "paceline bisect" in (share / "man/man1/paceline.1").read_text()
    assert "complete -o" in (share / "bash-completion/completions/paceline").read_text()
    assert (share / "zsh/site-functions/_paceline").read_text().startswith("#compdef")
    linked = re.search(r'\[build\]="(.*?)"', (ROOT / "scripts/setup.sh").read_text(), re.DOTALL)[1].split()
    licences = share / "doc/paceline/third-party"
    assert {file.stem for file in licences.glob("*.txt")} == {
        name for name in linked if name.startswith("lib") or name.endswith("-dev")
    }
    assert (licences / "common-licenses/Apache-2.0").is_file()


@pytest.fixture(scope="module")
def wheel():
    output_of("make", "wheel", cwd=ROOT)
    return max(ROOT.glob("dist/*.whl"), key=lambda file: file.stat().st_mtime)


@pytest.mark.wheel
def test_the_wheel_needs_only_glibc_2_28(wheel):
    shown = output_of(ROOT / "build/wheel/venv/bin/auditwheel", "show", wheel)
    assert int(re.search(r'platform\s+tag:\s+"manylinux_2_(\d+)', shown)[1]) <= 28
    assert "-py3-none-manylinux_2_28_" in wheel.name and "libstdc++" not in shown
    licences = {Path(name).stem for name in zipfile.ZipFile(wheel).namelist() if name.endswith("-dev.txt")}
    assert {"libre2-dev", "libssl-dev", "libsqlite3-dev"} <= licences


@pytest.mark.wheel
@pytest.mark.parametrize("python", ["3.9", "3.14"])
def test_the_wheel_runs_the_demo_and_imports_onnx_under_an_old_and_a_new_python(
    paceline, wheel, data, python
):
    prefix = paceline.folder / "python"
    output_of(
        "micromamba",
        "create",
        "--yes",
        "--quiet",
        "-p",
        prefix,
        "-c",
        "conda-forge",
        f"python={python}",
        "pip",
    )
    output_of(prefix / "bin/pip", "install", "--no-index", wheel)
    paceline.own_toolchains()

    def run(*words):
        env = paceline.env | {"PATH": f"{prefix}/bin"}
        # Without Debian's own Python, which could import for any release.
        for tool in ("sh", "env", "sleep", "grep", "wc", "uname", "sed", "head", "cat"):
            if not (prefix / "bin" / tool).exists():
                (prefix / "bin" / tool).symlink_to(shutil.which(tool))
        return output_of(
            prefix / "bin/paceline", *words, cwd=paceline.folder, env=env, stderr=subprocess.STDOUT
        )

    demo = run("demo")
    assert "slower" in demo and "the fault is in" in demo
    unmatched = "3.14.0" if python == "3.9" else "3.8.0"
    imported = run("run", data / "bugs/im2col-shortcut/model.onnx", f"--iree={unmatched}", "--budget=1ms")
    assert "so the importer is that of" in imported and "1 pass" in imported


def test_every_command_has_an_example_whose_options_exist():
    helps = help_of_every_command()
    assert ("legacy", "export", "execution") in helps
    for text in helps.values():
        examples = text.partition("\nExamples:\n")[2].strip().splitlines()
        assert examples, text
        for example in examples:
            words = tuple(example.partition("paceline ")[2].split())
            command = max((known for known in helps if words[: len(known)] == known), key=len)
            assert {word.partition("=")[0] for word in words if word.startswith("--")} <= options_in(
                helps[command]
            )


def test_the_man_page_is_clean_and_has_every_option():
    groff = subprocess.run(
        ["groff", "-man", "-ww", "-Tascii", "-P-cbou"],
        input=output_of(PROGRAM, "man"),
        capture_output=True,
        text=True,
    )
    assert groff.stderr == ""
    options = set().union(*map(options_in, help_of_every_command().values()))
    assert options - set(re.findall(r"-[\w-]+", groff.stdout)) == {"-h"}


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("paceline co", ["compare", "completion"]),
        ("paceline cache p", ["prune"]),
        ("paceline compare test --head-t", ["--head-target", "--head-traced-runtime"]),
        ("paceline legacy export execution --shard_", ["--shard_count"]),
        ("paceline run mod", []),  # bash then offers files
        ("paceline run --flag --ir", []),
    ],
)
def test_bash_completes_commands_and_options(line, offered):
    script = f'source <({PROGRAM} completion bash); COMP_WORDS=({line}); COMP_CWORD={line.count(" ")}; _paceline; echo "${{COMPREPLY[@]}}"'
    assert output_of("bash", "-c", script).split() == offered


def test_zsh_is_handed_the_options_of_the_command_on_the_line():
    script = f"""compdef() {{ }}; _arguments() {{ print -rl -- "$@" }}; source <({PROGRAM} completion zsh)
      words=(paceline cache prune -); CURRENT=4; _paceline"""
    specs = output_of("zsh", "-fc", script)
    assert set(re.findall(r"^-[\w-]+", specs, re.MULTILINE)) == options_in(
        help_of_every_command()["cache", "prune"]
    )
