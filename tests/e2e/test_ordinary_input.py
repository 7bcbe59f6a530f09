"""Models, values and paths as people have them either work, or get a message with the true cause."""

import numpy as np
import pytest
from conftest import ADD, in_own_mounts, stored_run, write_safetensors

SUM = ["--input=4xf32=1", "--input=4xf32=2", "--expected=4xf32=3"]


def matches(run):
    return run.code == 0 and run.case["verification"]["status"] == "match"


def refusal(run):
    assert run.code == 2
    return run.failure["message"]


def test_an_at_sign_in_the_path_of_a_module(paceline):
    assert paceline("build", "add.mlir", *SUM, "--out=job@2").code == 0
    run = paceline.run("job@2")
    assert matches(run) and run.case["kernels"]


def test_a_literal_that_is_too_long_for_a_command_line(paceline):
    paceline.write("big.mlir", ADD.replace("4xf32", "30000xf32"))
    numbers = ["30000xf32=" + " ".join(map(str, range(first, first + 30000))) for first in (0, 1)]
    values = f"inputs = ['{numbers[0]}', '30000xf32=1']\nexpected = ['{numbers[1]}']"
    assert matches(paceline.run(paceline.write("s.toml", f"[models.big]\nsource = 'big.mlir'\n{values}")))


def test_a_path_through_latest_means_the_run_before(paceline):
    repro = paceline.run("add.mlir", *SUM[:2], "--expected=4xf32=9").case["repro"]
    assert matches(paceline.run(f"paceline-out/latest/{repro}/model.mlir", *SUM))


@pytest.mark.parametrize("line_end", ["\n", "\r"], ids=["LF", "CR"])
@pytest.mark.parametrize("form", ["@", "--flagfile="])
def test_a_flag_file_is_read_by_lines(paceline, form, line_end):
    np.save(paceline.write("o'b/README", "").with_name("x.npy"), np.ones(4, np.float32))
    lines = ["--input=4xf32=1.5 -2 3 4", "--input=@o'b/x.npy", "--expected_output=4xf32=2.5 -1 4 5", ""]
    paceline.write("io.flags", line_end.join(lines))
    assert matches(paceline.run("add.mlir", f"--run-flag={form}io.flags", "--trace=off"))


def test_endings_in_upper_case(paceline):
    assert matches(paceline.run(paceline.write("model.MLIR", ADD), *SUM, "--trace=off"))
    record = paceline.write("results.JSON", stored_run(1, {"m/cpu/local": 1000}))
    assert paceline("compare", record, record).case["comparisons"][0]["ratio"] == 1


def test_values_from_safetensors(paceline):
    write_safetensors(paceline, "in.safetensors", a=[1, 2, 3, 4], b=[5, 5, 5, 5])
    write_safetensors(paceline, "out.safetensors", sum=[6, 7, 8, 9])
    run = ["add.mlir", "--trace=off", "--expected=@out.safetensors"]
    assert matches(paceline.run(*run, "--input=*in.safetensors"))
    assert matches(paceline.run(*run, "--input=@in.safetensors::b", "--input=@in.safetensors::a"))
    assert paceline.run(*run, "--input=@in.safetensors::a", "--input=@in.safetensors::a").code == 1
    assert "name one, as in @in.safetensors::a" in refusal(paceline.run(*run, "--input=@in.safetensors"))


def test_values_from_a_parameter_archive(paceline, data):
    archive = data / "archives/values.irpa"  # a is stored as data, and b as a splat; both are ones
    run = ["add.mlir", "--trace=off", f"--input=@{archive}::a"]
    assert matches(paceline.run(*run, "--input=4xf32=0", f"--expected=4xf32=@{archive}::b"))
    assert paceline.run(*run, f"--input=@{archive}::b", f"--expected=4xf32=@{archive}::b").code == 1
    other_size = paceline.run(*run, "--input=4xf32=0", f"--expected=5xf32=@{archive}::b")
    assert "has 16 bytes, but 5xf32 needs 20" in refusal(other_size)


def test_a_result_of_packed_integers(paceline):
    narrow = "%r = arith.fptosi %a : tensor<8xf32> to tensor<8xi4>\nreturn %r : tensor<8xi4>"
    paceline.write("i4.mlir", f"func.func @f(%a: tensor<8xf32>) -> tensor<8xi4> {{ {narrow} }}")
    assert paceline.run("i4.mlir", "--trace=off").code == 0
    assert matches(paceline.run("i4.mlir", "--trace=off", "--input=8xf32=3", "--expected=8xi4=3"))


