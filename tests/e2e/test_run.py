import json
import subprocess

import numpy as np
import pytest
from conftest import ADD, CPU, RELEASES, compiler_of, in_own_mounts, timed_runtime, write_weights


def test_demo_verifies_times_and_profiles_every_case(paceline):
    run = paceline("demo", "--budget=1ms", "--out=demo")
    assert run.code == 0
    (regression,) = json.loads((run.folder / "regression/results.json").read_text())["cases"]
    assert regression["comparisons"][0]["verdict"] == "slower"
    (wrong,) = json.loads((run.folder / "miscompile/results.json").read_text())["cases"]
    operations = wrong["explanation"]["fault"]["operations"]
    assert [operation["name"] for operation in operations] == ["stem/relu", "shortcut/conv", "branch/conv1"]
    assert list(run.cases) == [
        f"{m}/{t}/local" for m in ("mlp", "convnet", "attention") for t in ("O0", "O3")
    ]
    for case in run.cases.values():
        latency = case["latency"]
        assert case["verification"]["status"] == "match"
        # Seven samples are the fewest for an interval, which then takes all of them.
        samples = sorted(latency["samples_ns"])
        assert len(samples) == 7 and samples[0] > 0
        assert [latency[key] for key in ("low_ns", "median_ns", "high_ns")] == samples[::3]
        assert sum(kernel["calls"] for kernel in case["kernels"]) == case["compile"]["dispatch_count"]
        assert case["kernels"][0]["name"] in (run.folder / "report.html").read_text()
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


@pytest.mark.slow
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


def run_with_dropped_events(paceline, data, unless):
    """The runtime's profile is replaced by one that lost 910 events, unless its arguments match."""
    paceline.script(
        "drop",
        f""""$@" || exit
        case "$*" in {unless}) ;; *.ireeprof*) cp {data}/traces/3.14-dropped.ireeprof profile.ireeprof;; esac""",
    )
    paceline.write("paceline.toml", "models.add.source = 'add.mlir'\ndevices.d.wrapper = ['./drop']")
    return paceline.run()


def test_dropped_profile_events_are_recovered_by_flushing_often(paceline, data):
    case = run_with_dropped_events(paceline, data, unless="*--device_profiling_flush_interval_ms=*").case
    assert (case["profile"]["status"], case["profile"]["lost_events"]) == ("complete", 0)
    assert [(kernel["name"], kernel["calls"]) for kernel in case["kernels"]] == [
        ("add_dispatch_0_elementwise_4_f32", 1)
    ]


def test_profile_events_that_are_dropped_again_are_told(paceline, data):
    run = run_with_dropped_events(paceline, data, unless="never")
    assert (run.case["profile"]["status"], run.case["profile"]["lost_events"]) == ("partial", 910)
    assert "910 events lost" in run.out


def test_a_call_that_outgrows_the_real_profile_buffer_is_never_silently_undercounted(paceline):
    repeat = "--flag=--iree-hal-benchmark-dispatch-repeat-count=6000"
    case = paceline.run("add.mlir", "--device=local-sync", repeat).case
    # Whether the flushes keep up depends on the host.
    assert (case["kernels"][0]["calls"] == 6000) == (case["profile"]["status"] == "complete")
    assert any("--device_profiling_flush_interval_ms" in command for command in case["commands"])


@pytest.mark.parametrize("ticks", [0, 10**7])
def test_a_host_is_called_busy_only_if_other_work_used_it(paceline, ticks):
    # The kernel's count of CPU time is replaced by one that grows by so much with each benchmark.
    stat = paceline.write("stat", "cpu 0 0 0 0 0 0 0 0\n")
    work = f"""read _ used _ < {stat}; echo "cpu $((used + {ticks})) 0 0 0 0 0 0 0" > {stat}
        sleep 0.04; ms=1"""  # too short a look tells nothing
    paceline.prefix = in_own_mounts('mount --bind stat /proc/stat && exec "$@"')
    run = paceline.run("add.mlir", f"--runtime={timed_runtime(paceline, 'timed', work)}", "--trace=off")
    assert (run.code, "the host was busy" in run.out) == (0, ticks > 0)


def test_a_model_calls_a_module_that_it_imports(paceline):
    paceline.write("library.mlir", f"module @library {{ {ADD} }}")
    compiler = compiler_of("3.14.0") / "iree/compiler/_mlir_libs/iree-compile"
    build = [compiler, "library.mlir", *CPU["iree_compile_flags"], "-o", "library.vmfb"]
    subprocess.run(build, cwd=paceline.folder, check=True)
    paceline.write(
        "twice.mlir",
        """func.func private @library.add(tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
        func.func @twice(%a: tensor<4xf32>) -> tensor<4xf32> {
          %r = call @library.add(%a, %a) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
          return %r : tensor<4xf32>
        }""",
    )
    model = "source = 'twice.mlir', inputs = ['4xf32=2'], expected = ['4xf32=4']"
    paceline.write(
        "paceline.toml",
        f"models.with = {{ {model}, modules = ['library.vmfb'] }}\nmodels.without = {{ {model} }}",
    )
    linked, alone = paceline.run().cases.values()
    assert (linked["outcome"], linked["verification"]["status"]) == ("pass", "match")
    assert alone["failure"]["stage"] == "run" and "library" in alone["failure"]["message"]


def test_a_missing_driver_is_unsupported(paceline):
    run = paceline.run("add.mlir", "--device=metal", "--target=cpu")
    assert (run.code, run.case["outcome"], run.failure["kind"]) == (3, "error", "unsupported")


def test_an_empty_selection_has_its_own_exit_code(paceline):
    assert paceline.run("add.mlir", "--filter=nothing").code == 4
