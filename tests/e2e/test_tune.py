"""`tune` recommends only flags whose outputs match, and whose gain fresh pairs have confirmed."""

import re
import shlex

import pytest
from conftest import path_of, timed_runtime
from test_floors import MATMUL

IM2COL = "--iree-global-opt-use-im2col-for-convs"
CACHING = "--device_allocator=caching"
QUICK = ["--device=local-sync", "--budget=1ms"]
ZEROS = """func.func @main(%a: tensor<64xf32>) -> tensor<64xf32> {
  %r = arith.subf %a, %a : tensor<64xf32>
  return %r : tensor<64xf32>
}"""


def trials_of(run):
    return {trial["name"]: trial for trial in run.case["tuning"]["tried"]}


def favouring_the_allocator(paceline):
    """A real runtime, whose reports say that the caching allocator halves the time and nothing else matters."""
    return "--runtime=" + timed_runtime(paceline, "runtime", 'case "$*" in *=caching*) ms=1;; *) ms=2;; esac')


def test_a_module_gets_the_runtimes_flags_with_a_confirmed_ratio(paceline):
    paceline("build", "add.mlir", "--device=local-sync", "--out=bundle")
    run = paceline("tune", "bundle", "--budget=1ms", "--trace=off", favouring_the_allocator(paceline))
    tuning = run.case["tuning"]
    assert (run.code, tuning["flags"], tuning["run_flags"], tuning["compiles"]) == (0, [], [CACHING], 0)
    assert tuning["low"] <= tuning["ratio"] == 0.5 <= tuning["high"] and tuning["pairs"] >= 7
    assert tuning["tuned"]["verification"]["status"] == "match"
    assert "is 2.00x faster with" in run.out and "only the runtime's flags were tried" in run.out
    assert paceline("report", run.folder).out == run.out


def test_a_case_that_fails_as_given_is_not_tuned(paceline):
    run = paceline("tune", "add.mlir", "--expected=4xf32=77", *QUICK)
    assert (run.code, run.case["tuning"]) == (1, None) and "was not tuned" in run.out


@pytest.mark.slow
def test_nothing_is_recommended_if_no_check_could_have_failed(paceline):
    source = paceline.write("zeros.mlir", ZEROS)
    run = paceline("tune", source, *QUICK, "--trace=off", favouring_the_allocator(paceline))
    assert (run.code, run.case["tuning"]["run_flags"]) == (0, [])
    assert trials_of(run)["caching"]["status"] == "unchecked" and "could not be checked" in run.out


@pytest.mark.slow
def test_nothing_helped_is_an_answer_and_an_unknown_flag_is_shown_to_fail(paceline):
    runtime = "--runtime=" + timed_runtime(paceline, "runtime", "ms=1")
    run = paceline("tune", "add.mlir", *QUICK, "--trace=off", runtime, "--try-flag=--iree-no-such-flag")
    tuning = run.case["tuning"]
    assert (run.code, tuning["flags"], tuning["run_flags"], tuning["complete"]) == (0, [], [], True)
    assert "nothing helped." in run.out
    assert trials_of(run)["--iree-no-such-flag"]["status"] == "failed"
    assert "the compiler has no flag --iree-no-such-flag" in run.out
    assert trials_of(run)["channels-last"]["status"] == "same"


@pytest.mark.slow
def test_the_flags_of_a_slow_target_can_be_pasted_and_give_the_tuned_module(paceline, data):
    source = data / "cases/matmul-512/model.mlir"
    generic = ["--iree-hal-target-device=local", "--iree-hal-local-target-device-backends=llvm-cpu"]
    suite = (
        f"models.m.source = '{source}'\ndevices.d.driver = 'local-sync'\n[targets.old]\nflags = {generic}\n"
    )
    run = paceline("tune", paceline.write("paceline.toml", suite), "--budget=1ms")
    tuning = run.case["tuning"]
    assert "--iree-llvmcpu-target-cpu=host" in tuning["flags"] and tuning["high"] < 1
    assert tuning["compiles"] < 10
    for case in (run.case, tuning["tuned"]):
        assert sum(kernel["flops"] for kernel in case["kernels"]) == 2 * 512**3
    paceline.write("paceline.toml", suite + re.search(r"\[targets.tuned\].*?\n +\]\n", run.out, re.DOTALL)[0])
    pasted = paceline.run("--target=tuned").case
    assert pasted["setup"]["module_sha256"] == tuning["tuned"]["setup"]["module_sha256"]


