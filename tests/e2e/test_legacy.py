"""The files of IREE's old benchmark scripts, and the tests of torch_models."""

import hashlib
import json
import subprocess
import tarfile

import pytest
from conftest import PROGRAM, ROOT, runtime_of

TOOLS = runtime_of("3.14.0") / "iree/_runtime_libs"
TRACED = runtime_of("3.14.0") / "iree/_runtime_libs_tracy"
MODULE = "add(linalg) [x86_64-cascadelake-linux_gnu-llvm_cpu]"

SUITE = """
[models.add]
source = "add.mlir"
benchmark_flags = ["--benchmark_min_time=1x"]

[devices.box]
driver = "local-sync"

[devices.other]

[[benchmarks]]
targets = ["O0"]
presets = ["pr"]

[[benchmarks]]
targets = ["O1"]
devices = ["box"]
"""


def export(paceline, *options):
    paceline.write("paceline.toml", SUITE)
    run = paceline("legacy", "export", *options, "--e2e_test_artifacts_dir=made", "--output=config.json")
    assert run.code == 0
    return json.loads((paceline.folder / "config.json").read_text())


def legacy_run(paceline, *options, tools=TOOLS):
    required = [
        "--e2e-test-artifacts-dir=made",
        "--execution_benchmark_config=config.json",
        "--target_device_name=box",
    ]
    return paceline("legacy", "run", *required, f"--normal_benchmark_tool_dir={tools}", *options)


def script(paceline, *arguments, **env):
    env = paceline.env | {"PACELINE": str(PROGRAM), "IREE_NORMAL_BENCHMARK_TOOLS_DIR": str(TOOLS)} | env
    command = [ROOT / "scripts/run_benchmarks.sh", *arguments]
    return subprocess.run(
        command, cwd=paceline.folder, env=env, capture_output=True, text=True, timeout=600, check=False
    )


def targets_in(results):
    return [entry["info"]["compile_tags"][0] for entry in json.loads(results)["benchmarks"]]


@pytest.mark.parametrize(
    ("prefix", "kinds"), [("", ["execution", "compilation"]), ("x86_64-", ["execution"])]
)
def test_the_sample_dumps_are_reproduced(paceline, external_data, prefix, kinds):
    samples = external_data / "legacy-configs"
    configs = [f"--{kind}_benchmark_config={samples}/{prefix}{kind}-benchmark-config.json" for kind in kinds]
    run = paceline("legacy", "dump-cmds", *configs)
    assert run.out.encode() == (samples / f"{prefix}benchmark-flag-dump.txt").read_bytes()


def test_an_export_has_the_fields_of_the_samples(paceline, external_data):
    def fields(device):
        objects = device["shards"][0]["run_configs"]["keyed_obj_map"]
        return list({key.split(":")[0]: list(value) for key, value in objects.items()}.items())

    config = export(paceline, "execution", "--presets=pr")
    sample = json.loads((external_data / "legacy-configs/execution-benchmark-config.json").read_text())
    assert fields(config["box"]) == fields(sample["pixel-6-pro"])


def test_an_export_has_the_shards_asked_for_and_ids_made_of_their_parts(paceline):
    config = export(paceline, "execution", "--presets=pr", "--shard-count=other=3,default=1")
    assert [len(shard["run_configs"]["root_obj"]) for shard in config["other"]["shards"]] == [1, 0, 0]
    (run, *_) = config["box"]["shards"][0]["run_configs"]["keyed_obj_map"].values()
    parts = ["module_generation_config", "module_execution_config", "target_device_spec", "input_data"]
    keys = ":".join(f"{index}-{run[part]}" for index, part in enumerate(parts))
    assert run["composite_id"] == hashlib.sha256(keys.encode()).hexdigest()
    assert json.loads(paceline("legacy", "export", "execution", "--presets", "").out) == {}


