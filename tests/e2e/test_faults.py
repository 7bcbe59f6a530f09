"""Signals, full disks, damaged caches and crowds. Moments and sizes are seeded."""

import json
import os
import random
import shutil
import signal
import time

import pytest
from conftest import ADD, CPU, add_case, compiler_of, in_own_mounts, is_hanging, wait_until

# Each operation gives another result, so a cache hit for the wrong module cannot pass.
RESULTS = {"addf": 8, "subf": 4, "mulf": 12}
COMMANDS = {"run": ["run", "--budget=1ms"], "test": ["test", "suite", "--config=cpu.json"]}


def write_cases(paceline):
    """The same three, for `run` and for `test`."""
    suite = ""
    for operation, result in RESULTS.items():
        add_case(paceline, operation, result, ADD.replace("addf", operation), ("4xf32=6", "4xf32=2"))
        suite += f"[models.{operation}]\nsource = 'suite/{operation}/model.mlir'\n"
        suite += f"inputs = ['4xf32=6', '4xf32=2']\nexpected = ['4xf32={result}']\n"
    paceline.write("paceline.toml", suite)
    paceline.write("cpu.json", json.dumps(CPU))


def assert_all_match(run):
    assert run.code == 0
    assert [case["verification"]["status"] for case in run.cases.values()] == ["match"] * len(RESULTS)


def leftovers(paceline):
    drafts = [name for _, _, names in os.walk(paceline.folder) for name in names if "-draft-" in name]
    return drafts + os.listdir(paceline.cache / "tmp") + os.listdir(paceline.temp)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_keeps_the_results_so_far_and_leaves_no_process(paceline, data, number):
    paceline.write(
        "paceline.toml",
        f"""
        models.add.source = 'add.mlir'
        models.hang = {{ source = '{data}/cases/hang/model.mlir', inputs = ['i32=0'] }}
        """,
    )
    process = paceline.start("run", "--budget=1ms")
    wait_until(lambda: is_hanging(paceline))
    process.send_signal(number)
    run = paceline.finish(process)
    assert run.code == -number
    assert run.record["complete"] is False
    assert run.case["latency"]["median_ns"] > 0
    if number == signal.SIGKILL:
        wait_until(lambda: not paceline.processes())
        paceline.run("add.mlir")
    assert list((paceline.cache / "tmp").iterdir()) == []


@pytest.mark.parametrize("output", ["output0.*", "benchmark.json"])
def test_an_output_that_a_full_disk_leaves_empty_is_a_disk_fault(paceline, output):
    paceline.script("full", f'"$@" && for file in {output}; do if [ -f "$file" ]; then : > "$file"; fi; done')
    paceline.write(
        "paceline.toml",
        "models.add = { source = 'add.mlir', inputs = ['4xf32', '4xf32'], expected = ['4xf32'] }\n"
        "devices.d.wrapper = ['./full']",
    )
    run = paceline.run()
    assert (run.code, run.failure["kind"], run.case["latency"]) == (3, "disk", None)


@pytest.mark.slow
def test_no_compile_overlaps_a_measurement_of_another_process(paceline):
    log = paceline.folder / "log"
    compiler = compiler_of("3.14.0") / "iree/compiler/_mlir_libs/iree-compile"
    logged = f'case "$*" in *{{0}}*) echo {{1}} >> {log}; {{2}} "$@"; echo end >> {log};; *) exec {{2}} "$@";; esac'
    paceline.script("tree/tools/iree-compile", logged.format("model.mlir", "compile", compiler))
    paceline.script("wrap", logged.format("--benchmark_out", "measure", ""))
    for name in "ab":
        suite = "devices.d.wrapper = ['./wrap']\n"
        for index in range(1 if name == "a" else 5):
            paceline.write(f"{name}{index}.mlir", ADD.replace("@add", f"@{name}{index}"))
            suite += f"models.m{index}.source = '{name}{index}.mlir'\n"
        paceline.write(f"{name}.toml", suite)
    started = [
        paceline.start("run", f"{name}.toml", "--compiler=tree", "-j1", "--budget=0.3s") for name in "ab"
    ]
    assert [paceline.finish(process).code for process in started] == [0, 0]

    events = log.read_text().split()
    assert events.count("compile") == 6
    for position, event in enumerate(events):
        if event == "measure":
            assert events[:position].count("end") * 2 == position  # everything before it had ended
            assert events[position + 1] == "end"


@pytest.mark.slow
@pytest.mark.parametrize("command", COMMANDS)
def test_sigkill_at_any_moment_leaves_a_whole_record_and_a_sound_cache(paceline, command):
    write_cases(paceline)
    arguments = [*COMMANDS[command], "--out=out"]
    started = time.monotonic()
    assert_all_match(paceline(*arguments))
    seconds = time.monotonic() - started
    rng = random.Random(1)
    for _ in range(8):
        if rng.random() < 0.5:
            shutil.rmtree(paceline.cache / "modules", ignore_errors=True)
        process = paceline.start(*arguments)
        time.sleep(rng.uniform(0, seconds))
        process.kill()
        run = paceline.finish(process)
        wait_until(lambda: not paceline.processes())
        if (run.folder / "results.json").exists():
            assert {case["outcome"] for case in run.cases.values()} <= {"pass"}
    assert_all_match(paceline(*arguments))
    assert leftovers(paceline) == []


