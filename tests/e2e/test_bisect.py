"""`paceline bisect` and `--explain` on real regressions of IREE."""

import json
import re
import shutil
import signal
import subprocess
import zipfile

import pytest
from conftest import ADD, CPU, path_of, timed_runtime, tools_of, wait_until

HASWELL = ["--flag=--iree-llvmcpu-target-cpu=haswell", "--device=local-sync"]
AVERAGE_POOL = "cases/averagepool-ceil"


def changes(run):
    return [(change["before"], change["after"], change["what"]) for change in run.record["bisect"]["changes"]]


def marks(run):
    return {step["version"]: step["mark"] for step in run.record["bisect"]["steps"]}


@pytest.mark.slow
def test_a_slowdown_is_located_with_its_kernel_and_its_flag_after_an_interrupt(paceline, data):
    arguments = [
        "bisect",
        data / "cases/matmul-512/model.mlir",
        "--good=3.7.0",
        "--bad=3.8.0",
        "--explain",
        *HASWELL,
    ]
    process = paceline.start(*arguments)
    wait_until(lambda: list(paceline.cache.glob("notes/*")))
    process.send_signal(signal.SIGINT)
    assert paceline.finish(process).record["complete"] is False

    run = paceline(*arguments)
    assert "resuming" in run.err
    assert (run.code, changes(run)) == (0, [("3.7.1", "3.8.0", "slower")])
    assert "github.com/iree-org/iree/compare/" in run.out
    assert "matmul_512x512x512" in run.case["kernel_changes"][0]["head"][0]
    assert run.err.index("slower since 3.8.0") < run.err.index("candidates left")
    assert "Adding --iree-opt-data-tiling wins back" in run.out
    assert run.case["explanation"]["flags"] == ["--iree-opt-data-tiling"]

    repro = run.folder / run.case["repro"]
    assert "from 3.7.1 to 3.8.0" in (repro / "issue.md").read_text()
    bins = {"BASE_BIN": path_of("3.7.0"), "HEAD_BIN": path_of("3.8.0")}
    assert (
        subprocess.check_output([repro / "repro.sh"], env={"PATH": "/usr/bin:/bin", **bins}, text=True).count(
            "BM_matmul"
        )
        == 2
    )
    commands = [line[5:] for line in (repro / "kernel.mlir").read_text().splitlines()[1:3]]
    assert b"BM_" in subprocess.check_output(
        " && ".join(commands), shell=True, cwd=repro, env={"PATH": bins["HEAD_BIN"]}
    )
    alone = paceline.run(repro / "kernel.mlir", "--iree=3.8.0", "--device=local-sync")
    assert alone.case["setup"]["inputs"] == ["1"]
    assert [(kernel["name"], kernel["calls"]) for kernel in alone.case["kernels"]] == [
        (run.case["kernel_changes"][0]["head"][0], 1)
    ]


@pytest.mark.slow
def test_wrong_output_is_located_and_a_scan_finds_its_fix(paceline, data):
    versions = [f"--toolchain={version}" for version in ("3.1.0", "3.2.99", "3.3.0", "3.7.0")]
    run = paceline("bisect", data / AVERAGE_POOL, *versions)
    assert (run.code, changes(run)) == (4, [])
    assert "--scan" in run.out

    run = paceline("bisect", data / AVERAGE_POOL, *versions, "--scan")
    assert changes(run) == [("3.1.0", "3.3.0", "wrong"), ("3.3.0", "3.7.0", "fixed")]
    assert marks(run)["3.2.99"] == "skipped"
    assert "there is no release 3.2.99" in run.out

    flags = [*CPU["iree_compile_flags"], "--iree-opt-level=O0"]  # which 3.1.0 lacks
    config = paceline.write("O0.json", json.dumps(CPU | {"iree_compile_flags": flags}))
    run = paceline("bisect", data / AVERAGE_POOL, *versions, "--scan", f"--config={config}")
    assert changes(run) == [("3.3.0", "3.7.0", "fixed")]
    assert "--iree-opt-level" in run.record["bisect"]["steps"][0]["reason"]


def scripts_for(release):
    return {name: f'#!/bin/sh\nexec {tool} "$@"\n' for name, tool in tools_of(release).items()}