def test_a_compilation_export_builds_twins_where_the_dump_says(paceline):
    (folder,) = export(paceline, "compilation", "--presets=pr")["module_dir_paths"]
    dump = paceline(
        "legacy", "dump-cmds", "--compilation_benchmark_config=config.json", "--e2e_test_artifacts_dir=made"
    ).out
    assert f"Name: {MODULE}[O0,compile-stats]\n" in dump
    for name in ("model_add.mlir", f"{folder}/module.vmfb", f"{folder}/scheduling_stats.json"):
        assert f"made/{name}" in dump
        assert (paceline.folder / "made" / name).is_file()


def test_the_script_runs_a_shard_in_its_wrapper_and_packs_captures(paceline):
    export(paceline, "execution", "--shard_count=box=2")
    paceline.write("devices.txt", "# a comment\nbox | an-image | --device_model=Box")
    done = script(
        paceline,
        "made",
        "config.json",
        "box",
        "1",
        "results.json",
        "traces.tar.gz",
        IREE_BENCHMARK_DEVICES="devices.txt",
        IREE_DOCKER_WRAPPER=str(paceline.script("wrapper", 'touch "$1"; shift; exec "$@"')),
        IREE_TRACED_BENCHMARK_TOOLS_DIR=str(TRACED),
        IREE_TRACY_CAPTURE_TOOL=str(TRACED / "iree-tracy-capture"),
    )
    assert done.returncode == 0, done.stderr
    assert (paceline.folder / "an-image").exists()
    (entry,) = json.loads((paceline.folder / "results.json").read_text())["benchmarks"]
    info, metrics = entry["info"], entry["metrics"]
    assert (
        info["name"]
        == f"{MODULE}[O1] local_sync(embedded_elf)[full-inference,default-flags] with default @ box[cpu]"
    )
    assert (info["runner"], info["device_info"]["model"]) == ("iree-llvm-cpu-sync", "Box")
    assert info["device_info"]["cpu_features"]
    rows = {row.get("aggregate_name"): row for row in metrics["raw_data"]["benchmarks"]}
    for figure in ("mean", "median", "stddev"):
        assert metrics["real_time"][figure] == pytest.approx(rows[figure]["real_time"], abs=1)
    assert metrics["device_memory"]["peak"] > 0
    with tarfile.open(paceline.folder / "traces.tar.gz") as tarball:
        capture = paceline.write("one.tracy", tarball.extractfile(f"captures/{info['name']}.tracy").read())
    assert json.loads(paceline("trace", capture, "--json").out)["kernels"]

    defaults = {"IREE_TARGET_DEVICE_NAME": "box", "IREE_BENCHMARK_RESULTS": "all.json"}
    assert "has no device 'box'" in script(paceline, "made", "config.json", **defaults).stderr
    paceline.write("devices.txt", "box\n")
    assert (
        script(paceline, "made", "config.json", IREE_BENCHMARK_DEVICES="devices.txt", **defaults).returncode
        == 0
    )
    assert targets_in((paceline.folder / "all.json").read_text()) == ["O0", "O1"]


def test_filters_missing_drivers_and_failures(paceline):
    first, _ = export(paceline, "execution")["box"]["shards"][0]["module_dir_paths"]
    assert legacy_run(paceline, "--driver_filter_regex=sync").code == 4
    assert legacy_run(paceline, "--mode_regex=(").code == 2

    paceline.write("tools/build_config.txt", "IREE_HAL_DRIVER_LOCAL_SYNC=OFF\n")
    (paceline.folder / "tools/iree-benchmark-module").symlink_to(TOOLS / "iree-benchmark-module")
    run = legacy_run(paceline, tools="tools")
    assert (run.code, "build_config.txt lacks its driver" in run.err) == (4, True)
    (paceline.folder / "tools/build_config.txt").unlink()

    (paceline.folder / "made" / first / "module.vmfb").unlink()
    run = legacy_run(paceline)
    assert (run.code, targets_in(run.out)) == (2, [])
    mine = paceline.write("kept/mine.txt", "")
    run = legacy_run(
        paceline,
        "--keep_going",
        "--benchmark_min_time=0.01",
        "--model_name_regex=(?!b)a",
        "--tmp_dir=kept",
        tools="tools",
    )
    assert (run.code, targets_in(run.out), mine.exists()) == (2, ["O1"], True)


