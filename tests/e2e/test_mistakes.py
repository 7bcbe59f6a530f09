"""Each mistake gets one message that gives its place and its cure."""

import numpy as np
import pytest
from conftest import timed_runtime


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ad.mlir"], "the source ad.mlir does not exist; did you mean 'add.mlir'?"),
        (["add.mlir", "--function=ad"], "there is no function named 'ad'; did you mean 'add'?"),
        (["add.mlir", "--input=4xf32"], "add(4xf32, 4xf32) takes 2 inputs, but got 1"),
        (
            ["add.mlir", "--input=4xf32", "--input=5xf32"],
            "input 2 of add is 5xf32, but the function takes 4xf32",
        ),
        (["add.mlir", "--input=@cut.npy", "--input=4xf32"], "cut.npy is truncated: 4xf32 needs 16 bytes"),
        (["add.mlir", "--input=@f64.npy", "--input=4xf32"], "input 1 of add (f64.npy) is 4xf64"),
        (["add.mlir", "--expected=4xf32", "--expected=4xf32"], "add returns 1 result, but --expected has 2"),
        (["add.mlir", "--benchmark-flag=--batch_size=10"], "the module does not repeat its work"),
        (
            ["add.mlir", "--benchmark-flag=--task_topology_groups=1"],
            "did you mean '--task_topology_group_count'?",
        ),
        (
            ["add.mlir", "--run-flag=--task_topology_groups=1"],
            "this runtime has no flag --task_topology_groups",
        ),
        (["add.mlir", "--flag=--iree-nothing"], "Unknown command line argument '--iree-nothing'"),
        (["add.mlir", "--iree-opt-level=O3"], "write --flag=--iree-opt-level=O3"),
        (["add.mlir", "--inptu=4xf32"], "run has no option --inptu; did you mean '--input'?"),
        (["add.mlir", "--cosine=0.9999"], "for a similarity of 0.9999 write 1e-4"),
        (["cut.mlir"], "cut.mlir:1:"),
        (["junk.vmfb"], "junk.vmfb is not an IREE module"),
        (["typo.toml"], "typo.toml:2: unknown key 'sorce'; did you mean 'source'?"),
        (["lost.toml"], "lost.toml:1: the input nope.npy does not exist"),
        ([], "there is no paceline.toml"),
    ],
)
def test_bad_input_exits_2(paceline, arguments, message):
    np.save(paceline.folder / "f64.npy", np.zeros(4))
    np.save(paceline.folder / "cut.npy", np.zeros(4, np.float32))
    paceline.write("cut.npy", (paceline.folder / "cut.npy").read_bytes()[:-3])
    paceline.write("cut.mlir", "func.func @f(%")
    paceline.write("junk.vmfb", "this is no module")
    paceline.write("typo.toml", "[models.m]\nsorce = 'add.mlir'")
    paceline.write("lost.toml", "[models.m]\nsource = 'add.mlir'\ninputs = ['@nope.npy']")
    run = paceline.run(*arguments)
    assert run.code == 2
    assert (run.out + run.err).count(message) == 1


def test_what_cannot_be_chosen_is_asked_for_by_option(paceline, data):
    model = data / "cases/dynamic-shape/model.mlir"
    assert "add --function=sum_dynamic or --function=sum_static" in paceline.run(model).out
    advice = paceline.run(model, "--function=sum_dynamic").failure["message"].splitlines()[-1]
    assert paceline.run(model, "--function=sum_dynamic", advice).code == 0


def test_a_batch_size_is_right_for_a_module_that_repeats_its_work(paceline):
    repeat = "--flag=--iree-hal-benchmark-dispatch-repeat-count=10"
    run = paceline.run("add.mlir", "--benchmark-flag=--batch_size=10", repeat)
    assert (run.code, run.case["kernels"][0]["calls"]) == (0, 1)


@pytest.mark.parametrize(("flags", "cores"), [([], 3), (["--run-flag=--task_topology_group_count=1"], 1)])
def test_the_cores_used_are_cpu_time_over_real_time(paceline, flags, cores):
    runtime = timed_runtime(paceline, "timed", 'ms=2; case "$*" in *group_count=1*) ;; *) cpu_ms=6;; esac')
    run = paceline.run("add.mlir", f"--runtime={runtime}", "--trace=off", *flags)
    assert run.case["measurement"]["cores_used"] == cores


def test_an_error_from_a_compile_that_succeeds_is_shown_even_when_cached(paceline):
    flag = "--flag=--iree-preprocessing-pass-pipeline=builtin.module(util.func(no-such-pass))"
    for _ in range(2):
        run = paceline.run("add.mlir", flag)
        assert run.code == 0
        assert "a flag may have had no effect" in run.out and "no-such-pass" in run.out


@pytest.mark.parametrize(
    ("compiler", "runtime"),
    [("3.11.0", "3.7.0"), ("3.14.0", "3.11.0"), ("3.11.0", "3.14.0"), ("3.1.0", "3.14.0")],
)
def test_a_module_on_another_releases_runtime_is_called_that(paceline, compiler, runtime):
    run = paceline.run("add.mlir", f"--compiler={compiler}", f"--runtime={runtime}")
    assert (run.code, run.failure["kind"]) == (1, "incompatible")
    assert "different IREE releases" in run.out


@pytest.mark.slow
def test_a_release_that_does_not_exist_lists_those_that_do(paceline):
    run = paceline.run("add.mlir", "--iree=3.99.0")
    assert run.code == 3
    assert "there is no release 3.99.0" in run.err and "3.13.0, 3.14.0" in run.err
