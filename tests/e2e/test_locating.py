"""--explain goes from a model that fails to its faulty operations, and cuts out a reproducer."""

import json
import shutil
import signal
import subprocess

import pytest
from conftest import CPU, ROOT, add_case, compiler_of, path_of, wait_until, write_weights

IM2COL = "--flag=--iree-global-opt-use-im2col-for-convs"
NO_MULTI_USE = "--iree-dispatch-creation-fuse-multi-use=false"
CHAIN = """func.func @main(%a: tensor<8x{0}>, %b: tensor<8x{0}>) -> tensor<8x{0}> {{
  %0 = stablehlo.add %a, %b : tensor<8x{0}>
  %1 = stablehlo.{1} %0, %b : tensor<8x{0}>{2}
  %2 = stablehlo.add %1, %a : tensor<8x{0}>
  return %2 : tensor<8x{0}>
}}"""


def chain(paceline, middle, element="f32", location=""):
    return paceline.write(f"{middle}.mlir", CHAIN.format(element, middle, location))


def arguments_for(data, bug, source="model.mlir"):
    folder = data / "bugs" / bug
    values = [f"--input=@{file}" for file in sorted(folder.glob("input*.npy"))]
    target = ["--device=local-sync", "--flag=--iree-llvmcpu-target-cpu=x86-64-v3"]
    return [folder / source, *values, f"--expected=@{folder}/expected.npy", *target, "--explain"]


def fault_of(run):
    return run.case["explanation"]["fault"]


def lines_of(fault):
    return [operation["line"] for operation in fault["operations"]]


def reproduce(run, release="3.14.0", edit=("", "")):
    """Runs the reproducer by itself with stock tools, after an edit of its script and its source."""
    folder = run.folder.parent / "elsewhere"
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(run.folder / fault_of(run)["reproducer"], folder)
    for file in (folder / "repro.sh", folder / "model.mlir"):
        file.write_text(file.read_text().replace(*edit))
    return subprocess.run(folder / "repro.sh", env={"PATH": path_of(release)}, capture_output=True, text=True)


@pytest.mark.slow
def test_a_fault_of_fusion_gets_its_operations_kernel_pass_and_cure(paceline, data):
    run = paceline.run(*arguments_for(data, "im2col-shortcut"), IM2COL)
    fault = fault_of(run)
    assert (run.code, fault["status"], lines_of(fault)) == (1, "located", [22, 23, 24])
    assert fault["kernels"] == ["main$async_dispatch_4_generic_4x4x8_f32"]
    assert fault["phase"] == "dispatch-creation"
    assert fault["pass"] == "iree-dispatch-creation-fuse-multi-use-elementwise-producer"
    assert fault["cure"] == {"flags": [NO_MULTI_USE], "undo": False}
    issue = (run.folder / fault["reproducer"] / "issue.md").read_text()
    for text in (run.out, issue, (run.folder / "report.html").read_text()):
        assert (
            fault["pass"] in text
            and "onnx.Relu (line 22)" in text
            and "To find the faulty operations, run:" not in text
        )
    assert "does not match the expected" in reproduce(run).stdout
    assert reproduce(run, edit=("-o model.vmfb", f"-o model.vmfb {NO_MULTI_USE}")).returncode == 0


@pytest.mark.slow
def test_onnx_runtime_is_a_good_side_and_nodes_have_their_names(paceline, data):
    paceline.borrow("python")
    run = paceline.run(
        data / "bugs/im2col-shortcut/model.onnx", "--reference=onnxruntime", IM2COL, "--explain"
    )
    assert [operation["name"] for operation in fault_of(run)["operations"]] == ["relu_4", "conv_5", "conv_6"]
    assert fault_of(run)["good_side"] == "ONNX Runtime"


@pytest.mark.slow
def test_wrong_code_for_a_sound_kernel_is_not_blamed_on_the_pass_that_formed_it(paceline, data):
    fault = fault_of(paceline.run(*arguments_for(data, "outer-product-o3"), "--flag=--iree-opt-level=O3"))
    assert lines_of(fault) == [16, 17, 18, 19, 20]
    assert fault["kernels"] == ["main$async_dispatch_2_elementwise_broadcast_256x256_f32"]
    assert (fault["phase"], fault["pass"]) == ("executable-targets", None)


