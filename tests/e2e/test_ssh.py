"""Devices behind a real sshd, which listens on loopback."""

import json
import os
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from conftest import ADD, CPU, RUN_TIMEOUTS, add_case, command_lines, is_hanging, require_root, wait_until

pytestmark = pytest.mark.services


class Server:
    def __init__(self, folder, shell="/bin/sh", settings=""):
        folder.mkdir()
        self.files = folder / "far side"
        self.log = folder / "log"
        for key in ("host", "id"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
        (folder / "server").write_text(
            f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nAuthorizedKeysFile {folder}/id.pub\nPidFile none\n"
            f'StrictModes no\nUsePAM no\nPasswordAuthentication no\nSetEnv "XDG_CACHE_HOME={self.files}" HOME={folder}\n{settings}\n'
        )
        self.config = folder / "client"
        self.config.write_text(
            f"HostName 127.0.0.1\nPort {port}\nIdentityFile {folder}/id\nIdentitiesOnly yes\nUserKnownHostsFile {folder}/known\n"
        )
        (folder / "passwd").write_text(f"root:x:0:0::/root:{shell}\n" + Path("/etc/passwd").read_text())
        start = 'mount --bind "$0/passwd" /etc/passwd && mount -t tmpfs none /run && mkdir -m755 /run/sshd'
        start += ' && exec /usr/sbin/sshd -D -E "$0/log" -f "$0/server"'
        self.process = subprocess.Popen(["unshare", "-m", "sh", "-c", start, folder])
        wait_until(lambda: self.log.exists() and "listening" in self.log.read_text())

    def device(self, name, more=""):
        return f"[devices.{name}]\nssh = {json.dumps(['-F', str(self.config), name])}\n{more}\n"

    def kill(self):
        """The listener and the sshd of each connection, but not the commands that they started."""
        if self.process.poll() is None:
            for child in (
                Path(f"/proc/{self.process.pid}/task/{self.process.pid}/children").read_text().split()
            ):
                os.kill(int(child), signal.SIGKILL)
            self.process.kill()
            self.process.wait()

    def is_idle(self):
        return not any(str(self.files) in word for words in command_lines().values() for word in words)


@pytest.fixture
def sshd(paceline, request):
    require_root()
    server = Server(paceline.folder / "sshd", **getattr(request, "param", {}))
    yield server
    try:
        wait_until(server.is_idle)
    finally:
        server.kill()


TARGET = 'targets.generic.flags = ["--iree-llvmcpu-target-cpu=generic"]\n'


@pytest.mark.parametrize("release", ["3.11.0", "3.14.0"])
def test_a_real_model_runs_over_one_connection_and_files_go_once(paceline, sshd, data, release):
    model = f"models.mlp = {{ source = '{data}/traces/model.mlir', reference.target = 'cpu', tolerance.atol = 1e-3 }}\n"
    seen = paceline.folder / "seen"
    odd = (
        """env = { ODD = "a b'$(false)" }\ncores = [0]\n"""
        + f"after = ['sh', '-c', 'echo \"$ODD\" > {seen}']"
    )
    paceline.write("paceline.toml", model + TARGET + sshd.device("board", odd))
    run = paceline.run(f"--iree={release}")
    assert (run.code, run.case["verification"]["status"], len(run.case["kernels"])) == (0, "match", 4)
    assert seen.read_text() == "a b'$(false)\n"
    assert sshd.log.read_text().count("Accepted publickey") == 1

    def files():
        return {file: file.stat().st_mtime_ns for file in sshd.files.rglob("*") if file.is_file()}

    before = files()
    assert paceline.run(f"--iree={release}").code == 0
    assert files() == before
    replayed = next(line for line in run.case["commands"] if line.startswith("ssh"))
    subprocess.run(replayed, shell=True, check=True)


def faulty_suite(paceline, sshd, data):
    paceline.write(
        "paceline.toml",
        f"""
        models.add.source = "add.mlir"
        models.crash = {{ source = '{data}/cases/out-of-range-index/model.mlir', inputs = ['8xf32', '4xi64=1000000000000'] }}
        models.hang = {{ source = '{data}/cases/hang/model.mlir', inputs = ['i32=0'] }}
        models.later.source = "add.mlir"
        {TARGET}{sshd.device("board")}
        [[benchmarks]]
        [[benchmarks]]
        models = ["add"]
        devices = ["local"]
        """,
    )


def test_a_remote_hang_and_a_remote_crash_cost_one_case_each(paceline, sshd, data):
    faulty_suite(paceline, sshd, data)
    for timeout in RUN_TIMEOUTS:
        run = paceline.run(timeout, "--trace=off")
        if run.timeouts == ["hang"]:
            break
    assert [case["failure"] and case["failure"]["kind"] for case in run.cases.values()] == [
        None,
        "crash",
        "timeout",
        None,
        None,
    ]
    assert run.code == 1


def test_a_lost_connection_is_no_crash_and_costs_only_that_devices_cases(paceline, sshd, data):
    faulty_suite(paceline, sshd, data)
    process = paceline.start(
        "run", "--budget=1ms", "--trace=off", *(f"--model={name}" for name in ("add", "hang", "later"))
    )
    wait_until(lambda: is_hanging(paceline))
    sshd.kill()
    run = paceline.finish(process)
    assert (run.code, [case["outcome"] for case in run.cases.values()]) == (
        3,
        ["pass", "error", "error", "pass"],
    )
    assert "was lost" in run.cases["hang/generic/board"]["failure"]["message"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_here_ends_the_command_there(paceline, sshd, data, number):
    faulty_suite(paceline, sshd, data)
    process = paceline.start("run", "--model=hang", "--run-timeout=900")
    wait_until(lambda: is_hanging(paceline))
    process.send_signal(number)
    assert paceline.finish(process).code == -number
    wait_until(lambda: sshd.is_idle() and not paceline.processes())


def test_two_machines_measure_at_the_same_time(paceline, sshd):
    # Each machine's benchmark waits until the other's has begun.
    meet = paceline.script(
        "meet",
        'me=$1 other=$2; shift 2; case "$*" in *--benchmark_out*) touch "$0.$me"; until [ -e "$0.$other" ]; do sleep 0.1; done;; esac; exec "$@"',
    )
    devices = "".join(
        sshd.device(me, f"wrapper = ['{meet}', '{me}', '{other}']") for me, other in ("ab", "ba")
    )
    paceline.write("paceline.toml", 'models.add.source = "add.mlir"\n' + TARGET + devices)
    assert paceline.run("--run-timeout=60", "--trace=off").code == 0


def test_compare_and_test_use_the_device_too(paceline, sshd):
    paceline.write("paceline.toml", 'models.add.source = "add.mlir"\n' + TARGET + sshd.device("board"))
    run = paceline("compare", "--always-measure", "--budget=1ms", "--threshold=900%")
    assert run.case["comparisons"][0]["pairs"] >= 7 and run.case["base"]["commands"][-1].startswith("ssh")
    paceline.write("suite/a/model.mlir", ADD)
    paceline.write(
        "suite/a/run_module_io_flags.txt", "--input=4xf32=1\n--input=4xf32=2\n--expected_output=4xf32=3\n"
    )
    paceline.write(
        "cpu.json", '{iree_compile_flags: ["--iree-hal-target-backends=llvm-cpu"], iree_run_module_flags: []}'
    )
    run = paceline("test", "suite", "--config=cpu.json", "--device=board")
    assert run.code == 0 and run.case["commands"][-1].startswith("ssh")


@pytest.mark.parametrize("sshd", [{"shell": "/bin/tcsh"}, {"shell": "/usr/bin/fish"}], indirect=True)
def test_the_login_shell_may_be_any(paceline, sshd):
    odd = "it's 100% \\ \\' !odd\n\"$HOME\" `é`"
    after = ["sh", "-c", 'printf %s "$0" > "$1"', odd, str(paceline.folder / "seen")]
    device = sshd.device("board", f"after = {json.dumps(after)}")
    paceline.write("paceline.toml", 'models.add.source = "add.mlir"\n' + TARGET + device)
    run = paceline.run("--iree=3.11.0")
    assert (run.code, len(run.case["kernels"])) == (0, 1)
    assert (paceline.folder / "seen").read_text() == odd


@pytest.mark.parametrize(
    ("sshd", "most_logins"), [({}, 1), ({"settings": "MaxSessions 2"}, 12)], indirect=["sshd"]
)
def test_many_jobs_do_not_overrun_one_connection(paceline, sshd, most_logins):
    for number in range(32):
        add_case(paceline, f"case{number}")
    paceline.write_json("cpu.json", CPU)
    slow = """wrapper = ["sh", "-c", 'sleep 0.2; exec "$@"', "sh"]"""
    paceline.write("paceline.toml", 'models.add.source = "add.mlir"\n' + sshd.device("board", slow))
    assert paceline("test", "suite", "--config=cpu.json", "--device=board", "-j32").code == 0
    assert sshd.log.read_text().count("Accepted publickey") <= most_logins


def test_a_machine_that_forbids_namespaces_runs_tracy_only_if_the_suite_allows_it(paceline, sshd):
    paceline.script("bin/unshare", "echo 'unshare: write failed /proc/self/uid_map' >&2; exit 1")
    # The wrapper keeps the broadcast from any real network.
    wrapper = ["/usr/bin/unshare", "-n", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    device = f"env.PATH = '{paceline.folder}/bin:/usr/bin'\nwrapper = {json.dumps(wrapper)}"
    suite = 'models.add.source = "add.mlir"\n' + TARGET + sshd.device("board", device)
    paceline.write("paceline.toml", suite)
    reason = paceline.run("--iree=3.11.0").case["profile"]["reason"]
    assert "kernel.apparmor_restrict_unprivileged_userns" in reason and "allow_broadcast" in reason
    paceline.write("paceline.toml", suite + "allow_broadcast = true")
    run = paceline.run("--iree=3.11.0")
    assert len(run.case["kernels"]) == 1 and "broadcasts" in run.err
