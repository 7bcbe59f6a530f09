"""Job arrays on a real one-node Slurm, in a network namespace of its own."""

import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from conftest import ADD, is_hanging, require_root, wait_until

pytestmark = pytest.mark.services

CONFIG = """ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={0}/munge.sock
StateSaveLocation={0}/state
SlurmdSpoolDir={0}/spool
SlurmctldPidFile={0}/controller.pid
SlurmdPidFile={0}/node.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=localhost Default=YES State=UP
PartitionName=short Nodes=localhost MaxTime=1 State=UP
"""


@pytest.fixture(scope="module")
def cluster():
    """The words that run a command on the cluster."""
    require_root()
    folder = Path(tempfile.mkdtemp(dir="/tmp"))  # munge wants a short path that everyone can reach
    folder.chmod(0o755)
    for name in ("state", "spool"):
        (folder / name).mkdir()
    (folder / "slurm.conf").write_text(CONFIG.format(folder))
    network = "ip link set lo up && ip addr add 127.0.0.2/8 dev lo && hostname localhost && echo up && exec sleep infinity"
    processes = [subprocess.Popen(["unshare", "-n", "-u", "sh", "-c", network], stdout=subprocess.PIPE)]
    try:
        assert processes[0].stdout.readline() == b"up\n"
        inside = [
            "nsenter",
            f"--target={processes[0].pid}",
            "--net",
            "--uts",
            "env",
            f"SLURM_CONF={folder}/slurm.conf",
        ]
        subprocess.run(["/usr/sbin/mungekey", "-c", "-k", folder / "key"], check=True)
        munge = [
            f"--{option}={folder}/{name}"
            for option, name in (
                ("socket", "munge.sock"),
                ("key-file", "key"),
                ("pid-file", "munge.pid"),
                ("seed-file", "seed"),
            )
        ]
        processes.append(subprocess.Popen([*inside, "/usr/sbin/munged", "-F", "--origin=127.0.0.1", *munge]))
        wait_until((folder / "munge.sock").exists)
        for daemon in (["/usr/sbin/slurmctld", "-D", "-c"], ["/usr/sbin/slurmd", "-D", "-N", "localhost"]):
            processes.append(subprocess.Popen([*inside, *daemon], stderr=subprocess.DEVNULL))
        wait_until(
            lambda: subprocess.run([*inside, "sinfo", "-h", "-o", "%t"], capture_output=True).stdout
            == b"idle\n"
        )
        yield inside
    finally:
        for process in reversed(processes):
            process.terminate()
            process.wait()
        shutil.rmtree(folder)


@pytest.fixture
def slurm(paceline, cluster):
    def command(*words):
        return subprocess.check_output([*cluster, *words], text=True).split()

    paceline.prefix = cluster
    yield command
    wait_until(lambda: not command("squeue", "-h") and not paceline.processes())


def outcomes(run):
    return [(name, case["outcome"]) for name, case in run.cases.items()]


def test_a_job_array_has_the_outcomes_of_an_unsharded_run(paceline, slurm):
    models = "".join(f'models.m{number}.source = "add.mlir"\n' for number in range(4))
    paceline.write("paceline.toml", models + 'models.wrong = { source = "add.mlir", expected = ["4xf32=9"] }')
    whole = paceline.run()
    run = paceline.run("--slurm=3", "--sbatch=--partition=all", "--history=h.db")
    assert (run.code, outcomes(run)) == (whole.code, outcomes(whole))
    assert run.cases["m0/cpu/local"]["kernels"]
    assert (run.folder / run.cases["wrong/cpu/local"]["repro"] / "repro.sh").exists()
    assert "over 1 revision" in paceline("history", "steps", "--history=h.db").out
    assert outcomes(paceline("compare", "--slurm=2")) == outcomes(paceline("compare"))
    assert paceline.run("--slurm=2", "--sbatch=--partition=none").code == 3


def test_conformance_cases_are_sharded_and_their_config_is_updated_once(paceline, slurm):
    for name, expected in (("right", 3), ("wrong", 4)):
        paceline.write(f"suite/{name}/model.mlir", ADD)
        paceline.write(
            f"suite/{name}/run_module_io_flags.txt",
            f"--input=4xf32=1\n--input=4xf32=2\n--expected_output=4xf32={expected}\n",
        )
    config = paceline.write(
        "cpu.json", '{iree_compile_flags: ["--iree-hal-target-backends=llvm-cpu"], iree_run_module_flags: []}'
    )
    run = paceline(
        "test", "suite", "--config=cpu.json", "--slurm=2", "--update-config", "--accept-new-failures"
    )
    assert outcomes(run) == [("right/cpu", "pass"), ("wrong/cpu", "fail")]
    assert config.read_text().count('"wrong"') == 1


def start_hanging(paceline, data):
    hang = f"models.hang = {{ source = '{data}/cases/hang/model.mlir', inputs = ['i32=0'] }}"
    paceline.write("paceline.toml", f'models.add.source = "add.mlir"\n{hang}')
    return paceline.start("run", "--slurm=1", "--budget=1ms", "--trace=off")


def test_a_cancelled_task_is_submitted_once_more_and_then_given_up(paceline, slurm, data):
    process = start_hanging(paceline, data)
    for _ in range(2):
        wait_until(lambda: is_hanging(paceline))
        slurm("scancel", *slurm("squeue", "-h", "-tR", "-o%i"))
        wait_until(lambda: not is_hanging(paceline))
    run = paceline.finish(process)
    assert (run.code, outcomes(run)) == (3, [("add/cpu/local", "pass"), ("hang/cpu/local", "error")])
    assert "lost twice" in run.out


def test_an_interrupt_cancels_the_array_and_keeps_the_results_so_far(paceline, slurm, data):
    process = start_hanging(paceline, data)
    wait_until(lambda: is_hanging(paceline))
    process.send_signal(signal.SIGINT)
    run = paceline.finish(process)
    assert (run.code, outcomes(run)) == (-signal.SIGINT, [("add/cpu/local", "pass")])
    assert slurm("squeue", "-h", "-tR,PD") == []


@pytest.mark.parametrize("variable", [{"SQUEUE_PARTITION": "short"}, {"SQUEUE_STATES": "all"}])
def test_the_users_squeue_variables_neither_hide_the_job_nor_keep_it(paceline, slurm, variable):
    paceline.write("paceline.toml", 'models.a.source = "add.mlir"\nmodels.b.source = "add.mlir"')
    run = paceline.run("--slurm=2", "--slurm-at-once=1", "--trace=off", **variable)
    assert (run.code, run.err.count("submitted")) == (0, 1)
    job = re.search(r"as job (\d+)", run.err)[1]
    assert "ArrayTaskThrottle=1" in slurm("scontrol", "show", "job", job)


def test_a_job_that_can_never_start_says_why_and_is_cancelled(paceline, slurm):
    too_long = ["--sbatch=--partition=short", "--sbatch=--time=10"]
    process = paceline.start("run", "add.mlir", "--slurm=1", *too_long, SCANCEL_PARTITION="all")
    told = next(line for line in process.stderr if "PartitionTimeLimit" in line)
    process.send_signal(signal.SIGINT)
    paceline.finish(process)
    assert told.startswith("warning: job") and slurm("squeue", "-h", "-tR,PD") == []
