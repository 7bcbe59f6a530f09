"""IREE's real CUDA and HIP drivers, on the stand-ins of tests/stand_ins/gpu.hpp. Those compute nothing."""

import json
import subprocess
import uuid
from pathlib import Path

import pytest
from conftest import STAND_INS, add_case, runtime_of, tools_of

H100, L4 = "NVIDIA H100 80GB HBM3", "NVIDIA L4"
MI300, RADEON = "AMD Instinct MI300X", "AMD Radeon RX 7900 XTX"
TWO_KERNELS = """func.func @net(%a: tensor<32x32xf32>) -> tensor<32x32xf32> {
  %zero = arith.constant dense<0.0> : tensor<32x32xf32>
  %sum = arith.addf %a, %a : tensor<32x32xf32>
  %kept = util.optimization_barrier %sum : tensor<32x32xf32>
  %r = linalg.matmul ins(%kept, %a : tensor<32x32xf32>, tensor<32x32xf32>) outs(%zero : tensor<32x32xf32>) -> tensor<32x32xf32>
  return %r : tensor<32x32xf32>
}"""
FALLBACK = 'fallback = { target = "cpu", device = "local" }'


@pytest.fixture
def gpus(paceline):
    paceline.env["LD_LIBRARY_PATH"] = str(STAND_INS)
    paceline.write("net.mlir", TWO_KERNELS)
    return paceline


def write_suite(paceline, driver, more=""):
    device = f'[devices.gpu]\ndriver = "{driver}"\ntargets = ["{driver.split(":")[0]}"]\n{more}'
    paceline.write("paceline.toml", 'models.add.source = "add.mlir"\n' + device)


def kernels_by_time(case):
    return [
        ("matmul" in kernel["name"], kernel["calls"])
        for kernel in sorted(case["kernels"], key=lambda kernel: kernel["time_ns"])
    ]


@pytest.mark.parametrize(
    ("driver", "release", "name"),
    [("cuda", "3.14.0", H100), ("hip", "3.14.0", MI300), ("hip", "3.1.0", MI300)],
)
def test_a_gpu_is_named_timed_and_has_a_kernel_table(gpus, driver, release, name):
    run = gpus.run("net.mlir", f"--device={driver}", f"--iree={release}", GPU_MATMUL_US="20000")
    assert (run.code, run.case["machine"], run.case["profile"]["source"]) == (0, name, "tracy")
    assert kernels_by_time(run.case) == [(False, 1), (True, 1)]
    assert run.case["latency"]["median_ns"] > 20e6


def test_the_stand_in_cannot_pass_for_a_gpu_that_computes(gpus):
    run = gpus.run("add.mlir", "--device=cuda", "--reference=cpu")
    assert (run.code, run.failure["kind"]) == (1, "mismatch")


@pytest.mark.parametrize(
    ("driver", "more", "env", "name", "used"),
    [
        ("cuda", 'run_flags = ["--cuda_default_index=1"]', {}, L4, "1"),
        ("cuda", "", {"OMPI_COMM_WORLD_LOCAL_RANK": "1"}, L4, "1"),
        ("cuda", 'run_flags = ["--cuda_default_index_from_mpi=false"]\nenv.PMI_RANK = 1', {}, H100, "0"),
        ("cuda:1", "", {}, L4, "1"),
        ("cuda://0", 'run_flags = ["--cuda_default_index=1"]', {}, H100, "0"),
        ("hip", 'run_flags = ["--hip_default_index=1"]', {}, RADEON, "1"),
        (
            "hip",
            f'run_flags = ["--hip_dylib_path={STAND_INS}"]\n{FALLBACK}',
            {"LD_LIBRARY_PATH": ""},
            MI300,
            "0",
        ),
        ("hip://0,1", 'expect = "*MI300X*"', {}, f"{MI300} + {RADEON}", "01"),
    ],
)
def test_the_recorded_gpu_is_the_one_that_ran(gpus, driver, more, env, name, used):
    write_suite(gpus, driver, more)
    log = gpus.folder / "opened"
    architecture = ["--flag=--iree-rocm-target=gfx942"] if "," in driver else []
    run = gpus.run("--trace=off", *architecture, GPU_LOG=str(log), **env)
    assert (run.code, run.case["device"]["name"], run.case["machine"]) == (0, name, name)
    assert set(log.read_text().split()) == set(used)


def test_expect_holds_the_gpu_that_flags_choose(gpus):
    write_suite(gpus, "cuda", 'expect = "*H100*"')
    run = gpus.run("--run-flag=--cuda_default_index=1")
    assert run.code == 3 and L4 in run.failure["message"]


def test_a_gpu_without_a_name_never_gets_the_label_of_the_cpu(gpus):
    run = gpus.run("add.mlir", "--device=cuda://7")
    assert (run.code, run.failure["kind"], run.case["machine"]) == (3, "unsupported", "cuda://7")


