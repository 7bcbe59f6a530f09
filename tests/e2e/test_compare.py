"""`paceline compare` on real modules. Only changes of several times are expected to be found here."""

import json

import pytest
from conftest import ADD, compiler_of, google_benchmark, runtime_of, timed_runtime

HASWELL = "--flag=--iree-llvmcpu-target-cpu=haswell"


def by_metric(case):
    return {comparison["metric"]: comparison for comparison in case["comparisons"]}


def differences(case):
    return [difference["what"] for difference in case["differences"]]


@pytest.mark.slow
def test_a_real_regression_is_slower_and_explained_by_its_kernel(paceline, data):
    run = paceline("compare", data / "cases/matmul-512/model.mlir", "--base=3.7.0", "--head=3.8.0", HASWELL)
    latency = by_metric(run.case)["latency"]
    assert (run.code, latency["verdict"], latency["interleaved"]) == (1, "slower", True)
    assert latency["low"] > 1
    assert run.case["verification"] | {"max_abs_error": 0} == {
        "status": "match",
        "reference": "base",
        "reason": None,
        "max_abs_error": 0,
    }
    assert "matmul_512x512x512" in run.case["kernel_changes"][0]["head"][0]
    change = run.case["profile"]["call_ns"] - run.case["base"]["profile"]["call_ns"]
    outside = [side["profile"]["outside_kernels_ns"] for side in (run.case["base"], run.case)]
    assert run.case["kernel_share"] == pytest.approx((change - (outside[1] - outside[0])) / change, abs=0.001)
    assert differences(run.case)[:2] == ["compiler", "runtime"]
    assert "more than one thing changed" not in run.out
    assert paceline("report", run.folder).out == run.out


def test_an_edited_model_is_slower_and_only_its_source_differs(paceline, data):
    edit = data / "cases/model-edit"
    run = paceline(
        "compare",
        edit / "before.mlir",
        edit / "after.mlir",
        "--input=1048576xf32=3",
        "--device=local-sync",
        HASWELL,
    )
    assert by_metric(run.case)["latency"]["verdict"] == "slower"
    assert [what for what in differences(run.case) if what != "cores used"] == ["source"]


def test_data_tiling_is_faster_with_more_dispatches_which_fail_only_when_named(paceline, data):
    arguments = [
        "compare",
        data / "cases/mlp-fusion/model.mlir",
        "--iree=3.11.0",
        "--device=local-sync",
        HASWELL,
        "--head-flag=--iree-opt-data-tiling",
    ]
    run = paceline(*arguments)
    assert (run.code, by_metric(run.case)["latency"]["verdict"]) == (0, "faster")
    assert by_metric(run.case)["dispatch_count"]["ratio"] == 2
    gains = sorted(run.case["kernel_changes"], key=lambda change: change["delta_ns"])[:2]
    assert all("matmul" in change["base"][0] and change["head"] for change in gains)
    assert "by tag" in paceline("report", "--verbose").out
    assert paceline(*arguments, "--metric=dispatch_count").code == 1


def test_identical_sides_are_the_same_without_timing(paceline):
    run = paceline("compare", "add.mlir")
    assert (run.code, by_metric(run.case)["latency"]["verdict"], run.case["latency"]) == (0, "same", None)
    assert not any("iree-benchmark-module" in command for command in run.case["commands"])


def test_a_known_slowdown_has_its_ratio_and_a_tight_interval(paceline):
    sides = [
        f"--{side}={timed_runtime(paceline, side, f'ms={ms}')}" for side, ms in (("base", 2), ("head", 3))
    ]
    run = paceline("compare", "add.mlir", *sides, "--compiler=3.14.0")
    latency = by_metric(run.case)["latency"]
    assert (run.code, latency["verdict"], latency["base"], latency["head"]) == (1, "slower", 2e6, 3e6)
    assert latency["ratio"] == pytest.approx(1.5)
    assert 1.45 < latency["low"] < 1.5 < latency["high"] < 1.55


def test_an_inconclusive_case_says_what_it_could_have_seen_and_fails_on_request(paceline):
    count = paceline.folder / "count"
    base = timed_runtime(paceline, "base", "ms=2")
    head = timed_runtime(paceline, "head", f"echo >> {count}; ms=$((1 + $(wc -l < {count}) % 2 * 3))")
    arguments = [
        "compare",
        "add.mlir",
        f"--base={base}",
        f"--head={head}",
        "--compiler=3.14.0",
        "--budget=1ms",
    ]
    run = paceline(*arguments)  # head takes half and twice base's time in turns
    latency = by_metric(run.case)["latency"]
    assert (run.code, latency["verdict"], latency["interleaved"]) == (0, "inconclusive", True)
    assert "is inconclusive: it may be anywhere from" in run.out and "no guarantee" not in run.out
    assert paceline(*arguments, "--fail-on=inconclusive").code == 1


