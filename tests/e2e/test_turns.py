"""Processes take turns on a host, and none of them can stop the others for ever."""

import fcntl
import os
import signal
import time
from pathlib import Path

import pytest
from conftest import in_own_mounts, timed_runtime, wait_until

QUICK = ["add.mlir", "--trace=off", "--lock-dir=locks"]


def is_stopped(process):
    return Path(f"/proc/{process.pid}/stat").read_text().rpartition(") ")[2].startswith("T")


@pytest.fixture
def measuring(paceline):
    """A process that has the host to itself, and keeps it until the file `go` is there."""
    wait = f"(cd {paceline.folder}; touch in; until [ -e go ]; do sleep 0.05; done)"
    runtime = timed_runtime(paceline, "waits", f"{wait}; ms=1")
    # The kernel drops a SIGTSTP for a group of processes that no shell could resume, such as a daemon's.
    paceline.prefix = [
        "/usr/bin/python3",
        "-c",
        "import os, sys; os.setpgrp(); os.execv(sys.argv[1], sys.argv[1:])",
    ]
    process = paceline.start("run", *QUICK, f"--runtime=./{runtime}", "--budget=1ms", "--out=first")
    paceline.prefix = []
    wait_until((paceline.folder / "in").exists)
    yield process
    paceline.write("go", "")
    process.send_signal(signal.SIGCONT)
    assert paceline.finish(process).code == 0


def test_ctrl_z_frees_the_host(paceline, measuring):
    assert paceline.run(*QUICK, "--lock-timeout=200ms").code == 3
    measuring.send_signal(signal.SIGTSTP)
    wait_until(lambda: is_stopped(measuring))
    assert paceline.run(*QUICK, "--lock-timeout=200ms").code == 0


def test_a_wait_names_the_holder_and_ends(paceline, measuring):
    measuring.send_signal(signal.SIGSTOP)
    run = paceline.run(*QUICK, "--lock-timeout=2500ms")
    holder = f"process {measuring.pid} (paceline, user "
    assert run.code == 3
    assert "waiting for another paceline process on this host" in run.err
    assert holder in run.err
    assert holder in run.failure["message"] and "stopped) held" in run.failure["message"]
    assert paceline.run("add.mlir", "--trace=off", PACELINE_LOCK_DIR="other").code == 0


@pytest.mark.parametrize(
    "spoil",
    [
        "mount -o remount,ro /tmp",
        "mkfifo /tmp/paceline-host.lock",
        "ln -s /tmp/victim /tmp/paceline-gate.lock",
        "mkdir /tmp/paceline-host.lock",
    ],
)
def test_a_spoilt_tmp_costs_only_a_warning(paceline, spoil):
    # The test's own files may lie in /tmp, so the new one has links to all of the old.
    paceline.prefix = in_own_mounts(
        f"""mount --rbind /tmp /mnt && mount -t tmpfs fresh /tmp && ln -s /mnt/* /tmp &&
        rm -f /tmp/paceline-*.lock && {spoil} && cd {paceline.folder} || exit 99
        "$@" && test ! -e /tmp/victim"""
    )
    run = paceline.run("add.mlir", "--trace=off")
    assert run.code == 0
    assert "only processes with this cache take turns" in run.err


def test_hooks_run_while_the_host_is_reserved(paceline):
    hook = "['sh', '-c', 'flock -ns {0}/locks/paceline-host.lock true || echo {1} >> {0}/reserved']"
    hooks = "".join(
        f"devices.d.{name} = {hook.format(paceline.folder, name)}\n" for name in ("before", "after")
    )
    paceline.write("paceline.toml", "models.m.source = 'add.mlir'\n" + hooks)
    assert paceline.run(*QUICK[1:]).code == 0
    assert (paceline.folder / "reserved").read_text().split() == ["before", "after"]


def test_nothing_comes_between_the_halves_of_a_pair(paceline):
    log = paceline.write("log", "")
    sides = [
        f"--{side}=./{timed_runtime(paceline, side, f'echo {side} >> {log}; ms=1')}"
        for side in ("base", "head")
    ]
    paceline.write("locks/README", "")
    process = paceline.start("compare", *QUICK, "--compiler=3.14.0", *sides, "--budget=1ms")
    lock, gate = (
        os.open(paceline.folder / f"locks/paceline-{name}.lock", os.O_CREAT) for name in ("host", "gate")
    )
    while process.poll() is None:  # a neighbour that takes every turn that it can get
        fcntl.flock(gate, fcntl.LOCK_EX)
        fcntl.flock(lock, fcntl.LOCK_EX)
        fcntl.flock(gate, fcntl.LOCK_UN)
        with open(log, "a") as opened:
            opened.write("| ")
        fcntl.flock(lock, fcntl.LOCK_UN)
        time.sleep(0.01)
    os.close(lock)
    os.close(gate)
    pairs = paceline.finish(process).case["comparisons"][0]["pairs"]
    turns = [turn.split() for turn in log.read_text().split("|") if turn.strip()]
    assert sum(min(turn.count("base"), turn.count("head")) for turn in turns) >= pairs
    assert len(turns) > pairs / 2