@pytest.mark.parametrize(
    ("driver", "fault", "advice"),
    [
        ("cuda", "GPU_INIT_ERROR=803", "reboot"),
        ("cuda", "GPU_OPEN_ERROR=46", "busy"),
        ("cuda", "GPU_OPEN_ERROR=2", "busy"),
        ("cuda", "GPU_LOAD_ERROR=222", "driver is too old"),
        ("hip", "GPU_INIT_ERROR=999", "does not start"),
        ("hip", "GPU_OPEN_ERROR=2", "busy"),  # at which 3.14.0 crashes
    ],
)
def test_a_broken_or_busy_gpu_is_an_error_and_has_no_fallback(gpus, driver, fault, advice):
    write_suite(gpus, driver, FALLBACK)
    run = gpus.run(**dict([fault.split("=")]))
    assert (run.code, run.case["outcome"], run.case.get("measured_on")) == (3, "error", None)
    assert advice in run.failure["message"] and run.case["machine"] in (driver, H100, MI300)


@pytest.mark.parametrize(
    ("driver", "lack"),
    [
        ("cuda", "GPU_INIT_ERROR=100"),
        ("cuda", "GPU_COUNT=0"),
        ("hip://2", "GPU_COUNT=2"),
        ("hip", "GPU_INIT_ERROR=100"),
    ],
)
def test_a_gpu_that_is_not_there_has_its_fallback(gpus, driver, lack):
    write_suite(gpus, driver, FALLBACK)
    run = gpus.run("--trace=off", **dict([lack.split("=")]))
    assert (run.code, run.case["measured_on"]) == (0, "add/cpu/local")


def test_vulkan_drivers_that_find_no_gpu_have_their_fallback(paceline):
    write_suite(paceline, "vulkan", FALLBACK)
    radeon = next(Path("/usr/share/vulkan/icd.d").glob("radeon_icd*.json"))
    run = paceline.run("--trace=off", VK_ICD_FILENAMES=str(radeon))
    assert run.code == 0 and (run.case.get("measured_on") or "Radeon" in run.case["machine"])


def test_a_driver_that_crashes_when_it_is_asked_is_not_taken_for_another_gpu(gpus):
    wrapper = gpus.script("crash", 'case "$*" in *--dump_devices*) kill -SEGV $$;; esac; exec "$@"')
    write_suite(gpus, "cuda://0", f"wrapper = ['{wrapper}']\nexpect = '*H100*'\n{FALLBACK}")
    run = gpus.run()
    assert run.code == 3 and "`expect` cannot be checked" in run.failure["message"]


def test_a_memory_fault_is_quoted(gpus):
    run = gpus.run("add.mlir", "--device=hip", GPU_MEMORY_FAULT="1")
    assert (run.code, run.failure["kind"]) == (1, "crash")
    assert "SIGABRT: Memory access fault by GPU node-2" in run.failure["message"]


@pytest.mark.parametrize("spelling", ["hip", "rocm"])
def test_one_flag_names_an_amd_gpu_for_every_release(gpus, spelling):
    flag = f"--flag=--iree-{spelling}-target=gfx90a"
    run = gpus(
        "compare", "add.mlir", "--device=hip", flag, "--base=3.7.0", "--head=3.14.0", "--metric=module_size"
    )
    assert "--iree-hip-target=gfx90a" in run.case["base"]["setup"]["flags"]
    assert "--iree-rocm-target=gfx90a" in run.case["setup"]["flags"]
    assert run.case["comparisons"] and f"--iree-{spelling}-target is called" in run.err


def test_the_architecture_of_an_amd_gpu_is_found(gpus):
    run = gpus.run("add.mlir", "--device=hip://1", "--trace=off")
    assert run.code == 0 and "--iree-rocm-target=gfx1100" in run.case["setup"]["flags"]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["--target=hip"], "--iree-rocm-target=gfx942"),
        (["--target=cuda", "--flag=--iree-cuda-target=sm_90"], "sm_80"),
    ],
)
def test_an_architecture_that_is_missing_or_unknown_is_not_the_models_fault(paceline, arguments, advice):
    run = paceline("build", "add.mlir", "--out=bundle", *arguments)
    assert run.code == 2 and advice in run.failure["message"]


