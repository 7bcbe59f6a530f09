"""Causes of a slowdown that are no kernel: copies, fills and memory."""

import json
import shutil
import signal

import pytest
from conftest import ROOT, in_own_mounts, stored_run, wait_until

DRIVERS = ["local-sync", "local-task"]
CACHE = "tensor<2048x1024xf32>"
CACHE_BYTES = 2048 * 1024 * 4
DOUBLE = "tensor<4096x1024xf32>"
WASTE = {
    "copy": f"tensor.concat dim(0) %cache, %cache : ({CACHE}, {CACHE}) -> {DOUBLE}",
    "fill": f"flow.tensor.splat %one : {DOUBLE}",
}
INPUTS = ["--input=2048x1024xf32=1"]


def model(paceline, waste=None):
    """Doubles a row of ones, which it takes from its argument, or else from a needless tensor of twice the size."""
    lines = ["%one = arith.constant 1.0 : f32"]
    source, kind = "%cache", CACHE
    if waste:
        lines += [f"%made = {WASTE[waste]}", f"%kept = util.optimization_barrier %made : {DOUBLE}"]
        source, kind = "%kept", DOUBLE
    lines += [
        f"%row = tensor.extract_slice {source}[0, 0] [1, 1024] [1, 1] : {kind} to tensor<1024xf32>",
        "%sum = arith.addf %row, %row : tensor<1024xf32>",
        "return %sum : tensor<1024xf32>",
    ]
    text = "\n".join([f"func.func @main(%cache: {CACHE}) -> tensor<1024xf32> {{", *lines, "}"])
    return paceline.write(f"{waste or 'lean'}.mlir", text).name


def by_metric(case):
    return {comparison["metric"]: comparison for comparison in case["comparisons"]}


@pytest.mark.parametrize("waste", WASTE)
@pytest.mark.parametrize("driver", DRIVERS)
@pytest.mark.parametrize("release", ["3.11.0", "3.14.0"])
def test_run_tells_copies_from_fills_and_counts_their_memory(paceline, release, driver, waste):
    run = paceline.run(model(paceline, waste), *INPUTS, f"--iree={release}", f"--device={driver}")
    overhead = run.case["profile"]["overhead_ns"]
    assert sum(overhead.values()) == run.case["profile"]["outside_kernels_ns"]
    assert overhead[waste] > 10 * (overhead["copy" if waste == "fill" else "fill"] + overhead["copy_or_fill"])
    assert f"({'copies' if waste == 'copy' else 'fills'})" in run.out
    assert run.case["measurement"]["peak_device_bytes"] == pytest.approx(3 * CACHE_BYTES, rel=0.01)
    assert (run.case["compile"]["copy_count"] > 0) == (waste == "copy")


@pytest.mark.parametrize("driver", DRIVERS)
def test_a_copy_is_named_in_every_format_and_the_kernel_is_not(paceline, driver):
    run = paceline("compare", model(paceline), model(paceline, "copy"), *INPUTS, f"--device={driver}")
    copies = next(change for change in run.case["overhead_changes"] if change["what"] == "copy")
    assert copies["certain"] and 0 < copies["low_ns"] <= copies["delta_ns"] <= copies["high_ns"]
    assert [change["certain"] for change in run.case["kernel_changes"]] == [False]
    verbose = paceline("report", "--verbose").out
    kernel = run.case["kernels"][0]["name"].partition("_dispatch_0_")[2]
    assert kernel and "because of copies" in run.out
    for text in (verbose, *((run.folder / name).read_text() for name in ("summary.md", "report.html"))):
        assert "copies" in text and kernel not in text.replace("\\", "")
    assert (by_metric(run.case)["memory"]["verdict"], by_metric(run.case)["copy_count"]["base"]) == (
        "slower",
        0,
    )
    assert "up from 0" in verbose


def test_stored_results_name_no_cause(paceline):
    paceline.run(model(paceline), *INPUTS, "--device=local-sync", "--out=base")
    paceline.run(model(paceline, "copy"), *INPUTS, "--device=local-sync", "--out=head")
    run = paceline("compare", "base", "head")
    assert run.case["overhead_changes"][0]["delta_ns"] > 0
    assert "No cause is certain" in run.out and "copies" not in run.out


def test_a_case_that_is_the_same_is_profiled_only_if_that_is_asked_for(paceline):
    arguments = ["compare", "add.mlir", "--always-measure", "--threshold=500%", "--budget=1ms"]
    assert paceline(*arguments).case["kernel_changes"] == []
    run = paceline(*arguments, "--trace=kernels", "--verbose")
    assert [change["certain"] for change in run.case["kernel_changes"]] == [False]
    assert "is certain after 6 pairs of profiles" in run.out


@pytest.mark.parametrize("metric", ["memory", "copy_count"])
def test_memory_and_copies_can_fail_a_comparison_and_a_limit(paceline, metric):
    lean, wasteful = model(paceline), model(paceline, "copy")
    run = paceline("compare", lean, wasteful, *INPUTS, f"--metric={metric}")
    assert (run.code, by_metric(run.case)[metric]["gated"], run.case["latency"]) == (1, True, None)
    assert "local: slower" in run.err
    back = paceline(
        "compare", wasteful, lean, *INPUTS, f"--metric={metric}", "--trace=kernels", "--budget=1ms"
    )
    assert back.code == 0 and back.case["overhead_changes"][-1]["delta_ns"] < 0
    paceline.write(
        "paceline.toml",
        f"""models.lean.source = '{lean}'
        models.wasteful.source = '{wasteful}'
        benchmarks = [{{ limits.{metric} = {"'10MB'" if metric == "memory" else 0} }}]""",
    )
    cases = paceline.run("--trace=off").record["cases"]
    assert [case["limits"][0]["status"] for case in cases] == ["within", "exceeded"]


