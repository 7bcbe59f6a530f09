"""The benchmark tool's batch flags on asynchronous functions, which it really calls that often."""

import pytest

ASYNC = ["add.mlir", "--device=local-sync", "--flag=--iree-execution-model=async-external"]


def run_with(paceline, *flags, more=()):
    return paceline.run(*ASYNC, *(f"--benchmark-flag=--batch_{flag}" for flag in flags), *more)


@pytest.mark.parametrize("flags", [["size=4"], ["concurrency=4"], ["size=3", "concurrency=2"]])
def test_the_kernel_table_is_that_of_one_call(paceline, flags):
    run = run_with(paceline, *flags)
    assert (run.code, [kernel["calls"] for kernel in run.case["kernels"]]) == (0, [1])
    assert run.case["profile"]["outside_kernels_ns"] > 0


def test_a_batch_on_top_of_repeated_dispatches_is_refused(paceline):
    run = run_with(paceline, "size=4", more=["--flag=--iree-hal-benchmark-dispatch-repeat-count=4"])
    assert run.code == 2 and "remove one of them" in run.failure["message"]


def test_a_concurrency_that_would_crash_the_tool_is_refused(paceline):
    run = run_with(paceline, "concurrency=3")
    assert run.code == 2 and "power of two" in run.failure["message"]