def test_identical_sides_are_timed_on_request(paceline):
    run = paceline("compare", "add.mlir", "--always-measure", "--budget=1ms")
    assert len(run.case["latency"]["samples_ns"]) == by_metric(run.case)["latency"]["pairs"] >= 7


def test_stored_results_can_be_inconclusive_and_carry_no_guarantee(paceline):
    # No interval fits within this margin, and stored samples cannot differ from themselves.
    stored = paceline.run("add.mlir", "--out=stored").folder
    run = paceline("compare", stored, stored, "--threshold=0", "--margin=0.0001%", "--fail-on=inconclusive")
    latency = by_metric(run.case)["latency"]
    assert (run.code, latency["verdict"], latency["interleaved"]) == (1, "inconclusive", False)
    assert "is inconclusive: it may be anywhere from" in run.out and "no guarantee" in run.out


def test_wrong_one_sided_added_and_removed_cases_are_told_apart(paceline):
    paceline.write("sub.mlir", ADD.replace("addf", "subf"))
    paceline.write("broken.mlir", ADD.replace("return %r : tensor<4xf32>", "return"))
    for side, sources in {
        "base": {"wrong": "add", "broke": "add", "mended": "broken", "removed": "add"},
        "head": {"wrong": "sub", "broke": "broken", "mended": "add", "added": "add"},
    }.items():
        paceline.write(
            f"{side}.toml",
            "".join(f'models.{name}.source = "{file}.mlir"\n' for name, file in sources.items()),
        )
    run = paceline("compare", "base.toml", "head.toml")
    cases = {name.split("/")[0]: case for name, case in run.cases.items()}
    assert run.code == 1
    assert (cases["wrong"]["failure"]["kind"], cases["wrong"]["latency"]) == ("mismatch", None)
    assert (cases["broke"]["outcome"], cases["broke"]["base"]["outcome"]) == ("fail", "pass")
    assert (cases["mended"]["outcome"], cases["mended"]["base"]["outcome"]) == ("pass", "fail")
    assert "1 head is wrong, 1 head fails, 1 only head works, 1 added, 1 removed" in run.out
    shards = [
        paceline("compare", "base.toml", "head.toml", f"--shard={i}/2", f"--out=s{i}").folder for i in (1, 2)
    ]
    merged = json.loads(paceline("report", *shards, "--json").out)
    assert {case["id"] for case in merged["cases"]} == set(run.cases)


def test_a_base_that_cannot_be_measured_is_no_pass(paceline):
    assert paceline("compare", "add.mlir", "--base-run-flag=--no_such_flag").code == 2
    paceline.write("broken.mlir", ADD.replace("return %r : tensor<4xf32>", "return"))
    assert paceline("compare", "broken.mlir", "add.mlir").code == 3


def test_a_metric_that_is_not_there_is_no_pass(paceline):
    stored = paceline.run("add.mlir", "--out=stored").folder
    assert paceline("compare", stored, stored, "--metric=kernel_time").code == 2


def test_two_bundles_need_no_compiler(paceline):
    for target in ("O0", "O3"):
        assert paceline("build", "add.mlir", f"--target={target}", f"--out={target}").code == 0
    run = paceline(
        "compare",
        "O0",
        "O3",
        "--compiler=nowhere",
        "--metric=kernel_time",
        "--always-measure",
        "--budget=1ms",
    )
    assert (
        len(run.case["base"]["kernel_time"]["samples_ns"]) == by_metric(run.case)["kernel_time"]["pairs"] >= 7
    )
    assert "flags" in differences(run.case)


@pytest.mark.parametrize(
    ("metric", "least"),
    [("compile_memory", 50e6), pytest.param("compile_time", 0.05e9, marks=pytest.mark.slow)],
)
def test_compile_metrics_take_fresh_compiles(paceline, metric, least):
    log = paceline.folder / "log"
    compiler = compiler_of("3.14.0") / "iree/compiler/_mlir_libs/iree-compile"
    paceline.script(
        "slow/iree-compile",
        f'case "$*" in *model.mlir*) echo >> {log}; sleep 0.05;; esac; exec {compiler} "$@"',
    )
    options = ["--compiler=slow", "--head-target=O3", f"--metric={metric}", "--budget=1ms"]
    comparison = by_metric(paceline("compare", "add.mlir", *options).case)[metric]
    assert comparison["gated"] and min(comparison["base"], comparison["head"]) > least
    assert len(log.read_text()) >= 2 * comparison["pairs"] >= 14


def test_an_instrumented_runtime_is_not_compared_with_a_plain_one(paceline, data):
    for tool in ("iree-run-module", "iree-benchmark-module"):
        real = runtime_of("3.14.0") / "iree/_runtime_libs" / tool
        paceline.script(
            f"console/{tool}", f'cat {data}/console-traces/run-local-sync.log >&2; exec {real} "$@"'
        )
    paceline.write(
        "paceline.toml",
        'models.add.source = "add.mlir"\n[devices.plain]\n[devices.traced]\nruntime = "console"',
    )
    run = paceline("compare", "--base-device=plain", "--head-device=traced")
    assert run.code == 2
    assert "console tracing" in run.failure["message"]