@pytest.mark.slow
@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("place", ["cache", "out", "temp"])
def test_a_full_disk_is_never_a_finding_and_spoils_nothing(paceline, command, place):
    write_cases(paceline)
    (paceline.folder / "out").mkdir()
    rng = random.Random(2)
    codes = []
    for pages in [1, *rng.sample(range(2, 24), 3)]:
        shutil.rmtree(paceline.cache / "modules", ignore_errors=True)
        # The folder moves to a tiny disk, and what is on that afterwards moves back.
        paceline.prefix = in_own_mounts(
            f"""cp -a {place} kept && mount -t tmpfs -o size={pages * 4}k tiny {place} || exit 99
            cp -a kept/paceline-cache.lock kept/toolchains {place} 2>/dev/null
            "$@"; code=$?
            rm -r kept && cp -a {place} kept && umount {place} && rm -r {place} && mv kept {place}; exit $code"""
        )
        run = paceline(*COMMANDS[command], "--out=out", "--json")
        codes.append(run.code)
        assert run.code in (0, 3)
        for case in json.loads(run.out)["cases"] if run.out else []:
            assert case["outcome"] == "pass" or case["failure"]["kind"] == "disk"
        paceline.prefix = []
        assert_all_match(paceline(*COMMANDS[command], "--out=out"))
    assert codes[0] == 3
    assert leftovers(paceline) == []


def test_a_read_only_cache_is_read_and_new_entries_go_to_the_users_own(paceline):
    write_cases(paceline)
    assert paceline.run("--model=addf").code == 0
    paceline.prefix = in_own_mounts('mount --bind cache cache && mount -o remount,bind,ro cache && exec "$@"')
    run = paceline.run(XDG_CACHE_HOME=str(paceline.folder / "own"))
    assert_all_match(run)
    assert [case["compile"]["cached"] for case in run.cases.values()] == [True, False, False]
    assert "is read-only" in run.err and "installing" not in run.err

    assert "nothing can be removed" in paceline("cache", "prune").err
    nowhere = paceline.run(XDG_CACHE_HOME=str(paceline.cache / "inside"))
    assert nowhere.code == 3 and "--cache-dir" in nowhere.err


@pytest.mark.slow
def test_a_cache_with_damage_anywhere_gives_right_results(paceline):
    write_cases(paceline)
    assert_all_match(paceline(*COMMANDS["test"]))
    rng = random.Random(3)
    for _ in range(6):
        files = sorted(
            file
            for part in ("modules", "notes", "digests")
            for file in (paceline.cache / part).rglob("*")
            if file.is_file()
        )
        contents = {file: file.read_bytes() for file in files}
        for file in rng.sample(files, len(files) // 2):
            content = contents[file]
            cut = rng.randrange(len(content) + 1)
            twin = rng.choice([other for other in files if other.name == file.name])
            file.write_bytes(
                rng.choice([content[:cut], content[:cut] + b"\xff" + content[cut + 1 :], contents[twin]])
            )
        assert_all_match(paceline(*COMMANDS["test"]))


@pytest.mark.slow
def test_a_toolchain_that_lost_a_part_is_installed_again(paceline):
    paceline.own_toolchains()
    install = ["toolchain", "install", "--runtime-only"]
    assert ["installing" in paceline(*install).err for _ in range(2)] == [True, False]
    (tool,) = paceline.cache.glob("toolchains/*/iree/_runtime_libs/iree-run-module")
    size = tool.stat().st_size
    os.truncate(tool, size // 2)
    assert paceline(*install).code == 0 and tool.stat().st_size == size


def test_four_processes_share_a_cache_and_a_history(paceline):
    write_cases(paceline)
    started = [
        paceline.start(*COMMANDS["run"], f"--out=out{number}", "--history=h.db") for number in range(4)
    ]
    runs = [paceline.finish(process) for process in started]
    for run in runs:
        assert_all_match(run)
    assert sum(not case["compile"]["cached"] for run in runs for case in run.cases.values()) == len(RESULTS)
    assert (
        "it had 4 already" in paceline("history", "add", *(run.folder for run in runs), "--history=h.db").out
    )
    assert leftovers(paceline) == []


@pytest.mark.parametrize(
    ("redirection", "code"), [(">&-", 0), ("| true", 0), (">/dev/full", 3), (">&- 2>&- <&-", 0)]
)
def test_results_are_saved_whatever_becomes_of_stdout(paceline, redirection, code):
    paceline.prefix = ["bash", "-o", "pipefail", "-c", f'"$@" {redirection}', "bash"]
    run = paceline.run("add.mlir")
    assert (run.code, run.record["complete"], run.case["outcome"]) == (code, True, "pass")


def test_a_child_that_prints_a_gigabyte_costs_little_memory_and_disk(paceline):
    paceline.script(
        "flood",
        'case "$*" in *--function*) echo first; yes | head -c 1G; echo last; exit 1;; esac; exec "$@"',
    )
    paceline.write("paceline.toml", "models.add.source = 'add.mlir'\ndevices.d.wrapper = ['./flood']")
    assert paceline("build", "--out=bundle").code == 0  # the compiler needs more room than this
    paceline.prefix = ["prlimit", "--data=200000000"]
    run = paceline.run()
    log = (run.folder / run.failure["log"]).read_text()
    assert run.code == 1 and len(log) < 2_000_000
    assert "first\n" in log and "last\n" in log and "left out" in log
