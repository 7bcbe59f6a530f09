import json
import os
import subprocess

import numpy as np
import pytest
from conftest import RELEASES, write_weights


def test_demo_verifies_times_and_profiles_every_case(paceline):
    run = paceline("demo", "--budget=1ms", "--out=demo")
    assert run.code == 0
    (regression,) = json.loads((run.folder / "regression/results.json").read_text())["cases"]
    assert regression["comparisons"][0]["verdict"] == "slower"
    assert list(run.cases) == [
        f"{m}/{t}/local" for m in ("mlp", "convnet", "attention") for t in ("O0", "O3")
    ]
    for case in run.cases.values():
        latency = case["latency"]
        assert case["verification"]["status"] == "match"
        assert 0 < latency["low_ns"] <= latency["median_ns"] <= latency["high_ns"]
        assert len(latency["samples_ns"]) >= 7
        assert sum(kernel["calls"] for kernel in case["kernels"]) == case["compile"]["dispatch_count"]
        assert case["kernels"][0]["name"] in run.out
    assert "\x1b" not in run.out + run.err


def test_a_model_alone_is_enough_and_the_choices_are_told(paceline):
    run = paceline.run("add.mlir", "--json")
    assert run.code == 0
    assert json.loads(run.out) == run.record
    assert "the only function, add" in run.err
    assert "4xf32=random, 4xf32=random" in run.err
    assert run.case["id"] == "add/cpu/local"
    assert run.case["verification"]["status"] == "unchecked"
    assert run.case["measurement"]["peak_device_bytes"] > 0
    assert run.record["toolchains"]["head"]["version"] == "3.14.0"
    assert run.record["toolchains"]["head"]["commit"].startswith("5332c682")
    compiled = run.case["compile"]
    assert compiled["peak_rss_bytes"] > 50e6
    assert 0.8 * compiled["module_bytes"] < sum(compiled["module_parts"].values()) <= compiled["module_bytes"]


@pytest.mark.parametrize("release", RELEASES)
def test_matmul_runs_on_every_release(paceline, data, release):
    run = paceline.run(
        data / "cases/matmul-512/model.mlir",
        f"--iree={release}",
        "--input=512x512xf32=1",
        "--input=512x512xf32=2",
        "--expected=512x512xf32=1024",
    )
    assert (run.code, run.case["verification"]["status"]) == (0, "match")


def test_toy_llama_runs_both_functions_with_parameters(paceline, external_data):
    llama = external_data / "toy-llama"
    common = f'source = "{llama}/toy_llama.mlir"\nparameters = ["model={llama}/toy_llama.irpa"]'
    paceline.write(
        "paceline.toml",
        f"""
        [models.prefill]
        {common}
        run_flags = ["--flagfile={llama}/prefill.flags"]
        [models.decode]
        {common}
        run_flags = ["--flagfile={llama}/decode.flags"]
        expected = ["@{llama}/decode_expected.npy"]
        tolerance = {{ atol = 0.05 }}
        """,
    )
    run = paceline.run()
    prefill, decode = run.cases.values()
    assert run.code == 0
    assert decode["verification"]["status"] == "match"
    assert all(kernel["name"].startswith("prefill_bs1") for kernel in prefill["kernels"])
    assert len(prefill["kernels"]) > 10 and len(decode["kernels"]) > 10
    assert sorted([prefill["compile"]["cached"], decode["compile"]["cached"]]) == [False, True]


def test_parameters_reach_the_model(paceline, data):
    write_weights(paceline, "w.safetensors", 2)
    call = ["--parameters=model=w.safetensors", "--input=4xf32=1", "--expected=4xf32=3"]
    run = paceline.run(data / "cases/weights/model.mlir", *call)
    assert (run.code, run.case["verification"]["status"]) == (0, "match")


def test_recorded_commands_run_as_printed(paceline, tmp_path):
    source = paceline.write("it's a $model/é.mlir", (tmp_path / "add.mlir").read_text())
    run = paceline.run(
        source, "--input=4xf32=1 2 3 4", "--input=4xf32=random", "--expected=4xf32=2", "--atol=9"
    )
    replay = tmp_path / "replay"
    replay.mkdir()
    subprocess.run(["sh", "-e", run.folder / "commands.txt"], cwd=replay, check=True)
    assert np.load(replay / "output0.npy").shape == (4,)
    (module,) = replay.glob("*/model.vmfb")
    assert module.read_bytes() in [path.read_bytes() for path in paceline.cache.glob("modules/*/model.vmfb")]


