"""A benchmark tool that hangs after its work. The real one does that too seldom to be tested."""

import pytest
from conftest import RUN_TIMEOUTS, runtime_of, timed
from test_legacy import export, legacy_run

TOOLS = runtime_of("3.14.0") / "iree/_runtime_libs"
TOOL = "iree-benchmark-module"
RUN_AGAIN = f"{TOOL} wrote its results but did not exit, so it was run again"
# The real deadlock cannot happen on local-sync, where it would upset the counts.
OPTIONS = ["--device=local-sync", "--trace=off"]


def hanging(paceline, numbers, tool=TOOLS / TOOL, work='"$tool" "$@"'):
    """A runtime whose benchmark processes with these numbers, counted from 1, do `work` and then hang."""
    count = paceline.write("count", "")
    paceline.script("runtime/iree-run-module", f'exec {TOOLS}/iree-run-module "$@"')
    paceline.script(
        f"runtime/{TOOL}",
        f"""tool={tool}
        case "$*" in *--module=*) echo >>{count};; *) exec "$tool" "$@";; esac
        case $(wc -l <{count}) in {"|".join(map(str, numbers))}) {work}; exec sleep 600;; esac
        exec "$tool" "$@"
        """,
    )
    return "runtime"


def run_hanging(paceline, numbers, until, **how):
    """Returns the run and its count of benchmark processes. The timeout grows until `until` accepts them."""
    for timeout in RUN_TIMEOUTS:
        runtime = hanging(paceline, numbers, **how)
        run = paceline.run("add.mlir", f"--runtime={runtime}", *OPTIONS, timeout)
        started = (paceline.folder / "count").read_text().count("\n")
        if until(run, started):
            break
    return run, started


def logs_of(run):
    return "".join(log.read_text() for log in run.folder.glob("logs/*"))


def test_a_process_that_hangs_on_exit_is_run_again_with_a_warning(paceline):
    run, _ = run_hanging(paceline, [1, 4], lambda run, _: run.code == 0)
    assert (run.code, run.case["outcome"]) == (0, "pass")
    assert run.case["latency"]["median_ns"] > 0
    assert RUN_AGAIN in run.case["warnings"]


def test_two_hangs_in_a_row_fail_the_case(paceline):
    run, started = run_hanging(
        paceline, [3, 4], lambda run, _: "did not exit" in run.out.partition("1 case")[2]
    )
    assert (run.code, run.failure["kind"], started) == (1, "timeout", 4)
    assert run.failure["message"].startswith(f"{TOOL} wrote its results but did not exit\n")
    assert RUN_AGAIN in run.case["warnings"]


@pytest.mark.parametrize("work", [":", '"$tool" "$@"; sed -i "$ d" benchmark.json'], ids=["no", "half a"])
def test_a_hang_before_the_report_is_whole_is_not_run_again(paceline, work):
    run, started = run_hanging(paceline, [3], lambda _, started: started >= 3, work=work)
    assert (run.code, run.failure["kind"], started) == (1, "timeout", 3)
    assert "did not finish within" in run.failure["message"]
    assert RUN_AGAIN not in run.case["warnings"]


def test_a_process_with_a_sanitizer_finding_is_not_run_again(paceline):
    work = '"$tool" "$@"; echo "queue.c:7:3: runtime error: signed integer overflow: 1 + 2147483647" >&2'
    run, started = run_hanging(paceline, [3], lambda run, _: "queue.c" in logs_of(run), work=work)
    assert (run.case["outcome"], started) == ("fail", 3)
    assert "queue.c" in logs_of(run)


def test_a_memory_count_that_hangs_twice_is_only_left_out(paceline):
    wrapper = paceline.script(
        "wrapper", 'case "$*" in *local-sync*statistics*) "$@"; exec sleep 600;; esac; exec "$@"'
    )
    paceline.write("paceline.toml", f"models.add.source = 'add.mlir'\ndevices.box.wrapper = ['{wrapper}']")
    for timeout in RUN_TIMEOUTS:
        run = paceline.run("--trace=off", timeout)
        if run.code == 0 and "did not exit; " in run.out:
            break
    assert run.code == 0 and "its memory is unknown" in run.out
    assert f"{TOOL} wrote its results but did not exit; it was stopped" in run.out


def test_the_hang_does_not_use_up_the_budget_of_a_comparison(paceline):
    steady = timed(paceline, "steady", 'case "$*" in *spin_us*) ms=1.1;; *) ms=1;; esac', TOOLS / TOOL)
    # A change this close to the margin takes more pairs than a comparison is allowed once its budget is spent.
    rule = ["--head-run-flag=--task_worker_spin_us=0", "--threshold=11%", "--margin=12%"]
    for timeout in RUN_TIMEOUTS:
        options = [f"--runtime={hanging(paceline, [6], steady)}", *rule, *OPTIONS]
        budget = timeout.replace("run-timeout", "budget")
        run = paceline("compare", "add.mlir", "add.mlir", *options, timeout, budget)
        if run.code == 0 and run.case["comparisons"][0]["verdict"] == "same":
            break
    assert run.case["comparisons"][0]["verdict"] == "same"
    assert RUN_AGAIN in " ".join(run.out.split())


def test_a_legacy_run_finds_the_report_on_standard_output(paceline):
    export(paceline, "execution")
    for timeout in RUN_TIMEOUTS:
        run = legacy_run(paceline, timeout, tools=hanging(paceline, [1]))
        if run.code == 0:
            break
    assert run.code == 0
    assert RUN_AGAIN in run.err


def test_a_traced_program_that_hangs_on_exit_is_run_again(paceline):
    traced = runtime_of("3.11.0") / "iree/_runtime_libs_tracy"
    for timeout in RUN_TIMEOUTS:
        # Both stay alive the first time, as the capture tool does while its program hangs.
        for tool in (TOOL, "iree-tracy-capture"):
            once = paceline.write(f"{tool}.once", "")
            body = f'{traced / tool} "$@" || exit\nrm {once} 2>/dev/null && exec sleep 600\nexit 0'
            paceline.script(f"traced/{tool}", f"# TRACY_NO_EXIT marks a build with Tracy.\n{body}")
        run = paceline.run("add.mlir", "--iree=3.11.0", "--traced-runtime=traced", timeout)
        if run.code == 0 and run.case["profile"]["status"] == "complete":
            break
    assert run.case["profile"]["status"] == "complete"
    assert RUN_AGAIN in run.case["warnings"]