def test_npy_files_of_ml_dtypes(paceline, data):
    case = data / "cases/narrow-types"
    rest = [f"--input=8xi4=@{case}/c.bin", *[f"--expected=@{case}/sum.npy"] * 2, "--trace=off"]
    for a, b in [("", ""), ("8xbf16=", "8xf8E4M3FN=")]:
        inputs = [f"--input={a}@{case}/a.npy", f"--input={b}@{case}/b.npy"]
        assert matches(paceline.run(case / "model.mlir", *inputs, *rest))


@pytest.mark.parametrize(("model", "result"), [("plain", "doubled"), ("torch", "squared")])
def test_f64_gets_the_flag_that_keeps_it(paceline, data, model, result):
    case = data / "cases/f64-demoted"
    run = [
        case / f"{model}.mlir",
        f"--input=@{case}/x.npy",
        f"--expected=@{case}/{result}.npy",
        "--trace=off",
    ]
    cure = "--flag=--iree-input-demote-f64-to-f32=false"
    assert cure in refusal(paceline.run(*run))
    assert matches(paceline.run(*run, cure))


def test_elided_weights_are_bad_input(paceline, data):
    assert "is incomplete" in refusal(paceline.run(data / "cases/elided-weights/model.mlir"))


def test_an_argument_that_is_a_buffer(paceline, data):
    model = data / "cases/output-storage/model.mlir"
    assert paceline.run(model, "--trace=off").code == 0
    assert "as in '&4x4xcf64'" in refusal(paceline.run(model, "--input=4x4xcf64=random", "--input=4x4xcf64"))


@pytest.mark.parametrize(
    "devices",
    [["--device=local-task,local-task"], ["--device=local-task"] * 2, ["--run-flag=--device=local-task"] * 2],
)
def test_a_module_on_two_devices(paceline, data, devices):
    flags = [
        "--flag=--iree-hal-target-device=first=local[0]",
        "--flag=--iree-hal-target-device=second=local[1]",
        "--flag=--iree-hal-local-target-device-backends=llvm-cpu",
    ]
    values = ["--input=256xf32=3", "--expected=256xf32=18", "--trace=off"]
    assert matches(paceline.run(data / "cases/two-devices/model.mlir", *flags, *devices, *values))


def test_the_files_that_the_compiler_dumps(paceline, data):
    benchmark = data / "cases/executable-dump/benchmark.mlir"
    for options in ([], ["--benchmark-flag=--batch_size=64"]):
        run = paceline.run(benchmark, *options)
        assert (run.code, run.case["compile"]["dispatch_count"]) == (0, None)
        assert run.case["latency"] and "compiled for a target already" in run.out

    run = paceline.run(benchmark.with_name("executable.mlir"))
    assert (run.code, run.case["latency"]) == (0, None)
    assert run.case["compile"]["module_bytes"] > 0 and "compiled but not run" in run.out


def test_a_function_without_kernels_says_so(paceline):
    model = paceline.write(
        "same.mlir", "func.func @f(%a: tensor<4xf32>) -> tensor<4xf32> { return %a : tensor<4xf32> }"
    )
    assert paceline.run(model).case["profile"]["reason"] == "it has no kernels"


def test_a_read_only_working_folder_is_told_of_out(paceline):
    paceline.write("here/README", "")
    paceline.prefix = in_own_mounts('mount -t tmpfs -o ro none here && cd here && exec "$@"')
    assert "name a folder for the results with --out" in paceline.run("../add.mlir").err


def test_a_tensor_that_does_not_fit_in_memory_costs_only_its_case(paceline):
    paceline.write(
        "same.mlir", "func.func @f(%a: tensor<?xf32>) -> tensor<?xf32> { return %a : tensor<?xf32> }"
    )
    large = "models.large = { source = 'same.mlir', inputs = ['2000000000xf32=random'] }"
    paceline.write(
        "paceline.toml", f"models.add.source = 'add.mlir'\n{large}\ndevices.sync.driver = 'local-sync'"
    )
    paceline.prefix = ["sh", "-c", 'ulimit -v 6000000; exec "$@"', "sh"]
    run = paceline.run("--trace=off")
    assert (run.code, run.cases["add/cpu/sync"]["outcome"]) == (3, "pass")
    assert "ran out of memory for this case" in run.cases["large/cpu/sync"]["failure"]["message"]
