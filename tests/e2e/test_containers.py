"""Containers whose tools are no children of their client, as with docker, and hosts that forbid namespaces."""

import os
import subprocess
import threading

import pytest
from conftest import STAND_INS, runtime_of

MODEL = 'models.add.source = "add.mlir"\n'
# Every Tracy program here stays inside this, whatever paceline does.
PRIVATE_NETWORK = ["unshare", "-Urn", "sh", "-c"]
LOOPBACK = "ip link set lo up"
A_ROUTE = "ip route add default dev lo"
FORBID_NAMESPACES = (
    "echo 0 | tee /proc/sys/user/max_user_namespaces /proc/sys/user/max_net_namespaces >/dev/null"
)


def inside(*setup):
    return [*PRIVATE_NETWORK, " && ".join([LOOPBACK, *setup, 'exec "$@"']), "sh"]


class Engine:
    """Runs what its client asks for, with nothing of the client's: no variables, cores, namespaces or limits."""

    def __init__(self, paceline):
        self.folder = paceline.folder
        self.prefix = inside()
        self.is_stopped = threading.Event()
        # Like rootless podman, the client works only in the namespace in which it was set up.
        self.client = paceline.script(
            "client",
            f"""[ "$(readlink /proc/self/ns/net)" = "$(readlink /proc/{os.getpid()}/ns/net)" ] || exit 125
            cd {self.folder}; shift; printf '%s\\0' "$@" > draft; mv draft request
            until [ -e code ]; do sleep 0.01; done
            cat out; cat err >&2; code=$(cat code); rm code; exit $code""",
        )

    def serve(self):
        while not self.is_stopped.wait(0.01):
            if (request := self.folder / "request").exists():
                words = request.read_text().split("\0")[:-1]
                request.unlink()
                with (self.folder / "out").open("w") as out, (self.folder / "err").open("w") as err:
                    code = subprocess.call(
                        [*self.prefix, *words], stdout=out, stderr=err, env={"PATH": "/usr/bin"}
                    )
                (self.folder / "draft").write_text(str(code if code >= 0 else 128 - code))
                (self.folder / "draft").rename(self.folder / "code")

    def device(self, more=""):
        return f"[devices.box]\nwrapper = ['{self.client}', '{{dir}}']\n{more}\n"


@pytest.fixture
def engine(paceline):
    engine = Engine(paceline)
    thread = threading.Thread(target=engine.serve)
    thread.start()
    yield engine
    engine.is_stopped.set()
    thread.join()


def test_a_gpu_in_a_container_gets_its_variables_and_a_kernel_table(paceline, engine):
    gpu = f"driver = 'cuda'\ntargets = ['cuda']\nenv.LD_LIBRARY_PATH = '{STAND_INS}'"
    paceline.write("paceline.toml", MODEL + engine.device(gpu))
    case = paceline.run().case
    assert "H100" in case["machine"] and len(case["kernels"]) == 1


def test_a_container_with_a_network_gets_a_private_one_inside_or_no_capture(paceline, engine):
    paceline.write("paceline.toml", MODEL + engine.device("driver = 'local-sync'"))
    engine.prefix = inside(A_ROUTE)
    assert len(paceline.run("--iree=3.11.0").case["kernels"]) == 1
    engine.prefix = inside(A_ROUTE, FORBID_NAMESPACES)
    case = paceline.run("--iree=3.11.0").case
    assert case["latency"] and not case["kernels"] and "--network=none" in case["profile"]["reason"]


def test_pinning_and_the_memory_limit_act_on_the_tool(paceline, engine):
    core = max(os.sched_getaffinity(0))
    tools = runtime_of("3.14.0") / "iree/_runtime_libs"
    for tool in ("iree-run-module", "iree-benchmark-module"):
        paceline.script(
            f"greedy/{tool}",
            f"""case "$*" in *--help*) exec {tools}/{tool} "$@";; esac
            grep Cpus_allowed_list /proc/self/status > {paceline.folder}/cores
            python3 -c 'import time; held = b"x" * 600_000_000; time.sleep(600)'""",
        )
    paceline.write("paceline.toml", MODEL + engine.device(f"driver = 'local-sync'\ncores = [{core}]"))
    run = paceline.run("--runtime=greedy", "--memory-limit=500MB")
    assert (run.failure["stage"], run.failure["signature"]) == ("run", "memory limit")
    assert (paceline.folder / "cores").read_text().split()[1] == str(core)


def test_a_host_that_forbids_namespaces_is_told_the_setting_and_that_tracy_broadcasts(paceline):
    assert "apparmor" not in paceline("doctor", "--iree=3.11.0").out
    paceline.prefix = inside(FORBID_NAMESPACES)
    run = paceline.run("add.mlir", "--iree=3.11.0")
    assert len(run.case["kernels"]) == 1
    for text in (run.err, paceline("doctor", "--iree=3.11.0").out):
        assert "broadcasts" in text and "kernel.apparmor_restrict_unprivileged_userns" in text
