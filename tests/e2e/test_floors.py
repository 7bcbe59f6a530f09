"""--explain gives each kernel of a model that works its operations, bytes, floor and layers."""

import shutil

import pytest
from conftest import RELEASES, ROOT, timed_runtime
from test_sequences import SUITE as SEQUENCE

EXPLAIN = ["--device=local-sync", "--explain"]
MATMUL = """func.func @main(%a: tensor<{0}x64xf32>, %b: tensor<64x32xf32>, %c: tensor<{0}x32xf32>) -> tensor<{0}x32xf32> {{
  %r = linalg.matmul ins(%a, %b : tensor<{0}x64xf32>, tensor<64x32xf32>) outs(%c : tensor<{0}x32xf32>) -> tensor<{0}x32xf32> loc("dense")
  return %r : tensor<{0}x32xf32>
}}"""
MATMUL_INPUTS = ["--input=48x64xf32=random", "--input=64x32xf32=random", "--input=48x32xf32=0"]
CONVOLUTION = """func.func @main(%x: tensor<1x17x17x4xf32>, %w: tensor<3x3x4x16xf32>) -> tensor<1x8x8x16xf32> {
  %zero = arith.constant dense<0.0> : tensor<1x8x8x16xf32>
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>} ins(%x, %w : tensor<1x17x17x4xf32>, tensor<3x3x4x16xf32>) outs(%zero : tensor<1x8x8x16xf32>) -> tensor<1x8x8x16xf32>
  return %r : tensor<1x8x8x16xf32>
}"""
# The first kernel runs as often as an input says, and the size of the second is an input too.
DATA_DECIDES = """func.func @main(%x: tensor<256xf32>, %n: tensor<i32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = tensor.extract %n[] : tensor<i32>
  %size = arith.index_cast %count : i32 to index
  %r = scf.for %i = %c0 to %size step %c1 iter_args(%y = %x) -> tensor<256xf32> {
    %z = math.sin %y : tensor<256xf32> loc("looped")
    scf.yield %z : tensor<256xf32>
  }
  %part = tensor.extract_slice %r[0] [%size] [1] : tensor<256xf32> to tensor<?xf32>
  %e = math.exp %part : tensor<?xf32> loc("open")
  return %e : tensor<?xf32>
}"""


def total(case, key):
    return sum(kernel[key] for kernel in case["kernels"])


def check_floors(case):
    """Every kernel has a floor, and none is shown more than 10% above the peak."""
    # A floor is capped at its kernel's time, so only this warning shows that one was too high.
    assert not any("beat the device's measured peak" in warning for warning in case["warnings"])
    for kernel in case["kernels"]:
        assert kernel["floor_ns"] <= 1.1 * kernel["time_ns"], kernel
        assert 1e9 * kernel["flops"] / kernel["time_ns"] <= 1.1 * case["peaks"]["flops_per_second"], kernel


def test_a_convolution_has_its_hand_count_and_the_module_and_its_compile_stay_as_they_were(paceline):
    source = paceline.write("conv.mlir", CONVOLUTION)
    plain = paceline.run(source, "--device=local-sync").case
    assert (plain["kernels"][0]["flops"], plain["peaks"]) == (None, None)
    run = paceline.run(source, *EXPLAIN)
    (kernel,) = run.case["kernels"]
    assert kernel["flops"] == 2 * (8 * 8 * 16) * (3 * 3 * 4)
    assert kernel["bytes"] == 4 * (17 * 17 * 4 + 3 * 3 * 4 * 16 + 8 * 8 * 16)
    assert kernel["layers"] == ["conv.mlir:3"]
    check_floors(run.case)
    assert run.code == 0 and "has the most to gain" in run.out and "conv.mlir:3" in run.out
    assert run.case["compile"] == plain["compile"] | {"cached": True}
    assert run.case["setup"] == plain["setup"]
    afresh = paceline.run(source, *EXPLAIN, "--no-cache", "--search-budget=1ms").case
    assert afresh["setup"]["module_sha256"] == plain["setup"]["module_sha256"]
    assert afresh["kernels"][0]["flops"] is None
    assert any("--search-budget ran out" in warning for warning in afresh["warnings"])


@pytest.mark.slow
@pytest.mark.parametrize("release", [RELEASES[0], RELEASES[-1]])
def test_a_dynamic_matmul_has_the_hand_count_of_its_call_on_old_and_new_releases(paceline, release):
    source = paceline.write("matmul.mlir", MATMUL.format("?"))
    flags = [f"--iree={release}", "--flag=--iree-opt-data-tiling=false"]
    case = paceline.run(source, *MATMUL_INPUTS, *EXPLAIN, *flags).case
    (kernel,) = [kernel for kernel in case["kernels"] if "matmul" in kernel["name"]]
    assert (kernel["flops"], kernel["layers"]) == (2 * 48 * 64 * 32, ["dense"])
    assert kernel["bytes"] == 4 * (48 * 64 + 64 * 32 + 2 * 48 * 32)
    check_floors(case)


