"""Limits, expectations, shards, bundles, plans and the suite's schema."""

import json
import shutil
import subprocess

import jsonschema
import numpy as np
import pytest
import tomllib
from conftest import ADD, ROOT, compiler_of, runtime_of, write_weights

SUITE_SCHEMA = json.loads((ROOT / "schemas/suite.schema.json").read_text())
SIX_CASES = "".join(f"models.{name}.source = 'add.mlir'\n" for name in "abcdef")


def test_limits_and_expectations_decide_the_outcome(paceline):
    paceline.write("bad.mlir", ADD.replace("return %r : tensor<4xf32>", "return"))
    entries = {
        "a": (
            "limits = { latency = '999s', kernel_time = '999s', dispatch_count = 1, module_size = '1MB' }",
            "pass",
        ),
        "b": ("limits.latency = '1ns'", "fail"),
        "c": ("limits.dispatch_count = 0", "fail"),
        "d": ("xfail = { stage = 'run', reason = 'once' }", "xpass"),
        "e": ("skip = 'too slow'", "skip"),
        "f": ("limits.compile_memory = '1MB'", "fail"),
        "bad": ("xfail = { stage = 'compile', reason = 'known' }", "xfail"),
    }
    tables = "".join(f"[[benchmarks]]\nmodels = ['{name}']\n{text}\n" for name, (text, _) in entries.items())
    paceline.write("paceline.toml", SIX_CASES + "models.bad.source = 'bad.mlir'\n" + tables)
    run = paceline.run()
    assert run.code == 1
    assert [case["outcome"] for case in run.cases.values()] == [outcome for _, outcome in entries.values()]
    assert [limit["status"] for limit in run.cases["a/cpu/local"]["limits"]] == ["within"] * 4
    assert len(run.cases["a/cpu/local"]["kernel_time"]["samples_ns"]) >= 7
    assert run.cases["b/cpu/local"]["failure"]["kind"] == "exceeded"
    assert "dispatch_count is 1, over the limit of 0" in run.out
    assert paceline.run("--model=bad", "--model=e").code == 0


def test_shards_cover_every_case_once_and_merge(paceline):
    paceline.write("paceline.toml", SIX_CASES)
    shards = [paceline.run(f"--shard={i}/8", f"--out=s{i}", "--trace=off") for i in range(1, 9)]
    folders = [run.folder for run in shards]
    assert [run.code for run in shards] == [0] * 8  # the empty ones too
    merged = paceline("report", *folders, "--out=merged")
    assert (merged.code, merged.record["complete"], len(merged.cases)) == (0, True, 6)

    lacking = paceline("report", *folders[1:])
    assert lacking.code == 3 and "missing: shard 1/8" in lacking.out
    doubled = paceline("report", *folders, folders[0])
    assert doubled.code == 2 and "shard 1/8 is there twice" in doubled.err

    record = merged.record
    for case, seconds in zip(record["cases"], [5, 1, 1, 1, 1, 1]):
        case["seconds"] = seconds
    paceline.write("costs.json", json.dumps(record))
    planned = json.loads(paceline("plan", "--json", "--shard=1/2", "--shard-costs=costs.json").out)
    assert [case["id"] for case in planned["cases"]] == ["a/cpu/local"]


def test_a_moved_bundle_runs_with_only_the_runtime(paceline, data):
    write_weights(paceline, "project/w.safetensors", 2)
    paceline.write("project/call.flags", "--function=main\n--input=4xf32=1\n")
    np.save(paceline.folder / "project/sum.npy", np.full(4, 3.05, np.float32))
    paceline.write("project/add.mlir", ADD)
    paceline.write("project/bad.mlir", ADD.replace("return %r : tensor<4xf32>", "return"))
    np.save(paceline.folder / "project/x.npy", np.ones(4, np.float32))
    paceline.write(
        "project/paceline.toml",
        f"""
        iree = '3.11.0'
        models.add = {{ source = 'add.mlir', inputs = ['@x.npy', '4xf32=random'], reference.target = 'generic' }}
        models.bad.source = 'bad.mlir'
        targets.generic.flags = ['--iree-llvmcpu-target-cpu=generic']
        benchmarks = [{{ targets = ['cpu'] }}, {{ models = ['add'], targets = ['cpu'], limits.dispatch_count = 1 }}]
        [models.weights]
        source = '{data}/cases/weights/model.mlir'
        parameters = ['model=w.safetensors']
        run_flags = ['--flagfile=call.flags']
        expected = ['@sum.npy']
        tolerance.atol = 0.1
        """,
    )
    assert paceline("build", "project", "--out=bundle").code == 1
    shutil.move(paceline.folder / "bundle", paceline.folder / "moved")
    shutil.rmtree(paceline.folder / "project")
    shutil.rmtree(paceline.cache)

    run = paceline.run(
        "moved", PATH=str(runtime_of("3.11.0") / "iree/_runtime_libs")
    )  # no Python, no compiler
    assert [case["verification"]["status"] for case in run.cases.values()] == ["match", "unchecked", "match"]
    assert run.cases["bad/cpu/local"]["failure"]["stage"] == "compile"
    assert run.cases["add/cpu/local"]["limits"][0]["status"] == "within"
    assert str(data) not in (run.folder / "commands.txt").read_text()
    assert "would remove" in paceline.run("moved", "--out=moved", "--iree=" + str(runtime_of("3.11.0"))).err


