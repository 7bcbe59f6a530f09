"""The command that a finding ends with can be pasted into a shell, and does what the finding says."""

import re
import subprocess

from conftest import ADD, PROGRAM, path_of

SUITE = """
models.right = {{ source = 'add.mlir', inputs = ['4xf32=1', '4xf32=2'] }}
models.'the other' = {{ source = '{}', inputs = ['4xf32=1', '4xf32=2'], expected = ['4xf32=3'] }}
benchmarks = [{{ limits.latency = '1ns' }}]
"""


def paste_last_command(paceline, run, path="/usr/bin:/bin"):
    command = re.findall(r", run:\n((?:.*\\\n)*.*)", run.out)[-1]
    env = {**paceline.env, "PATH": f"{PROGRAM.parent}:{path}"}
    return subprocess.run(command, shell=True, cwd=paceline.folder, env=env, capture_output=True, text=True)


def test_a_wrong_case_of_a_suite_is_explained_alone_on_a_device_that_the_suite_lacks(paceline):
    paceline.write("mul.mlir", ADD.replace("addf", "mulf"))
    paceline.write("paceline.toml", SUITE.format("mul.mlir"))
    sides = ["--base-target=O0", "--head-target=O3", "--device=local-sync", "--metric=dispatch_count"]
    run = paceline("compare", *sides, COLUMNS="80")
    assert max(map(len, (run.out + run.err).splitlines())) <= 80
    assert "its limits do not apply" in " ".join(run.err.split())
    assert list(run.cases) == ["right/O3/local-sync", "the other/O3/local-sync"]
    explained = paste_last_command(paceline, run)
    assert explained.returncode == 1 and "1 case: 1 both fail" in explained.stdout
    assert "--explain now looks" in explained.stderr


def test_a_bundle_is_sent_to_its_script_which_runs_from_the_working_folder(paceline):
    paceline("build", "add.mlir", "--input=4xf32=1", "--input=4xf32=2", "--expected=4xf32=4", "--out=bundle")
    run = paceline.run("bundle", "--out=my results")
    assert run.code == 1 and "--explain" not in run.out
    pasted = paste_last_command(paceline, run, path_of("3.14.0"))
    assert pasted.returncode == 1 and "[FAILED]" in pasted.stdout + pasted.stderr
    assert paceline("report", "my results").out == run.out
