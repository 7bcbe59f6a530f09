"""What a device really is, fallbacks, commands around a run, containers and emulators."""

import json
import signal
import sqlite3
import subprocess

import pytest
from conftest import RUN_TIMEOUTS, is_hanging, wait_until

ADD = 'models.add = { source = "add.mlir", inputs = ["4xf32=1", "4xf32=2"], expected = ["4xf32=3"] }\n'
SYSTEM = [word for folder in ("/usr", "/bin", "/lib", "/lib64") for word in ("--ro-bind-try", folder, folder)]
BWRAP = ["bwrap", "--unshare-all", *SYSTEM, "--proc", "/proc", "--dev", "/dev", "--bind", "{dir}", "{dir}"]


def test_a_missing_gpu_is_unsupported_and_its_fallback_is_told_and_kept_out_of_its_series(paceline):
    gpu = ADD + '[devices.gpu]\ndriver = "cuda"\ntargets = ["cuda"]\nenv = { CUDA_VISIBLE_DEVICES = "" }\n'
    paceline.write("paceline.toml", gpu)
    run = paceline.run()
    assert (run.code, run.case["outcome"], run.failure["kind"]) == (3, "error", "unsupported")

    paceline.write(
        "paceline.toml",
        gpu + 'fallback = { target = "O3", device = "local" }\n[[benchmarks]]\nlimits.latency = "1ns"',
    )
    run = paceline.run("--history=h.db")
    assert (run.code, run.case["id"], run.case["measured_on"]) == (0, "add/cuda/gpu", "add/O3/local")
    assert run.case["verification"]["status"] == "match"
    assert "add/cuda/gpu ON add/O3/local" in run.out and "did NOT run on gpu" in run.out
    assert "1 pass ON A FALLBACK" in run.out and "fallback" in (run.folder / "junit.xml").read_text()
    with sqlite3.connect(paceline.folder / "h.db") as database:
        assert database.execute("SELECT latency FROM results").fetchall() == [(None,)]
    assert paceline("compare").case["measured_on"] == "add/O3/local"


def test_software_vulkan_is_never_taken_for_a_gpu(paceline):
    run = paceline.run("add.mlir", "--device=vulkan", "--trace=off")
    assert run.case["machine"] == run.case["device"]["name"]
    assert "llvmpipe" in run.case["machine"] and "Mesa" in run.case["device"]["driver_version"]
    assert "is software on the CPU" in run.out
    paceline.write(
        "paceline.toml", ADD + 'devices.gpu = { driver = "vulkan", targets = ["vulkan"], expect = "*H100*" }'
    )
    failure = paceline.run().failure
    assert failure["kind"] == "unsupported" and "llvmpipe" in failure["message"]


def test_after_runs_once_whatever_happens(paceline, data):
    log = paceline.folder / "log"
    paceline.script("note.sh", f'echo "$1" >> {log}; [ "$1" != broken ]')
    device = 'devices.{0} = {{ before = ["./note.sh", "{1}"], after = ["./note.sh", "after"] }}\n'
    paceline.write("paceline.toml", ADD + device.format("dead", "broken") + "devices.local = {}")
    run = paceline.run()
    assert (run.code, [case["outcome"] for case in run.cases.values()]) == (3, ["error", "pass"])
    assert log.read_text().split() == ["broken", "after"]

    log.unlink()
    hang = f"models.hang = {{ source = '{data}/cases/hang/model.mlir', inputs = ['i32=0'] }}\n"
    paceline.write("paceline.toml", ADD + hang + device.format("local", "before"))
    process = paceline.start("run", "--budget=1ms")
    wait_until(lambda: is_hanging(paceline))
    process.send_signal(signal.SIGINT)
    assert paceline.finish(process).code == -signal.SIGINT
    assert log.read_text().split() == ["before", "after"]


def test_a_host_flag_for_another_machine_is_refused_before_connecting(paceline):
    paceline.write("paceline.toml", ADD + 'devices.board.ssh = ["-oProxyCommand=false", "board"]')
    run = paceline.run()
    assert run.code == 2 and "means this machine and not the device board" in run.failure["message"]


def test_a_container_whose_client_was_killed_stops_by_itself(paceline, data):
    # As with docker, the work is done by a process that the client did not start.
    paceline.script(
        "client",
        f'case "$*" in *--help*) exec "$@";; esac; printf "%s\\0" "$@" > {paceline.folder}/request; sleep 600',
    )
    hang = f"models.hang = {{ source = '{data}/cases/hang/model.mlir', inputs = ['i32=0'] }}\n"
    paceline.write("paceline.toml", hang + 'devices.box.wrapper = ["env", "D={dir}", "./client"]')
    for timeout in RUN_TIMEOUTS:
        run = paceline.run(timeout)
        if (paceline.folder / "request").exists():
            break
    assert run.failure["kind"] == "timeout"
    request = (paceline.folder / "request").read_text().split("\0")[:-1]
    assert subprocess.run(request, timeout=300).returncode == -signal.SIGKILL


@pytest.mark.parametrize("release", ["3.11.0", "3.14.0"])
def test_a_real_model_runs_in_a_container_and_a_crash_there_is_a_crash(paceline, data, release):
    paceline.write(
        "paceline.toml",
        f"""
        models.mlp.source = '{data}/traces/model.mlir'
        models.crash = {{ source = '{data}/cases/out-of-range-index/model.mlir', inputs = ['8xf32', '4xi64=1000000000000'] }}
        devices.box.wrapper = {json.dumps(BWRAP)}
        """,
    )
    mlp, crash = paceline.run(f"--iree={release}").cases.values()
    assert len(mlp["kernels"]) == 4
    assert crash["failure"]["signature"] == "SIGSEGV"


@pytest.mark.services
def test_an_aarch64_build_runs_under_qemu_with_its_own_runtime_wheel(paceline, data):
    paceline.write(
        "paceline.toml",
        f"""
        models.mlp = {{ source = '{data}/traces/model.mlir', reference.target = "O0", tolerance.atol = 1e-3 }}
        targets.arm.flags = ["--iree-llvmcpu-target-triple=aarch64-unknown-linux-gnu", "--iree-llvmcpu-target-cpu=generic"]
        [devices.qemu]
        driver = "local-sync"
        arch = "aarch64"
        wrapper = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]
        """,
    )
    case = paceline.run().case
    assert (case["verification"]["status"], len(case["kernels"]), case["device"]["arch"]) == (
        "match",
        4,
        "aarch64",
    )
    assert "emulated" in case["machine"]