@pytest.mark.slow
def test_the_probe_is_kept_and_is_made_again_when_a_kernel_beats_it(paceline, data):
    source = data / "cases/matmul-512/model.mlir"
    arguments = [source, *EXPLAIN, "--flag=--iree-global-opt-data-tiling"]
    crawling = paceline.run(*arguments, "--runtime=" + timed_runtime(paceline, "slow", "ms=1000"))
    assert total(crawling.case, "flops") == 2 * 512**3
    kernel = crawling.case["kernels"][0]
    assert kernel["floor_ns"] == kernel["time_ns"] and "beat the device's measured peak" in crawling.out
    case = paceline.run(*arguments).case
    check_floors(case)
    assert paceline.run("add.mlir", *EXPLAIN).case["peaks"] == case["peaks"]
    assert paceline.run("add.mlir", "--device=local-task", "--explain").case["peaks"] != case["peaks"]


@pytest.mark.long
def test_a_gpu_driver_is_probed_too(paceline):
    case = paceline.run(paceline.write("conv.mlir", CONVOLUTION), "--device=vulkan", "--explain").case
    assert total(case, "flops") == 2 * (8 * 8 * 16) * (3 * 3 * 4)
    check_floors(case)


@pytest.mark.slow
def test_what_data_decides_is_counted_only_where_the_profile_tells(paceline):
    source = paceline.write("loop.mlir", DATA_DECIDES)
    run = paceline.run(source, "--input=256xf32=1", "--input=i32=7", *EXPLAIN)
    kernels = {kernel["layers"][0]: kernel for kernel in run.case["kernels"] if kernel["layers"]}
    assert (kernels["looped"]["calls"], kernels["looped"]["flops"]) == (7, 7 * 256)
    assert [kernels["open"][key] for key in ("flops", "bytes", "floor_ns")] == [None] * 3
    assert "unknown" in run.out


@pytest.mark.slow
def test_a_sequence_counts_all_its_calls_and_a_module_says_what_it_lacks(paceline, data):
    paceline.write("paceline.toml", SEQUENCE)
    shutil.copy(data / "cases/key-cache/model.mlir", paceline.folder)
    case = paceline.run("--explain").case
    repeated = [kernel for kernel in case["kernels"] if kernel["name"].startswith("append")]
    assert repeated and all(kernel["calls"] == 3 and kernel["bytes"] % 3 == 0 for kernel in repeated)
    paceline("build", "--out=bundle")
    run = paceline.run("bundle", "--explain")
    assert run.code == 0 and "counting needs the model's source" in run.out


@pytest.mark.slow
def test_a_comparison_names_the_layers_of_the_kernel_that_changed(paceline):
    paceline.write("small.mlir", MATMUL.format(256))
    paceline.write("large.mlir", MATMUL.format(2048))
    for base, head in [("small", "large"), ("large", "small")]:
        run = paceline("compare", f"{base}.mlir", f"{head}.mlir", *EXPLAIN, "--search-budget=10s")
        assert run.case["kernels"][0]["layers"] == ["dense"] and "(from dense)" in run.out


def test_a_run_of_several_targets_ends_with_their_ranking(paceline):
    paceline.write("matmul.mlir", MATMUL.format(256))
    suite = """models.m.source = 'matmul.mlir'
    targets.native.flags = []
    targets.interpreted.flags = ['--iree-hal-local-target-device-backends=vmvx']"""
    run = paceline.run(paceline.write("paceline.toml", suite))
    fast, slow = (run.cases[f"m/{name}/local"]["latency"]["median_ns"] for name in ("native", "interpreted"))
    assert (
        f"the fastest target is native (unchecked). It is:\n  {slow / fast:.{2 if slow < 9.995 * fast else 0}f}x faster than interpreted"
        in run.out
    )


@pytest.fixture
def real_models(paceline):
    paceline.borrow("python", "downloads")
    return ROOT / "benchmarks/tuning"


@pytest.mark.slow
def test_the_small_mobilenet_has_its_hand_count(paceline, real_models):
    case = paceline.run(real_models, "--model=mobilenet", *EXPLAIN).case
    # The outputs of each convolution, the products in one output, and whether a Clip follows.
    layers = [
        (16 * 56 * 56, 27, True),
        (96 * 56 * 56, 16, True),
        (96 * 28 * 28, 9, True),
        (32 * 28 * 28, 96, False),
        (192 * 28 * 28, 32, True),
        (192 * 28 * 28, 9, True),
        (32 * 28 * 28, 192, False),
        (100, 32, False),
    ]
    multiply_adds = sum(outputs * products for outputs, products, _ in layers)
    biases_and_clips = sum(outputs * (3 if clips else 1) for outputs, _, clips in layers)
    shortcut_and_mean = 2 * 32 * 28 * 28 + 32
    assert multiply_adds == 20_249_216
    assert total(case, "flops") == 2 * multiply_adds + biases_and_clips + shortcut_and_mean
    assert ["/block2/depthwise", "/block2/depthwise/relu6"] in [one["layers"] for one in case["kernels"]]
    check_floors(case)


@pytest.mark.long
def test_minilm_has_the_node_names_of_all_its_layers(paceline, real_models):
    run = paceline.run(real_models, "--model=minilm", *EXPLAIN)
    named = {layer for kernel in run.case["kernels"] for layer in kernel["layers"]}
    assert {f"/encoder/layer.{i}/output/dense/MatMul" for i in range(6)} <= named
    assert "/encoder/layer.0/" in run.out
    matmuls = 6 * 2 * 128 * (4 * 384 * 384 + 2 * 384 * 1536 + 2 * 128 * 384)
    assert matmuls < total(run.case, "flops") < 1.02 * matmuls
    check_floors(run.case)
