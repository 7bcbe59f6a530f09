"""Hosts that share a cache, under the locking rules of tests/stand_ins/nfs_locks.cpp."""

import fcntl
import os
import time
from pathlib import Path

import pytest
from conftest import CPU, STAND_INS, add_case, runtime_of, wait_until


@pytest.fixture
def nfs(paceline):
    paceline.env |= {"LD_PRELOAD": str(STAND_INS / "libnfs_locks.so"), "NFS_ROOT": str(paceline.folder)}
    return paceline


def scratch_folders(paceline):
    return sorted(path.name for path in (paceline.cache / "tmp").iterdir())


@pytest.mark.parametrize("locks", ["working", "local", "refused"])
def test_two_nodes_share_a_cache_through_a_sharded_run_and_lose_nothing(nfs, locks, tmp_path_factory):
    nfs.env["NFS_LOCKS"] = locks
    # The first node stops in its first case, until the second has opened the cache and run its whole shard.
    gate = nfs.script(
        "gate",
        f"""case "$NFS_NODE $*" in first*--function*)
          touch {nfs.folder}/stopped; until [ -e {nfs.folder}/go ]; do sleep 0.05; done;; esac; exec "$@" """,
    )
    models = "".join(
        f"models.m{n} = {{ source = 'add.mlir', inputs = ['4xf32=1', '4xf32={n}'], expected = ['4xf32={n + 1}'] }}\n"
        for n in range(4)
    )
    nfs.write("paceline.toml", models + f"devices.local.wrapper = ['{gate}']")
    shard = ["run", "--budget=1ms", "--trace=off"]
    own_tmp = f"--lock-dir={tmp_path_factory.mktemp('local')}"
    first = nfs.start(*shard, "--shard=1/2", "--out=one", own_tmp, NFS_NODE="first")
    try:
        wait_until(lambda: (nfs.folder / "stopped").exists() or first.poll() is not None)
        second = nfs(*shard, "--shard=2/2", "--out=two", NFS_NODE="second")
    finally:
        nfs.write("go", "")
    assert (nfs.finish(first).code, second.code) == (0, 0)
    merged = nfs("report", "one/results.json", "two/results.json", "--out=all")
    assert [case["verification"]["status"] for case in merged.cases.values()] == ["match"] * 4
    assert len(list(nfs.cache.glob("modules/*"))) == 1 and scratch_folders(nfs) == []


def test_what_a_killed_process_left_goes_at_once_on_its_node_and_elsewhere_by_age(nfs):
    tools = runtime_of("3.14.0") / "iree/_runtime_libs"
    nfs.script("killer/iree-run-module", f"touch {nfs.folder}/started; sleep 600")
    nfs.script("killer/iree-benchmark-module", f'exec {tools}/iree-benchmark-module "$@"')
    for node in ("first", "second"):
        process = nfs.start("run", "add.mlir", "--runtime=killer", NFS_NODE=node)
        wait_until((nfs.folder / "started").exists)
        process.kill()
        nfs.finish(process)
        wait_until(lambda: not nfs.processes())
        (nfs.folder / "started").unlink()
    assert len(scratch_folders(nfs)) == 2
    nfs("toolchain", "list", NFS_NODE="first")
    (left,) = scratch_folders(nfs)
    assert left.endswith("@second")
    long_ago = time.time() - 8 * 86400
    os.utime(nfs.cache / "tmp" / left, (long_ago, long_ago))
    nfs("toolchain", "list", NFS_NODE="first")
    assert scratch_folders(nfs) == []


def test_a_cache_is_pruned_only_where_locks_show_that_nobody_uses_it(nfs):
    assert nfs("build", "add.mlir", "--out=bundle").code == 0
    nfs.own_toolchains()
    nfs.write("cache/tmp/0123456789abcdef@gone/owner.lock", "")
    refused = nfs("cache", "prune", "--all", NFS_LOCKS="refused")
    assert refused.code == 3 and "cannot lock" in refused.err and list(nfs.cache.glob("modules/*"))
    assert nfs("cache", "prune", "--all").code == 0 and not list(nfs.cache.glob("modules/*"))
    assert scratch_folders(nfs) == []


def test_shards_take_turns_to_update_one_config(nfs):
    add_case(nfs, "wrong", expected="4")
    config = nfs.write_json("configs/cpu.json", CPU)
    with nfs.write("configs/.paceline.lock", "").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        process = nfs.start("test", "suite", f"--config={config}", "--update-config", "--accept-new-failures")
        wait_until(lambda: any(path.resolve().name == ".paceline.lock" for path in open_files(process.pid)))
        assert "wrong" not in config.read_text()
    nfs.finish(process)
    assert "wrong" in config.read_text() and not list(config.parent.glob(".*"))


def open_files(pid):
    return list(Path(f"/proc/{pid}/fd").iterdir())