@pytest.mark.slow
@pytest.mark.parametrize("control", ["healthy-f16", "healthy-long-sum"])
def test_rounding_is_no_fault_and_its_tolerance_fits(paceline, data, control):
    run = paceline.run(*arguments_for(data, control))
    fault = fault_of(run)
    assert (run.code, fault["status"], fault["reproducer"]) == (1, "rounding", None)
    assert f"--atol={fault['atol']}" in run.out
    assert paceline.run(*arguments_for(data, control), f"--atol={fault['atol']}").code == 0


@pytest.mark.slow
def test_expected_values_that_no_build_gives_blame_no_operation(paceline):
    options = [chain(paceline, "multiply"), "--input=8xf32=1.5", "--input=8xf32=2.5", "--expected=8xf32=11.7"]
    assert "To find the faulty operations, run:" in paceline.run(*options).out
    run = paceline.run(*options, "--explain")
    assert (fault_of(run)["status"], fault_of(run)["operations"]) == ("unknown", [])
    assert "no other build gives the expected values" in run.out


@pytest.mark.slow
def test_a_nan_is_located_without_a_good_side_even_in_a_case_that_passes(paceline, data):
    folder = data / "bugs/det-nan"
    run = paceline.run(folder / "model.mlir", f"--input=@{folder}/input0.npy", "--explain")
    fault = fault_of(run)
    assert (lines_of(fault), fault["kernels"]) == ([26], ["main$async_dispatch_4_elementwise_2_f32"])
    assert "the output has a NaN" in reproduce(run).stdout
    assert paceline.run("add.mlir", "--explain").case["explanation"] is None


@pytest.mark.slow
def test_a_compile_error_gets_its_operations_and_its_executable(paceline, data):
    run = paceline.run(*arguments_for(data, "attention-data-tiling"), "--flag=--iree-opt-data-tiling")
    fault = fault_of(run)
    assert lines_of(fault) == [30, 34]
    assert fault["kernels"] == ["main$async_dispatch_5_elementwise_transpose_DxDx12x32_f32"]
    assert "no basis element may be statically non-positive" in reproduce(run).stderr


@pytest.mark.slow
def test_a_crash_gets_its_operation_and_its_pass(paceline, data):
    run = paceline.run(*arguments_for(data, "empty-sum-crash"), "--iree=3.11.0")
    fault = fault_of(run)
    assert (lines_of(fault), fault["kernels"]) == ([23], [])
    assert (fault["phase"], fault["pass"]) == ("global-optimization", "iree-flow-annotate-dispatches")
    assert reproduce(run, "3.11.0").returncode == 128 + signal.SIGFPE
    assert reproduce(run, "3.14.0").returncode == 0


def test_a_run_that_crashes_is_cut_with_the_values_that_it_had(paceline, data):
    source = (data / "cases/out-of-range-index/model.mlir").read_text()
    source = source.replace("ins(%ids", "ins(%far").replace(
        "return %r", "%s = math.exp %r : tensor<4xf32>\n  return %s"
    )
    source = source.replace("  %empty =", "  %far = arith.muli %ids, %ids : tensor<4xi64>\n  %empty =")
    run = paceline.run(
        paceline.write("far.mlir", source), "--input=8xf32=1", "--input=4xi64=3000000", "--explain"
    )
    assert [operation["op"] for operation in fault_of(run)["operations"]] == ["linalg.generic"]
    assert reproduce(run).returncode == 128 + signal.SIGSEGV


@pytest.mark.slow
@pytest.mark.parametrize("element", ["bf16", "i8", "ui32"])
def test_an_edit_is_located_and_the_reproducer_passes_once_that_is_undone(paceline, element):
    sides = [chain(paceline, middle, element, ' loc("mlp/<b>gate")') for middle in ("multiply", "subtract")]
    run = paceline("compare", *sides, "--explain")
    assert fault_of(run)["operations"] == [{"op": "stablehlo.subtract", "name": "mlp/<b>gate", "line": None}]
    assert "the sources differ in 1 of 3 operations" in run.out and fault_of(run)["blame"] == "source"
    assert "<b>gate" not in (run.folder / "report.html").read_text()
    assert reproduce(run).returncode == 1
    assert reproduce(run, edit=("subtract", "multiply")).returncode == 0


