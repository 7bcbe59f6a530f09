"""`paceline trace`, and capturing inside `run`."""

import csv
import json
import subprocess
import tarfile
import uuid

import pytest
from conftest import RELEASES, RUN_TIMEOUTS, runtime_of, timed


def calls_of(case):
    return {kernel["name"]: kernel["calls"] for kernel in case["kernels"]}


def lavapipe(release):
    """3.11 hides a software device unless it is named, and spells its name differently."""
    if release != "3.11.0":
        return "vulkan"
    tool = runtime_of("3.14.0") / "iree/_runtime_libs/iree-run-module"
    listing = subprocess.run([tool, "--list_devices=vulkan"], capture_output=True, text=True).stdout
    return f"vulkan://{uuid.UUID(listing.split('GPU-')[1][:32])}"


@pytest.mark.parametrize("release", RELEASES)
def test_kernels_are_listed_on_every_release_and_both_cpu_drivers(paceline, data, release):
    run = paceline.run(
        data / "traces/model.mlir", f"--iree={release}", "--device=local-sync", "--device=local-task"
    )
    assert run.code == 0
    on_sync, on_task = run.cases.values()
    assert calls_of(on_sync) == calls_of(on_task)
    assert sum(calls_of(on_task).values()) == on_task["compile"]["dispatch_count"]
    assert on_task["profile"]["status"] == "complete"
    assert on_task["profile"]["source"] == ("ireeprof" if release == "3.14.0" else "tracy")


@pytest.mark.parametrize("release", ["3.11.0", "3.14.0"])
def test_kernels_are_listed_on_vulkan(paceline, data, release):
    run = paceline.run(data / "traces/model.mlir", f"--iree={release}", f"--device={lavapipe(release)}")
    assert sorted(calls_of(run.case).values()) == [1, 1, 1, 2]


@pytest.mark.parametrize("driver", ["local-sync", "local-task"])
def test_a_full_trace_agrees_with_the_native_profile_and_is_packed(paceline, data, driver):
    run = paceline.run(data / "traces/model.mlir", f"--device={driver}", "--capture-tarball=traces.tar.gz")
    name = run.case["trace"]["file"]
    traced = json.loads(paceline("trace", run.folder / name, "--json").out)
    assert {k["name"]: k["count"] / traced["iterations"] for k in traced["kernels"]} == calls_of(run.case)
    with tarfile.open(paceline.folder / "traces.tar.gz") as tarball:
        assert name in tarball.getnames()
        assert any(member.endswith(".mlir") for member in tarball.getnames())


def test_a_capture_tool_of_another_protocol_costs_only_the_kernels(paceline):
    mixed = paceline.folder / "mixed"
    mixed.mkdir()
    for release, tool in (("3.11.0", "iree-benchmark-module"), ("3.14.0", "iree-tracy-capture")):
        (mixed / tool).symlink_to(runtime_of(release) / "iree/_runtime_libs_tracy" / tool)
    run = paceline.run("add.mlir", "--iree=3.11.0", "--traced-runtime=mixed")
    assert (run.code, run.case["profile"]["status"]) == (0, "failed")
    assert "another Tracy protocol" in run.case["profile"]["reason"]
    assert run.case["latency"]["median_ns"] > 0


def test_a_capture_tool_that_never_connects_meets_its_deadline(paceline):
    paceline.script("deaf/iree-tracy-capture", "exec sleep 600")
    tool = "iree-benchmark-module"
    (paceline.folder / "deaf" / tool).symlink_to(runtime_of("3.11.0") / "iree/_runtime_libs_tracy" / tool)
    for timeout in RUN_TIMEOUTS:
        run = paceline.run("add.mlir", "--iree=3.11.0", "--traced-runtime=deaf", timeout)
        if not run.timeouts:
            break
    assert "did not connect in time" in run.case["profile"]["reason"]


def test_a_kernel_zone_is_read_from_tracy_and_gates_kernel_time(paceline):
    paceline.write(
        "paceline.toml",
        """
        [models.add]
        source = "add.mlir"
        [devices.marked]
        driver = "local-sync"
        kernel_zone = "iree_vm_invoke"
        [[benchmarks]]
        limits = { kernel_time = "1ns" }
        """,
    )
    run = paceline.run()
    assert calls_of(run.case) == {"iree_vm_invoke": 1}
    assert len(run.case["kernel_time"]["samples_ns"]) >= 7
    assert (run.code, run.failure["kind"]) == (1, "exceeded")