def tune_miscompiled(paceline, data):
    folder = data / "bugs/im2col-shortcut"
    arguments = [folder / "model.mlir", f"--input=@{folder}/input0.npy", f"--try-flag={IM2COL}"]
    return paceline("tune", *arguments, *QUICK, "--flag=--iree-llvmcpu-target-cpu=x86-64-v3", "--trace=off")


@pytest.mark.slow
def test_a_miscompiling_flag_is_reported_and_never_recommended_alone(paceline, data):
    run = tune_miscompiled(paceline, data)
    wrong = trials_of(run)[IM2COL]
    assert (run.code, wrong["status"], wrong["ratio"]) == (0, "wrong", None)
    assert trials_of(run)[f"{IM2COL}+single-use-fusion"]["status"] == "timed"
    assert run.case["tuning"]["flags"] != [IM2COL]
    assert wrong["command"] in run.out


@pytest.mark.long
def test_the_command_for_a_wrong_candidate_locates_its_fault(paceline, data):
    wrong = trials_of(tune_miscompiled(paceline, data))[IM2COL]
    located = paceline(*shlex.split(wrong["command"])[1:])
    assert [one["line"] for one in located.case["explanation"]["fault"]["operations"]] == [22, 23, 24]


@pytest.mark.slow
def test_a_search_obeys_its_budget_and_goes_on_where_it_stopped(paceline, data):
    arguments = ["tune", data / "cases/matmul-512/model.mlir", *QUICK, "--trace=off"]
    first = paceline(*arguments, "--search-budget=1ms")
    tuning = first.case["tuning"]
    assert (first.code, tuning["complete"], tuning["flags"], tuning["compiles"]) == (0, False, [], 0)
    assert "unfinished" in first.out and "nothing helped" not in first.out
    process = paceline.start(*arguments)
    while not re.search(r": \S+ (faster|slower)$", process.stderr.readline()):
        assert process.poll() is None
    process.terminate()
    stopped = paceline.finish(process)
    timed = {name: trial["ratio"] for name, trial in trials_of(stopped).items() if trial["ratio"]}
    assert timed and not stopped.case["tuning"]["complete"]
    resumed = paceline(*arguments)
    assert "resuming" in resumed.err and resumed.case["tuning"]["complete"]
    assert all(trials_of(resumed)[name]["ratio"] == ratio for name, ratio in timed.items())
    assert "resuming" not in paceline(*arguments, "--search-budget=1ms").err


@pytest.mark.long
def test_the_toy_llama_gets_nothing_that_fresh_pairs_do_not_confirm(paceline, external_data):
    llama = external_data / "toy-llama"
    call = [f"--parameters=model={llama}/toy_llama.irpa", f"--run-flag=--flagfile={llama}/prefill.flags"]
    run = paceline("tune", llama / "toy_llama.mlir", *call, *QUICK)
    tuning, trials = run.case["tuning"], trials_of(run).values()
    assert run.code == 0 and tuning["complete"] and any(trial["ratio"] for trial in trials)
    is_confirmed = tuning["high"] is not None and tuning["high"] < 1 / 1.01
    assert is_confirmed or not (tuning["flags"] or tuning["run_flags"])


@pytest.mark.long
@pytest.mark.parametrize("release", ["3.11.0", "3.14.0"])
def test_accuracy_is_traded_on_request_and_still_held_to_the_tolerance(paceline, release):
    source = paceline.write("matmul.mlir", MATMUL.format(16))
    run = paceline("tune", source, *QUICK, f"--iree={release}", "--trade-accuracy", "--trace=off")
    lossy = [trial for name, trial in trials_of(run).items() if "bf16" in name]
    assert lossy and all(trial["status"] in ("wrong", "same") for trial in lossy)
    assert lossy[0]["status"] == "wrong" and "--atol" in run.out


@pytest.mark.long
def test_an_old_release_is_given_only_flags_that_it_has(paceline, data):
    run = paceline("tune", data / "cases/matmul-512/model.mlir", *QUICK, "--trace=off", PATH=path_of("3.1.0"))
    assert run.code == 0 and trials_of(run)["no-tiling"]["status"] == "timed"
    assert not any("Unknown command line" in trial["reason"] for trial in trials_of(run).values())


@pytest.mark.slow
def test_on_a_gpu_driver_the_recipes_are_called_untested(paceline):
    run = paceline("tune", "add.mlir", "--device=vulkan", "--budget=1ms", "--trace=off")
    assert run.code == 0 and "untested" in run.out and set(trials_of(run)) == {"O3", "caching"}