@pytest.mark.slow
def test_tosa_with_a_call_and_a_parameter_is_cut(paceline):
    source = """util.global private @w = #flow.parameter.named<"model"::"w"> : tensor<4xf32>
    func.func private @layer(%x: tensor<4xf32>) -> tensor<4xf32> {
      %w = util.global.load @w : tensor<4xf32>
      %0 = tosa.add %x, %w : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
      return %0 : tensor<4xf32>
    }
    func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
      %0 = tosa.tanh %x : (tensor<4xf32>) -> tensor<4xf32>
      %1 = func.call @layer(%0) : (tensor<4xf32>) -> tensor<4xf32>
      %2 = tosa.exp %1 : (tensor<4xf32>) -> tensor<4xf32>
      return %2 : tensor<4xf32>
    }"""
    sides = [
        paceline.write("old.mlir", source),
        paceline.write("new.mlir", source.replace("tosa.add", "tosa.sub")),
    ]
    run = paceline(
        "compare", *sides, f"--parameters=model={write_weights(paceline, 'w.safetensors', 2)}", "--explain"
    )
    assert lines_of(fault_of(run)) == [4]
    assert [reproduce(run, edit=("tosa.sub", op)).returncode for op in ("tosa.sub", "tosa.add")] == [1, 0]


@pytest.mark.slow
def test_an_operation_planted_in_the_llama_is_located(paceline, external_data):
    llama = external_data / "toy-llama"
    lines = (llama / "toy_llama.mlir").read_text().splitlines()
    lines[1193] = lines[1193].replace("aten.silu", "aten.relu")
    options = [
        f"--parameters=model={llama}/toy_llama.irpa",
        f"--run-flag=@{llama}/prefill.flags",
        "--explain",
    ]
    run = paceline(
        "compare", llama / "toy_llama.mlir", paceline.write("planted.mlir", "\n".join(lines)), *options
    )
    assert lines_of(fault_of(run)) == [1194]


@pytest.mark.slow
def test_a_conformance_case_is_explained_unless_it_is_expected_to_fail(paceline, data):
    shutil.copytree(data / "cases/averagepool-ceil", paceline.folder / "suite/pool")
    add_case(paceline, "known", expected="4")
    config = paceline.write_json("cpu.json", CPU | {"expected_run_failures": ["known"]})
    run = paceline("test", "suite", f"--config={config}", "--iree=3.3.0", "--explain")
    known, pool = sorted(run.record["cases"], key=lambda case: case["id"])
    assert known["explanation"] is None
    assert [operation["op"] for operation in pool["explanation"]["fault"]["operations"]] == [
        "onnx.AveragePool"
    ]


def edit_of(paceline, body, old, new, *inputs):
    """The fault of a function whose operations are on tensors of 4xf32, after `old` is replaced."""
    lines = [f"{line} : tensor<4xf32>" for line in body]
    source = "func.func @main(%a: tensor<4xf32>, %b: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {\n"
    source += "\n".join(lines) + "\nreturn %x, %y : tensor<4xf32>, tensor<4xf32>\n}"
    changed = source
    for before, after in zip(old, new):
        changed = changed.replace(before, after)
    sides = [paceline.write("old.mlir", source), paceline.write("new.mlir", changed)]
    return fault_of(paceline("compare", *sides, *(f"--input=4xf32={one}" for one in inputs), "--explain"))


@pytest.mark.slow
def test_a_harmless_difference_is_not_taken_for_the_cause(paceline):
    body = ["%c = arith.constant dense<3.0>", "%x = arith.mulf %a, %c", "%y = arith.addf %x, %b"]
    assert lines_of(edit_of(paceline, body, ["3.0", "addf"], ["3.00003", "subf"], "1.5", "2.5")) == [4]


@pytest.mark.slow
def test_a_difference_that_is_cancelled_later_is_not_taken_for_the_cause(paceline):
    body = ["%d = arith.subf %a, %b", "%x = math.absf %d", "%y = arith.addf %x, %b"]
    assert lines_of(
        edit_of(paceline, body, ["subf %a, %b", "addf"], ["subf %b, %a", "mulf"], "1.5", "2.5")
    ) == [4]