def decode(external_data):
    llama = external_data / "toy-llama/toy_llama"
    inputs = ["1x1xi64=0", "1xi64=1", "1xi64=0", "1x1xi64=0", "128x24576xf16=0"]
    arguments = [f"{llama}.mlir", f"--parameters=model={llama}.irpa", "--function=decode_bs1", "--atol=0.1"]
    return [*arguments, *(f"--input={value}" for value in inputs)]


@pytest.mark.slow
def test_the_copy_of_the_toy_llamas_cache_is_located_by_its_count_and_its_memory(paceline, external_data):
    for metric, line in (("memory", "copy_count up from 0 0 3"), ("copy_count", "larger 7.92 MB 14.2 MB")):
        versions = ["--toolchain=3.11.0", "--toolchain=3.14.0", f"--metric={metric}", "--trace=off"]
        run = paceline("bisect", *decode(external_data), *versions, "--verbose")
        assert run.code == 0 and "since 3.14.0" in run.out and line in " ".join(run.out.split())


def test_explain_shows_and_saves_the_verdict_first_and_obeys_its_budget(paceline):
    real = paceline.cache / "toolchains/compiler-3.14.0/iree/compiler/_mlir_libs/iree-compile"
    paceline.script(
        "bin/iree-compile",
        f'case "$*" in *--hang*) touch {paceline.folder}/hung; sleep 600;; esac\nexec {real} "$@"',
    )
    sides = [model(paceline), model(paceline, "copy"), *INPUTS, "--device=local-sync", "--compiler=./bin"]
    arguments = ["compare", *sides, "--try-flag=--hang", "--out=out"]
    process = paceline.start(*arguments)
    wait_until((paceline.folder / "hung").exists)
    saved = json.loads((paceline.folder / "out/results.json").read_text())["cases"][0]
    assert by_metric(saved)["latency"]["verdict"] == "slower" and saved["overhead_changes"][0]["certain"]
    assert "copies" in (paceline.folder / "out/report.html").read_text()
    process.send_signal(signal.SIGINT)
    run = paceline.finish(process)
    assert "because of copies" in run.err and by_metric(run.case)["latency"]["verdict"] == "slower"

    run = paceline(*arguments, "--search-budget=1s")
    explanation = run.case["explanation"]
    assert (run.code, explanation["flags"], explanation["tried"]) == (1, [], [])
    assert f"at least {explanation['untried']} candidates untried" in run.out


def test_workers_are_timed_as_a_batch_only_on_a_quiet_host(paceline):
    def commands(running):
        paceline.write("loadavg", f"0.00 0.00 0.00 {running}/9999 1\n")
        paceline.prefix = in_own_mounts('mount --bind loadavg /proc/loadavg && exec "$@"')
        return "\n".join(paceline.run("add.mlir").case["commands"])

    assert "chrt -b 0" in commands(1)
    assert "chrt" not in commands(5000)


def test_a_history_over_releases_has_cliffs_and_counts_from_zero(paceline):
    releases = ["3.9.0", "3.10.0", "3.11.0", "3.12.0", "3.13.0", "3.14.0"]
    for number, release in enumerate(reversed(releases)):  # the newest ran first
        is_late = release in releases[-2:]
        time = 10_000 if is_late else 1000
        case = {
            "id": "m",
            "outcome": "pass",
            "latency": {"median_ns": time, "low_ns": time * 0.98, "high_ns": time * 1.02},
            "measurement": {"peak_device_bytes": 5000, "memory_driver": "local-sync"},
            "profile": {"status": "complete", "overhead_ns": {"copy": 9000 * is_late}},
            "compile": {"cached": True, "module_bytes": 9, "copy_count": 3 * is_late},
        }
        more = {"cases": [case], "toolchains": {"head": {"version": release}}, "run_id": release}
        paceline.write(f"runs/{number}.json", stored_run(1, {}, **more))
    paceline("history", "add", "runs", "--history=h.db")
    steps = json.loads(paceline("history", "steps", "--history=h.db", "--json").out)["steps"]
    assert [(step["metric"], step["before_version"], step["after_version"]) for step in steps] == [
        (metric, "3.12.0", "3.13.0") for metric in ("copy_count", "latency")
    ]
    assert "from 0" in paceline("history", "steps", "--history=h.db").out
    paceline("history", "site", "--history=h.db", "--out=site")
    page = (paceline.folder / "site/cases/0.js").read_text()
    assert '"name":"memory"' in page and '"values":[0,0,0,0,3,3]' in page
    assert '"(copies)","kind":"kernel","unit":"ns","values":[null,null,null,null,9000,9000]' in page


def test_an_older_history_is_read_where_it_cannot_be_upgraded(paceline):
    shutil.copy(ROOT / "tests/releases/0.1.0/history.db", paceline.write("old/README", "").parent)
    paceline.write("run.json", stored_run(1, {"m": 1000}))
    paceline.prefix = in_own_mounts('mount --bind old old && mount -o remount,bind,ro old && exec "$@"')
    assert json.loads(paceline("history", "steps", "--history=old/history.db", "--json").out)["steps"]
    assert paceline("history", "add", "run.json", "--history=old/history.db").code == 3