def latencies_read_from(paceline, file):
    """The cases of a report that is compared with itself, and their medians."""
    cases = paceline("compare", file, file).cases
    measured = {name: case for name, case in cases.items() if case["outcome"] == "pass"}
    assert {case["comparisons"][0]["ratio"] for case in measured.values()} == {1}
    return cases, {name: case["latency"]["median_ns"] for name, case in measured.items()}


def test_google_benchmark_repetitions_errors_and_skips_are_read(paceline, data):
    cases, medians = latencies_read_from(paceline, data / "google-benchmark/generated-quirks.json")
    main = "BM_main/repeats:3/process_time/real_time"
    expected = {main: 66514.7, "BM_nonfinite/repeats:2": 68639.3, "BM_dupkey": 69276}
    expected |= {"BM_big/8": 4.4, "BM_big/64": 37.3, "BM_big/512": 264.5}
    assert medians == pytest.approx(expected, abs=1)
    assert cases[main]["latency"]["samples_ns"] == pytest.approx([66257.7, 70268.4, 66514.7], abs=1)
    assert [cases[row]["outcome"] for row in ("BM_error", "BM_skip")] == ["fail", "skip"]


def test_google_benchmark_aggregates_give_the_median_and_two_deviations(paceline, data):
    cases, _ = latencies_read_from(paceline, data / "google-benchmark/generated-aggregates-only.json")
    (latency,) = (case["latency"] for case in cases.values())
    assert [latency[key] for key in ("low_ns", "median_ns", "high_ns")] == pytest.approx(
        [68691.7 + deviations * 999.5 for deviations in (-2, 0, 2)], abs=1
    )


@pytest.mark.parametrize(
    "name", ["viewer-v1.9.5", "github-action-benchmark-2019", "google-test1_run1", "google-test1_run2"]
)
def test_public_google_benchmark_files_give_the_times_that_they_hold(paceline, external_data, name):
    file = external_data / f"google-benchmark/public-{name}.json"
    units = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}
    rows = [row for row in json.loads(file.read_text())["benchmarks"] if "real_time" in row]
    expected = {row["name"]: row["real_time"] * units[row["time_unit"]] for row in rows}
    assert latencies_read_from(paceline, file)[1] == pytest.approx(expected, abs=1)


def test_google_benchmark_units_are_converted_and_an_empty_file_is_refused(paceline, data):
    first = paceline.write("first.json", google_benchmark(slower=(50, "ns"), same=(2, "ms"), faster=(1, "s")))
    second = paceline.write(
        "second.json", google_benchmark(slower=(100, "ns"), same=(2000, "us"), faster=(1, "ns"))
    )
    cases = paceline("compare", first, second).cases
    ratios = {name: case["comparisons"][0]["ratio"] for name, case in cases.items()}
    assert ratios == {"slower": 2, "same": 1, "faster": 1e-9}
    assert paceline("compare", first, data / "google-benchmark/generated-no-match.json").code == 2


@pytest.mark.parametrize(("driver", "pinned"), [("local-sync", 1), ("local-task", 0)])
def test_two_single_threads_are_timed_on_the_same_core(paceline, driver, pinned):
    case = paceline("compare", "add.mlir", f"--device={driver}", "--always-measure", "--budget=1ms").case
    base, head = (
        {line.split()[2] for line in side["commands"] if line.startswith("taskset")}
        for side in (case["base"], case)
    )
    assert base == head and len(head) == pinned


@pytest.mark.parametrize(
    ("side", "ms", "slow_processes", "shares", "verdict"),
    [
        ("base", 1, 6, True, "same"),
        ("head", 1, 6, True, "same"),
        ("head", 1, 8, False, "same"),
        ("head", 60, 1, False, "same"),
        ("base", 1, 999, False, "faster"),
    ],
)
def test_a_side_that_seems_much_slower_is_calibrated_again(
    paceline, side, ms, slow_processes, shares, verdict
):
    """A call takes 0.1 ms, but `ms` in the first processes of one side. A calibration takes two processes."""
    count = paceline.write("count", "")
    slow = f"echo >>{count}; [ $(wc -l <{count}) -gt {slow_processes} ] || ms={ms}"
    runtime = timed_runtime(paceline, "runtime", f'ms=0.1; case "$*" in *spin_us*) {slow};; esac')
    options = [f"--runtime={runtime}", f"--{side}-run-flag=--task_worker_spin_us=0", "--device=local-sync"]
    case = paceline("compare", "add.mlir", *options, "--trace=off").case
    assert (case["measurement"]["timed_calls"] == case["base"]["measurement"]["timed_calls"]) == shares
    assert by_metric(case)["latency"]["verdict"] == verdict