def test_bytecode_and_modules_are_sources_too(paceline):
    paceline.run("add.mlir")
    (module,) = paceline.cache.glob("modules/*/model.vmfb")
    paceline.write("ready.vmfb", module.read_bytes())
    optimizer = paceline.cache / "toolchains/compiler-3.14.0/iree/compiler/_mlir_libs/iree-opt"
    subprocess.run(
        [optimizer, "--emit-bytecode", "add.mlir", "-o", "add.mlirbc"], cwd=paceline.folder, check=True
    )
    for source in ("ready.vmfb", "add.mlirbc"):
        run = paceline.run(source, "--input=4xf32=1", "--input=4xf32=2", "--expected=4xf32=3")
        assert (run.code, run.case["verification"]["status"]) == (0, "match")


def test_a_torch_model_gets_inputs_from_its_source(paceline):
    paceline.write(
        "torch.mlir",
        """func.func @main(%x: !torch.vtensor<[2,3],f32>, %n: !torch.vtensor<[2],si64>) -> !torch.vtensor<[2,3],f32> {
          %r = torch.aten.relu %x : !torch.vtensor<[2,3],f32> -> !torch.vtensor<[2,3],f32>
          return %r : !torch.vtensor<[2,3],f32>
        }""",
    )
    run = paceline.run("torch.mlir")
    assert (run.code, run.case["setup"]["inputs"]) == (0, ["2x3xf32=random", "2xi64=0"])


def test_a_wrapper_gets_the_environment(paceline):
    paceline.script("wrap", f'echo "$GREETING" >> {paceline.folder}/seen; exec "$@"')
    paceline.write(
        "paceline.toml",
        "models.add.source = 'add.mlir'\ndevices.d = { wrapper = ['./wrap'], env = { GREETING = 'a b' } }",
    )
    run = paceline.run()
    assert run.code == 0 and run.case["kernels"]
    assert set((paceline.folder / "seen").read_text().splitlines()) == {"a b"}


def test_a_container_sees_only_the_shared_folder(paceline):
    np.save(paceline.folder / "x.npy", np.arange(4, dtype=np.float32))
    system = [word for name in ("/usr", "/lib", "/lib64") for word in ("--ro-bind-try", name, name)]
    wrapper = ["bwrap", *system, "--proc", "/proc", "--dev", "/dev", "--bind", "{dir}", "{dir}"]
    paceline.write(
        "paceline.toml",
        f"""
        models.add = {{ source = 'add.mlir', inputs = ['@x.npy', '@x.npy'], expected = ['4xf32=0 2 4 6'] }}
        devices.box = {{ driver = 'local-sync', wrapper = {json.dumps(wrapper)} }}
        """,
    )
    run = paceline.run()
    assert (run.code, run.case["verification"]["status"]) == (0, "match")
    assert run.case["kernels"]


def test_dropped_profile_events_are_recovered_or_told(paceline):
    repeat = "--flag=--iree-hal-benchmark-dispatch-repeat-count=6000"
    run = paceline.run("add.mlir", "--device=local-sync", repeat)
    (kernel,) = run.case["kernels"]
    if run.case["profile"]["status"] == "complete":
        assert kernel["calls"] == 6000
    else:
        assert run.case["profile"]["lost_events"] > 0
        assert "events lost" in run.out


def test_a_busy_host_is_warned_of(paceline):
    hogs = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(os.cpu_count())]
    try:
        run = paceline("run", "add.mlir", "--budget=1s", "--margin=0")
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    assert "the host was busy" in run.out


def test_a_missing_driver_is_unsupported(paceline):
    run = paceline.run("add.mlir", "--device=metal", "--target=cpu")
    assert (run.code, run.case["outcome"], run.failure["kind"]) == (3, "error", "unsupported")


def test_an_empty_selection_has_its_own_exit_code(paceline):
    assert paceline.run("add.mlir", "--filter=nothing").code == 4
