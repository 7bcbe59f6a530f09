"""What is missing is not taken for empty, or for fine."""

import json
import xml.etree.ElementTree as xml

import pytest
from conftest import ADD, RUN_TIMEOUTS, google_benchmark, stored_run

QUICK = ["--budget=1ms", "--trace=off"]
FOUR_MODELS = "".join(f"models.m{number}.source = 'add.mlir'\n" for number in range(4))


def junit_objects(run):
    totals = xml.parse(run.folder / "junit.xml").getroot().attrib
    return int(totals["failures"]) + int(totals["errors"]) > 0


def test_a_device_whose_shards_never_came_is_missing(paceline):
    devices = "devices.sync.driver = 'local-sync'\ndevices.task.driver = 'local-task'"
    paceline.write("paceline.toml", f"models.add.source = 'add.mlir'\n{devices}")
    for device, shard in [("sync", 1), ("sync", 2), ("task", 1), ("task", 2)]:
        paceline("run", *QUICK, f"--device={device}", f"--shard={shard}/2", f"--out={device}{shard}")

    run = paceline("report", "sync1", "sync2", "--out=merged")
    assert (run.code, run.record["complete"], junit_objects(run)) == (3, False, True)
    assert "missing: every shard of the device task" in run.out
    assert paceline("report", "sync1", "sync2", "--device=sync").code == 0
    assert "missing: shard 2/2 of task" in paceline("report", "sync1", "sync2", "task1").out
    assert paceline("report", "sync1", "sync2", "task1", "task2").code == 0


def test_a_shard_stays_a_shard_through_a_bundle_and_a_comparison(paceline):
    paceline.write("paceline.toml", FOUR_MODELS)
    for shard in (1, 2):
        paceline("build", f"--shard={shard}/2", f"--out=bundle{shard}")
        assert paceline("run", f"bundle{shard}", *QUICK, f"--out=shard{shard}").cases
    assert "missing: shard 2" in paceline("report", "shard1").out
    assert paceline("report", "shard1", "shard2", "--out=whole").code == 0

    run = paceline("compare", "whole", "shard1")
    assert run.code == 3
    assert "base is a whole run and head is shard 1/2" in run.out
    assert not [case for case in run.record["cases"] if case["reason"] == "removed"]


def test_shards_with_other_flags_merge_with_a_warning(paceline):
    paceline.write("paceline.toml", FOUR_MODELS)
    paceline("run", *QUICK, "--shard=1/2", "--out=one")
    paceline("run", *QUICK, "--shard=2/2", "--out=two", "--flag=--iree-opt-level=O0")
    assert "shard 2 ran with --flag=--iree-opt-level=O0" in paceline("report", "one", "two").out


def test_a_skipped_case_does_not_hide_that_nothing_was_compared(paceline):
    paceline.write("mul.mlir", ADD.replace("addf", "mulf"))
    suite = """
    models.m = {{ source = '{}.mlir', inputs = ['4xf32=1', '4xf32=2'], expected = ['4xf32=3'] }}
    models.later.source = 'add.mlir'
    benchmarks = [{{ models = ['m'] }}, {{ models = ['later'], skip = 'not yet' }}]
    """
    sides = [paceline.write(f"{name}.toml", suite.format(name)) for name in ("mul", "add")]
    run = paceline("compare", *sides, *QUICK)
    assert (run.code, junit_objects(run)) == (3, True)
    assert "nothing was compared" in run.out

    run = paceline("run", "add.toml", "--model=later")
    assert (run.code, junit_objects(run)) == (4, True)


def test_a_stored_fallback_is_not_compared_with_the_real_device(paceline):
    on_fallback = json.loads(stored_run(1, {"m/gpu/gpu": 450_000}))
    on_fallback["cases"][0]["measured_on"] = "m/cpu/local"
    paceline.write_json("base.json", on_fallback)
    run = paceline("compare", "base.json", paceline.write("head.json", stored_run(2, {"m/gpu/gpu": 1000})))
    assert (run.code, run.case["comparisons"]) == (3, [])
    assert "one side ran on its fallback device" in run.failure["message"]


def test_xfail_does_not_cover_a_hang(paceline, data):
    model = f"models.hangs = {{ source = '{data}/cases/hang/model.mlir', inputs = ['i32=0'] }}"
    paceline.write(
        "paceline.toml", model + "\n[[benchmarks]]\nxfail = { stage = 'run', reason = 'wrong values' }"
    )
    run = paceline.run(RUN_TIMEOUTS[0])
    assert (run.code, run.case["outcome"], run.failure["kind"]) == (1, "fail", "timeout")


def test_a_bisection_without_a_package_index_gives_a_range(paceline, data):
    no_index = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": ""}
    run = paceline("bisect", data / "cases/averagepool-ceil", "--good=3.1.0", "--bad=3.3.0", **no_index)
    (change,) = run.record["bisect"]["changes"]
    assert "pip could not get the list of releases" in run.record["warnings"][0]
    # Another test may have installed it.
    if not list(paceline.cache.glob("toolchains/compiler-3.2.0")):
        assert change["untested"] == ["3.2.0"]
        assert "wrong since a version from 3.2.0 to 3.3.0" in run.out


@pytest.mark.parametrize(
    ("base", "head", "verdict"), [(1.52, 2.45, "slower"), (9.55, 10.4, "slower"), (2.49, 2.51, "same")]
)
def test_times_of_a_few_nanoseconds_keep_their_fractions(paceline, base, head, verdict):
    for name, time in [("base", base), ("head", head)]:
        report = json.loads(google_benchmark(BM_x=(time, "ns")))
        report["benchmarks"] *= 10
        paceline.write_json(f"{name}.json", report)
    (comparison,) = paceline("compare", "base.json", "head.json").case["comparisons"]
    assert (comparison["verdict"], comparison["ratio"]) == (verdict, pytest.approx(head / base))


def test_a_series_is_of_one_branch(paceline):
    for number in range(60):
        branch = "release" if number // 10 % 2 else "main"
        revision = {"id": f"r{number}", "order": number + 1, "branch": branch}
        time = (2e6 if branch == "release" else 1e6) + number % 7
        paceline.write(f"records/{number}.json", stored_run(number, {"m/cpu/local": time}, revision=revision))
    paceline("history", "add", "records", "--history=h.db")

    def steps(*options):
        return json.loads(paceline("history", "steps", "--history=h.db", "--json", *options).out)["steps"]

    assert steps() == steps("--branch=release") == []
    assert len(steps("--branch=*")) == 5
    assert "left out: release" in paceline("history", "steps", "--history=h.db").err
    assert paceline("history", "steps", "--history=h.db", "--branch=mian").code == 4

    elsewhere = json.loads(stored_run(99, {"m/cpu/local": 5000}))
    elsewhere["revision"]["branch"], elsewhere["cases"][0]["machine"] = "release", "board"
    paceline("history", "add", paceline.write_json("board.json", elsewhere), "--history=h.db")
    assert paceline("history", "site", "--history=h.db", "--out=site").code == 0
    assert len(list(paceline.folder.glob("site/cases/*"))) == 2  # that machine has no other branch