def test_conformance_cases_take_turns_on_a_gpu(gpus):
    for name in "abc":
        add_case(gpus, name, expected="0", inputs=("4xf32=0", "4xf32=0"))
    config = {
        "iree_compile_flags": ["--iree-hal-target-device=cuda"],
        "iree_run_module_flags": ["--device=cuda"],
    }
    gpus.write_json("cuda.json", config)
    gpus.write_json("same.json", config | {"iree_run_module_flags": ["--device=cuda://0"]})
    gpus.env["GPU_EXCLUSIVE"] = str(gpus.folder / "exclusive")
    assert gpus("test", "suite", "--config=cuda.json", "--config=same.json", "-j8").code == 0
    crowded = gpus("test", "suite", "--config=cuda.json", "-j4", "--gpu-jobs=4")
    assert crowded.code == 3 and "busy" in crowded.out


def test_a_traced_run_has_as_long_to_start_as_a_plain_one(gpus):
    wrapper = gpus.script(
        "note", f'case "$*" in *tracy*) printf "%s\\n" "$@" > {gpus.folder}/traced;; esac; exec "$@"'
    )
    write_suite(gpus, "cuda", f"wrapper = ['{wrapper}']")
    assert gpus.run("--run-timeout=600", GPU_LOAD_MS="200").case["kernels"]
    words = (gpus.folder / "traced").read_text().splitlines()
    twentieths_for_work = int(words[words.index("capture") + 6])
    assert twentieths_for_work >= 600.2 * 20


def test_a_device_can_ask_for_a_longer_warm_up(gpus):
    write_suite(gpus, "cuda", 'warmup = "200ms"')
    case = gpus.run("--trace=off").case
    assert case["measurement"]["warmup_calls"] * case["latency"]["median_ns"] > 50e6
    assert gpus("build", "--out=bundle").code == 0
    assert '"warmup_ns": 200000000' in (gpus.folder / "bundle/bundle.json").read_text()
    write_suite(gpus, "cuda", 'warmup = "30s"')
    assert "raise --run-timeout" in gpus.run("--run-timeout=30").failure["message"]
    write_suite(gpus, "cuda", 'warmup = "1h"')
    assert "at most 30s" in gpus.run().err


def test_memory_says_what_the_driver_takes_for_itself(gpus):
    write_suite(gpus, "hip", '[[benchmarks]]\nlimits.memory = "1GB"')
    run = gpus.run("--trace=off")
    assert run.case["measurement"]["peak_device_bytes"] > 134e6
    assert "memory includes the driver's own buffers" in run.out


def test_doctor_asks_each_driver_apart(gpus):
    gpus.own_toolchains()
    runtime = f"--runtime={runtime_of('3.14.0')}"
    assert H100 in gpus("doctor", runtime).out
    out = gpus("doctor", runtime, GPU_INIT_ERROR="803").out
    assert "local-task://" in out and "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH" in out


@pytest.mark.slow
def test_vulkan_kernels_are_compared_across_the_rewrite_of_its_driver(paceline):
    paceline.write("net.mlir", TWO_KERNELS)
    sides = ["--base=3.11.0", "--head=3.14.0", "--metric=kernel_time", "--budget=1ms", "--threshold=10000%"]
    # 3.11 hides the software driver, unless it is named by its UUID.
    listed = subprocess.check_output(
        [tools_of("3.14.0")["iree-run-module"], "--list_devices=vulkan"], text=True
    )
    hidden = f"vulkan://{uuid.UUID(listed.split()[0].removeprefix('vulkan://GPU-'))}"
    for side, driver in (("base", hidden), ("head", "vulkan")):
        device = f"devices.gpu = {{ driver = '{driver}', targets = ['vulkan'] }}"
        paceline.write(f"{side}.toml", f"models.net.source = 'net.mlir'\n{device}")
    run = paceline("compare", "base.toml", "head.toml", *sides)
    assert run.code == 0 and run.case["comparisons"][0]["pairs"] >= 7
    commands = [" ".join(side["commands"]) for side in (run.case["base"], run.case)]
    assert [("tracy" in one, "--device_profiling" in one) for one in commands] == [
        (True, False),
        (False, True),
    ]
    for side in ("base", "head"):
        paceline.run(f"{side}.toml", f"--iree={'3.11.0' if side == 'base' else '3.14.0'}", f"--out={side}")
    record = json.loads((paceline.folder / "head/results.json").read_text())
    # Kernels are compared only to explain a change, so the head is made to take a second.
    second = dict.fromkeys(("median_ns", "low_ns", "high_ns"), 10**9)
    record["cases"][0]["latency"] = {**second, "samples_ns": [10**9] * 7}
    paceline.write_json("head/results.json", record)
    stored = paceline("compare", "base/results.json", "head/results.json", "--out=stored")
    assert stored.case["comparisons"][0]["verdict"] == "slower"
    assert "kernels are not compared" not in stored.out and stored.case["kernel_changes"]


def test_a_full_trace_without_a_kernel_says_so(paceline):
    case = paceline.run("add.mlir", "--device=vulkan", "--trace=full").case
    assert any("the full trace has no kernel" in warning for warning in case["warnings"])