@pytest.mark.slow
def test_a_harmless_edit_that_brings_out_a_fault_is_blamed_on_iree(paceline):
    new = ROOT / "src/cli/demo/resnet_block.mlir"
    pool = """  %half = torch.operator "onnx.MaxPool"(%2) {torch.onnx.kernel_shape = [1 : si64, 1 : si64],
      torch.onnx.strides = [2 : si64, 2 : si64]} : (!image) -> !half
      %3 = torch.operator "onnx.Conv"(%half, %w1) : (!half, !point) -> !half
    """
    text = new.read_text()
    old = paceline.write("old.mlir", text[: text.index("  %3 =")] + pool + text[text.index("  %4 =") :])
    fault = fault_of(paceline("compare", old, new, IM2COL, "--explain"))
    assert (fault["blame"], fault["cure"]["flags"]) == ("iree", [NO_MULTI_USE])


@pytest.mark.slow
def test_a_mask_does_not_make_a_fault_look_like_rounding(paceline):
    body = ["%x = arith.addf %a, %b", "%y = arith.mulf %b, %b"]
    fault = edit_of(paceline, body, ["addf"], ["subf"], "-1e9 1.5 2.5 3.5", "20.5")
    assert (fault["status"], lines_of(fault)) == ("located", [2])


@pytest.mark.slow
def test_expected_values_that_nothing_gives_do_not_blame_iree(paceline):
    run = paceline.run("add.mlir", "--input=4xf32=1", "--input=4xf32=2", "--expected=4xf32=5", "--explain")
    assert fault_of(run)["blame"] == "unknown"
    assert "check that they are right" in run.out.split("\n\n")[-1]


def test_what_cannot_be_cut_gets_its_reason(paceline):
    source = """func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
      cf.br ^next
    ^next:
      %r = arith.divf %x, %x : tensor<4xf32>
      return %r : tensor<4xf32>
    }"""
    run = paceline.run(
        paceline.write("blocks.mlir", source), "--input=4xf32=0", "--expected=4xf32=1", "--explain"
    )
    assert (run.code, fault_of(run)["status"]) == (1, "unknown")
    assert "main branches between blocks" in run.out


def compiler_that(paceline, behaviour):
    """The real tools, behind a shell fragment that has the source as model.mlir."""
    tools = compiler_of("3.14.0") / "iree/compiler/_mlir_libs"
    paceline.script("bin/iree-compile", f'{behaviour}\nexec {tools}/iree-compile "$@"')
    (paceline.folder / "bin/iree-opt").symlink_to(tools / "iree-opt")
    return "--compiler=./bin"


def test_a_compile_that_runs_out_of_memory_is_cut(paceline):
    hog = "grep -qs subtract model.mlir && exec python3 -c 'import time; x = b\"x\" * 10**9; time.sleep(99)'"
    run = paceline.run(
        chain(paceline, "subtract"), compiler_that(paceline, hog), "--memory-limit=700MB", "--explain"
    )
    assert (run.failure["kind"], lines_of(fault_of(run))) == ("out-of-memory", [3])


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["interrupt", "budget"])
def test_a_search_that_is_cut_short_leaves_its_smallest_reproducer(paceline, ending):
    compiler = compiler_that(
        paceline,
        f"""if grep -qs subtract model.mlir; then
          [ "$(grep -c stablehlo model.mlir)" = 1 ] && touch {paceline.folder}/hung && sleep 600
          kill -SEGV $$
        fi""",
    )
    budget = "--search-budget=10s" if ending == "budget" else "--search-budget=10m"
    process = paceline.start("run", chain(paceline, "subtract"), compiler, "--explain", budget, "--out=out")
    wait_until((paceline.folder / "hung").exists)
    assert json.loads((paceline.folder / "out/results.json").read_text())["cases"][0]["outcome"] == "fail"
    if ending == "interrupt":
        process.send_signal(signal.SIGINT)
    run = paceline.finish(process)
    assert lines_of(fault_of(run)) == [2, 3] and "ended the search" in run.out
    assert "stablehlo.subtract" in (run.folder / fault_of(run)["reproducer"] / "model.mlir").read_text()