def test_what_cannot_be_done_is_refused(paceline):
    config = export(paceline, "execution", "--presets=pr")
    config["box"]["host_environment"]["platform"] = "android"
    paceline.write("config.json", json.dumps(config))
    paceline.write("paceline.toml", SUITE.replace("local-sync", "hip"))
    for run, words in (
        (legacy_run(paceline), "Android"),
        (legacy_run(paceline, "--pin-cpu-freq"), "not supported"),
        (legacy_run(paceline, "--capture_tarball=t.tar.gz"), "or none"),
        (paceline("legacy", "dump-cmds", "--compilation_benchmark_config=config.json"), "the other kind"),
        (paceline("legacy", "export", "execution"), "the driver hip"),
        (paceline("legacy", "export", "execution", "--shard_count=box=0"), "DEVICE=COUNT"),
        (paceline("init", "--from=temp"), "holds no test"),
    ):
        assert (run.code, words in run.err) == (2, True)


def test_torch_models_become_a_suite_that_enforces_its_limits(paceline):
    flags = ["--iree-hal-target-device=local", "--iree-hal-local-target-device-backends=llvm-cpu"]
    call = {
        "markers": ["cpu"],
        "modules": ["toy/modules/net"],
        "inputs": [{"value": "4xf32=1"}, {"value": "4xf32", "url": "zeros.bin"}],
    }
    arguments = ["--function=add", "--device=local-task"]
    benchmark = call | {"type": "benchmark", "run_args": [*arguments, "--benchmark_repetitions=10"]}
    weights = [{"type": "url", "url": "https://models.example/w.irpa", "scope": "model"}, {"type": "random"}]
    files = {
        "modules/net": {"mlir": "../../../add.mlir", "compiler_flags": flags},
        "fast": benchmark | {"golden_time_ms": 400_000.0, "tolerance_factor": 1.2},
        "slow": benchmark | {"golden_time_ms": 0.00001, "markers": ["tight"]},
        "random": benchmark | {"weights": weights},
        "size": {
            "type": "compstat",
            "markers": ["cpu"],
            "module": "toy/modules/net",
            "golden_dispatch_count": 12,
            "golden_binary_size": 90000,
        },
        "right": call
        | {
            "type": "quality",
            "expected_outputs": [{"value": "4xf32=1.05"}],
            "run_args": [*arguments, "--expected_f32_threshold=0.1f"],
        },
    }
    for name, content in files.items():
        paceline.write(f"tests/toy/{name}.json", json.dumps(content))
    paceline.write("tests/toy/zeros.bin", bytes(16))
    assert "random is skipped" in paceline("init", "--from=tests/toy").err
    assert '"model=https://models.example/w.irpa"' in (paceline.folder / "paceline.toml").read_text()

    run = paceline.run("--trace=off")
    cases = {name.split("/")[0]: case for name, case in run.cases.items()}
    outcomes = {name: case["outcome"] for name, case in cases.items()}
    assert (run.code, outcomes) == (1, {"fast": "pass", "slow": "fail", "random": "skip", "right": "pass"})
    assert cases["slow"]["failure"]["kind"] == "exceeded"
    assert cases["right"]["verification"]["status"] == "match"
    bounds = {limit["metric"]: limit["bound"] for limit in cases["fast"]["limits"]}
    assert bounds == {"latency": 480e9, "dispatch_count": 12, "module_size": 90000}

    paceline.write("tests/toy/right.json", json.dumps(files["right"]).replace("0.1f", "0,1"))
    refused = paceline("init", "--from=tests/toy", "--out=again")
    assert refused.code == 2
    assert "right.json: --expected_f32_threshold=0,1 has no threshold that can be read" in refused.err