def test_planned_commands_run_although_planning_ran_nothing(paceline):
    paceline.write(
        "paceline.toml",
        """
        models.add.source = 'add.mlir'
        [models.made]
        generate = { command = ['cp', 'add.mlir', '{out}'], output = 'made.mlir' }
        function = 'add'
        inputs = ['4xf32=1 2 3 4', '4xf32=1']
        """,
    )
    script = paceline("plan", "--format=commands", PATH="/nowhere").out
    tools = (
        f"{compiler_of('3.14.0')}/iree/compiler/_mlir_libs:{runtime_of('3.14.0')}/iree/_runtime_libs:/usr/bin"
    )
    replay = subprocess.run(
        ["sh", "-ec", script], cwd=paceline.folder, env={"PATH": tools}, capture_output=True, text=True
    )
    assert replay.returncode == 0, replay.stderr
    assert "4xf32=2 3 4 5" in replay.stdout
    assert replay.stdout.count("BM_add/") == 2
    assert (
        "iree-import-onnx"
        in paceline("plan", ROOT / "examples/real-models", "--preset=pr", "--format=commands").out
    )


def test_the_matrix_has_a_job_for_each_device_and_shard(paceline):
    paceline.write("paceline.toml", SIX_CASES + "devices.x = {}\ndevices.y = {}")
    (line,) = paceline("plan", "--format=matrix", "--shards=2").out.splitlines()
    assert [(job["device"], job["shard"]) for job in json.loads(line)["include"]] == [
        ("x", "1/2"),
        ("x", "2/2"),
        ("y", "1/2"),
        ("y", "2/2"),
    ]
    assert paceline("plan", "--format=matrix", "--shards=128").code == 0
    too_many = paceline("plan", "--format=matrix", "--shards=129")
    assert (too_many.code, too_many.out) == (2, "") and "258 jobs" in too_many.err


def test_init_writes_a_suite_that_runs_and_overwrites_nothing(paceline, data):
    assert paceline("init", data / "cases/dynamic-shape/model.mlir").code == 0
    run = paceline.run()
    assert (run.code, list(run.cases)) == (0, ["sum_dynamic/cpu/local", "sum_static/cpu/local"])
    assert paceline("init").code == 2
    assert paceline("init", "--out=starter").code == 0
    assert "6 cases" in paceline("plan", "starter").out


@pytest.mark.parametrize(
    "path", [*ROOT.glob("examples/*/*.toml"), ROOT / "src/cli/starter/paceline.toml"], ids=str
)
def test_our_suites_fit_the_schema_and_the_program(paceline, path):
    jsonschema.validate(tomllib.loads(path.read_text()), SUITE_SCHEMA)
    assert paceline("plan", path).code == 0


@pytest.mark.parametrize(
    ("definition", "place"),
    [
        (None, ""),
        ("model", "models.n."),
        ("call", "[models.n]\nsource = 'add.mlir'\n[[models.n.calls]]\n"),
        ("generate", "models.n.generate."),
        ("reference", "models.m.reference."),
        ("tolerance", "models.m.tolerance."),
        ("target", "targets.t."),
        ("device", "devices.d."),
        ("preset", "presets.p."),
        ("benchmark", "[[benchmarks]]\n"),
        ("limits", "[[benchmarks]]\nlimits."),
        ("xfail", "[[benchmarks]]\nxfail."),
    ],
)
def test_the_schema_has_exactly_the_keys_that_the_program_knows(paceline, definition, place):
    paceline.write("paceline.toml", f"models.m.source = 'add.mlir'\n{place}{'q' * 30} = 1")
    known = paceline("plan").err.split("choose from ")[1].strip().split(", ")
    assert set(known) == set(
        (SUITE_SCHEMA["$defs"][definition] if definition else SUITE_SCHEMA)["properties"]
    )