def test_commits_are_built_in_a_clone(paceline, data):
    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        return subprocess.check_output(
            ["git", *identity, *arguments], cwd=paceline.folder / "repo", text=True
        ).strip()

    paceline.write("repo/build.sh", 'test ! -e unbuildable && cp -r bin "$1"')
    git("init", "-q")
    commits = []
    for number in range(8):
        for name, script in scripts_for("3.1.0" if number < 5 else "3.3.0").items():
            paceline.write(f"repo/bin/{name}", script + f"# {number}\n").chmod(0o755)
        (paceline.folder / "repo/unbuildable").touch() if number == 3 else (
            paceline.folder / "repo/unbuildable"
        ).unlink(missing_ok=True)
        git("add", "-A")
        git("commit", "-qm", str(number))
        commits.append(git("rev-parse", "--short=12", "HEAD"))
    paceline.own_toolchains()
    run = paceline(
        "bisect",
        data / AVERAGE_POOL,
        "--repo=repo",
        "--good=HEAD~7",
        "--bad=HEAD",
        "--build=sh build.sh {out}",
    )
    assert changes(run) == [(commits[4], commits[5], "wrong")]
    assert marks(run)[commits[3]] == "skipped"
    assert (git("status", "--porcelain"), git("rev-parse", "--short=12", "HEAD")) == ("", commits[-1])


def test_nightlies_come_from_a_folder_of_wheels(paceline, data):
    # Real nightlies are not on PyPI, so these small wheels lead to the tools of two releases.
    (paceline.folder / "wheels").mkdir()
    nightlies = [f"3.2.0rc2025010{day}" for day in range(1, 6)]
    for version in nightlies:
        for package, folder in (("compiler", "iree/compiler/_mlir_libs"), ("runtime", "iree/_runtime_libs")):
            stem = f"iree_base_{package}-{version}"
            with zipfile.ZipFile(paceline.folder / f"wheels/{stem}-py3-none-any.whl", "w") as wheel:
                wheel.writestr(
                    f"{stem}.dist-info/METADATA",
                    f"Metadata-Version: 2.1\nName: iree-base-{package}\nVersion: {version}\n",
                )
                wheel.writestr(
                    f"{stem}.dist-info/WHEEL",
                    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
                )
                wheel.writestr(f"{stem}.dist-info/RECORD", "")
                for name, script in scripts_for("3.1.0" if version < nightlies[3] else "3.3.0").items():
                    entry = zipfile.ZipInfo(f"{folder}/{name}")
                    entry.external_attr = 0o100755 << 16
                    wheel.writestr(entry, script)
    paceline.own_toolchains()
    run = paceline(
        "bisect",
        data / AVERAGE_POOL,
        "--find-links=wheels",
        f"--good={nightlies[0]}",
        f"--bad={nightlies[-1]}",
        PIP_NO_INDEX="1",
    )
    assert changes(run) == [(nightlies[2], nightlies[3], "wrong")]


@pytest.mark.slow
def test_compare_finds_the_one_differing_flag_that_carries_the_change(paceline, data):
    flags = ["--iree-opt-const-eval=false", "--iree-opt-data-tiling=false", "--iree-opt-strip-assertions"]
    run = paceline(
        "compare",
        data / "cases/mlp-fusion/model.mlir",
        "--iree=3.7.0",
        *HASWELL,
        *(f"--head-flag={flag}" for flag in flags),
        "--explain",
    )
    explanation = run.case["explanation"]
    assert (explanation["flags"], explanation["undo"], explanation["cause"]) == ([flags[1]], True, "")
    assert "Leaving out --iree-opt-data-tiling=false wins back" in run.out


@pytest.mark.slow
def test_explain_survives_bad_candidates_and_says_when_no_flag_helps(paceline, data):
    run = paceline(
        "compare", data / AVERAGE_POOL, "--base=3.1.0", "--head=3.3.0", "--try-flag=--no-such-flag"
    )
    explanation = run.case["explanation"]
    assert explanation["flags"] == []
    assert any(" --iree-" in experiment["change"] for experiment in explanation["tried"])
    assert (
        "Unknown command line argument"
        in next(e for e in explanation["tried"] if e["change"] == "--no-such-flag")["reason"]
    )
    assert "No flag that was tried cures it" in run.out


def two_toolchains(paceline, head_compiler="", head_runtime=""):
    """Base and head, which differ in both halves. Shell fragments give head its fault."""
    for side, compiler, runtime in (("base", "", ""), ("head", head_compiler, head_runtime)):
        real = tools_of("3.14.0")["iree-compile"]
        paceline.script(f"{side}/iree-compile", f'{compiler}\nexec {real} "$@" # of {side}')
        timed_runtime(paceline, side, f"ms=1; {runtime} # of {side}")
    return ["--base=base", "--head=head", "--budget=1ms", "--explain"]