def test_console_output_is_read_and_its_flood_reaches_no_log(paceline, data):
    # No wheel has the console provider, so a real log of one is played beside the real tool.
    tool = runtime_of("3.14.0") / "iree/_runtime_libs/iree-benchmark-module"
    paceline.script(
        "console/iree-benchmark-module", f'cat {data}/console-traces/run-local-sync.log >&2; exec {tool} "$@"'
    )
    paceline.write(
        "paceline.toml",
        'models.add.source = "add.mlir"\n[devices.npu]\ntraced_runtime = "console"\nkernel_zone = "*_dispatch_inline"',
    )
    run = paceline.run()
    assert run.case["profile"]["source"] == "console"
    assert list(calls_of(run.case)) == ["iree_hal_local_executable_issue_dispatch_inline"]
    assert "►" not in run.out + run.err


def test_trace_cost_compares_both_captures_with_plain_runs(paceline):
    timed(paceline, "timed", 'case "$*" in *.ireeprof*) ms=3;; *.tracy*) ms=8;; *) ms=2;; esac')
    paceline.write(
        "paceline.toml",
        "models.add.source = 'add.mlir'\ndevices.d = { driver = 'local-sync', wrapper = ['./timed'] }",
    )
    costs = paceline.run("--trace-cost").case["trace_costs"]
    assert [(cost["source"], cost["low"], cost["ratio"], cost["high"]) for cost in costs] == [
        ("ireeprof", 1.5, 1.5, 1.5),
        ("tracy", 4, 4, 4),
    ]
    assert all(cost["bytes"] > 0 for cost in costs)


def test_every_format_gives_the_same_kernels(paceline, data):
    def trace(*options):
        return paceline("trace", data / "traces/3.11-local-task.tracy", *options).out

    first = json.loads(trace("--json"))["kernels"][0]
    assert (first["count"], first["total_ns"], first["busy_ns"]) == (20, 11304470, 14223757)
    assert next(csv.DictReader(trace("--format=csv").splitlines()))["total_ns"] == "11304470"
    events = json.loads(trace("--format=chrome"))["traceEvents"]
    assert sum(event["name"] == first["name"] for event in events) == 20
    assert "11.3 ms" in trace() and "| 11.3 ms |" in trace("--format=markdown")
    tags = json.loads(trace("--json", "--tag=big=*128x128*"))["tags"]
    assert {"big", "matmul", "reduction", "runtime overhead"} <= {tag["name"] for tag in tags}


def test_a_log_on_standard_input_gives_self_times(paceline, data):
    log = (data / "console-traces/run-local-sync.log").read_text()
    command = paceline.command("trace", "-", "--zone=iree_vm_invoke", "--json")
    stamped = "".join(f"2026-01-01T00:00:00Z {line}\nother output\n" for line in log.splitlines())
    (zone,) = json.loads(subprocess.check_output(command, input=stamped.encode()))["zones"]
    assert (zone["total_ns"], zone["self_ns"]) == (1606272, 1812)


def test_a_difference_splits_the_change_of_one_call_among_the_kernels_and_the_rest(paceline, data):
    base, head = "3.14-local-sync.tracy", "3.11-local-sync.tracy"
    known = json.loads((data / "traces/expected.json").read_text())
    call = {row["file"]: row["iterations_ns"] / row["iterations"] for row in known["tracy_files"]}
    total = {(row["file"], row["name"]): row["total_ns"] for row in known["kernels"]}
    kernels = {name: (total[head, name] - total[base, name]) / 10 for file, name in total if file == base}

    difference = json.loads(paceline("trace", data / "traces" / base, data / "traces" / head, "--json").out)
    changes = {change["head"][0]: change["delta_ns"] for change in difference["kernel_changes"]}
    assert changes == pytest.approx(kernels, abs=2)
    assert list(changes) == sorted(kernels, key=kernels.get, reverse=True)
    assert difference["delta_ns"] == pytest.approx(call[head] - call[base], abs=2)
    assert difference["unexplained_ns"] == pytest.approx(
        call[head] - call[base] - sum(kernels.values()), abs=10
    )