def test_explain_blames_the_compiler_and_finds_the_flag_that_cures_it(paceline):
    wrong = paceline.write("wrong.mlir", ADD.replace("addf", "subf"))
    cure = "--iree-opt-strip-assertions"
    miscompile = f"""case "$*" in *{cure}*) ;; *)
        for word; do shift; case $word in *model.mlir) word={wrong};; esac; set -- "$@" "$word"; done;; esac"""
    sides = two_toolchains(paceline, head_compiler=miscompile)
    run = paceline("compare", "add.mlir", *sides, f"--try-flag={cure}")
    explanation = run.case["explanation"]
    assert run.failure["kind"] == "mismatch"
    assert (explanation["cause"], explanation["flags"], explanation["undo"]) == ("compiler", [cure], False)


def test_explain_blames_the_runtime_and_says_how_much_a_flag_restores(paceline):
    flag = "--task_topology_group_count=1"
    sides = two_toolchains(paceline, head_runtime=f'case "$*" in *{flag}*) ms=11;; *) ms=2;; esac')
    explanation = paceline("compare", "add.mlir", *sides, f"--head-run-flag={flag}").case["explanation"]
    assert (explanation["cause"], explanation["flags"], explanation["undo"]) == ("runtime", [flag], True)
    assert explanation["restored"] == pytest.approx((11 - 2) / (11 - 1), abs=0.001)


def test_a_good_end_that_fails_in_another_way_is_not_called_good(paceline):
    wrong = paceline.write("wrong.mlir", ADD.replace("addf", "subf"))
    values = ["--input=4xf32=1", "--input=4xf32=2", "--expected=4xf32=3"]
    paceline.script("old/bin/iree-compile", '[ "$1" = --version ] || kill -SEGV $$')
    run = paceline("bisect", wrong, "--toolchain=./old", "--toolchain=3.14.0", "--runtime=3.14.0", *values)
    assert "wrong since 3.14.0" in run.out
    assert "./old fails too, in another way" in run.out and not re.search(r"\bgood\b", run.out)


def test_a_source_that_only_one_side_parses_is_a_finding(paceline, data):
    model = data / "cases/old-tosa/model.mlir"
    assert paceline.run(model).code == 2
    run = paceline("compare", model, "--base=3.1.0", "--head=3.14.0")
    assert (run.code, run.failure["stage"]) == (1, "compile")
    assert "base compiles this very source" in run.failure["message"]

    # Each of the later ones objects in other words.
    versions = [f"--toolchain={version}" for version in ("3.1.0", "3.3.0", "3.7.0", "3.14.0")]
    run = paceline("bisect", model, *versions)
    assert (run.code, changes(run)) == (0, [("3.1.0", "3.3.0", "broken")])
    assert run.record["bisect"]["changes"][0]["untested"] == []


@pytest.mark.slow
def test_a_fix_is_found_and_a_mere_change_is_not_called_wrong(paceline, data):
    case = shutil.copytree(data / "cases/suffix-sum", paceline.folder, dirs_exist_ok=True)

    def bisect(versions, *options):
        return paceline("bisect", case / "model.mlir", *[f"--toolchain={one}" for one in versions], *options)

    run = bisect(["3.7.0", "3.8.0", "3.11.0", "3.14.0"], "--run-flag=@io.flags")
    assert (run.code, changes(run)) == (0, [("3.8.0", "3.11.0", "fixed")])
    assert "is fixed since 3.11.0" in run.out

    run = bisect(["3.7.0", "3.8.0"], "--run-flag=@io.flags")
    assert run.code == 4
    assert "already wrong in 3.7.0" in run.out

    run = bisect(["3.8.0", "3.11.0"])
    assert changes(run) == [("3.8.0", "3.11.0", "wrong")]
    assert "has other outputs since 3.11.0" in run.out and "wrong" not in run.out


def test_a_resumed_search_forgets_what_it_knew_of_a_rebuilt_version(paceline, data):
    slow, fast = (data / f"cases/model-edit/{name}.mlir" for name in ("after", "before"))

    def build(name, source, pause=0):
        """A stand-in for a compiler, which gives the module of `source`."""
        paceline("build", source, f"--out={source.stem}")
        (module,) = paceline.folder.glob(f"{source.stem}/files/*.vmfb")
        paceline.script(
            f"{name}/bin/iree-compile",
            f'[ "$1" = --version ] || {{ sleep {pause}; cp {module} model.vmfb; }}',
        )

    arguments = ["bisect", fast, "--input=1048576xf32=3", "--scan", "--runtime=3.14.0", "--device=local-sync"]
    arguments += ["--trace=off", *(f"--toolchain=./{name}" for name in "abc")]
    for version in [("a", fast), ("b", slow), ("c", slow, 600)]:
        build(*version)
    process = paceline.start(*arguments)
    wait_until(lambda: list(paceline.cache.glob("notes/*")))
    process.send_signal(signal.SIGINT)
    paceline.finish(process)

    for name in "bc":
        build(name, fast)
    run = paceline(*arguments)
    assert (run.code, changes(run)) == (4, [])
