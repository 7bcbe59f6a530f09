"""Models from TFLite, JAX and ONNX, as their frameworks wrote them. PyTorch's are in test_pytorch.py."""

import subprocess

import pytest
from conftest import compiler_of, path_of, python_with

pytestmark = pytest.mark.slow

SAMPLES = {
    "tflite/cnn_f32.tflite": "litert",
    "tflite/cnn_int8.tflite": "litert",
    "tflite/cnn_anybatch.tflite": "litert",
    "jax/block.jaxexport": "jax",
}


@pytest.fixture(autouse=True)
def packages(paceline):
    paceline.borrow("python")


def imported_text(paceline):
    (file,) = paceline.cache.glob("imports/*/model.mlir*")
    optimizer = compiler_of("3.14.0") / "iree/compiler/_mlir_libs/iree-opt"
    return subprocess.check_output([optimizer, "--mlir-print-debuginfo", file], text=True)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_matches_its_framework_and_its_stored_outputs(paceline, data, name):
    model = data / "frameworks" / name
    run = paceline.run(model, f"--reference={SAMPLES[name]}")
    case = run.case
    assert (run.code, case["verification"]["status"], case["verification"]["reason"]) == (0, "match", None)
    assert case["kernels"]
    assert case["yardstick"]["runtime"] == SAMPLES[name]
    assert any(package.endswith("==" + case["yardstick"]["version"]) for package in case["setup"]["packages"])
    assert "against " in run.out
    assert ("jit(block)/mlp/" if "jax" in name else "/dw2/") in imported_text(paceline)

    stem = model.with_suffix("")
    again = paceline.run(model, f"--input=@{stem}_x.npy", f"--expected=@{stem}_y.npy", "--trace=off")
    assert (again.case["verification"]["status"], again.case["compile"]["cached"]) == ("match", True)
    assert "importing" not in again.err


EDIT_TFLITE = """
import sys, flatbuffers
from ai_edge_litert import schema_py_generated as schema
model = schema.ModelT.InitFromPackedBuf(open(sys.argv[1], "rb").read())
(code,) = [code for code in model.operatorCodes if code.builtinCode == schema.BuiltinOperator.MEAN]
code.builtinCode = code.deprecatedBuiltinCode = schema.BuiltinOperator.CUSTOM
code.customCode = "MyPooling"
builder = flatbuffers.Builder()
builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
open("custom.tflite", "wb").write(builder.Output())
"""
EXPORT_JAX = """
import jax, jax.numpy as jnp
def save(name, function, *shapes, **options):
    types = [jax.ShapeDtypeStruct(jax.export.symbolic_shape(shape), "float32") for shape in shapes]
    open(name + ".jaxexport", "wb").write(jax.export.export(jax.jit(function), **options)(*types).serialize())
save("cholesky", jnp.linalg.cholesky, "4, 4")
save("unused", lambda a, b, c: {"y": a - c, "x": a * c}, "4", "2", "4")
save("platforms", lambda a, b: jnp.tanh(b), "2", "4", platforms=["cuda", "cpu"])
save("gpu", jnp.tanh, "4", platforms=["cuda"])
save("symbolic", lambda a: a.sum(1), "batch, 4")
key = jax.export.export(jax.jit(lambda key: jax.random.normal(key, (4,))))(jax.random.key(0))
open("key.jaxexport", "wb").write(key.serialize())
whole = jax.NamedSharding(jax.make_mesh((1,), ("x",)), jax.P("x"))
placed = jax.export.export(jax.jit(jnp.tanh, in_shardings=whole, out_shardings=whole))(jnp.ones(4))
open("placed.jaxexport", "wb").write(placed.serialize())
save("narrow", lambda a: a.astype("bfloat16") * 2, "4")
"""


def test_a_truncated_file_or_an_unknown_operator_costs_one_case(paceline, data):
    models = {
        "good": data / "frameworks/jax/block.jaxexport",
        "lite": data / "frameworks/tflite/cnn_f32.tflite",
    }
    for name, whole in list(models.items()):
        paceline(*["build", whole, "--out=bundle"])
        models[f"cut_{name}"] = paceline.write(f"cut{whole.suffix}", whole.read_bytes()[:20000])
    python_with(paceline, "jax", EXPORT_JAX)
    python_with(paceline, "ai_edge_litert", EDIT_TFLITE, models.pop("lite"))
    models |= {"cholesky": "cholesky.jaxexport", "custom": "custom.tflite"}
    paceline.write(
        "paceline.toml", "\n".join(f"models.{name}.source = '{file}'" for name, file in models.items())
    )
    run = paceline.run("--trace=off")
    for name, outcome, words in [
        ("cut_good", "error", "it is not a whole JAX export"),
        ("cut_lite", "error", "it is not a whole TFLite file"),
        ("cholesky", "fail", "there is no import for the operator lapack_spotrf_ffi"),
        ("custom", "fail", "there is no import for the operator MyPooling"),
    ]:
        case = run.cases[f"{name}/cpu/local"]
        assert (case["outcome"], case["failure"]["stage"]) == (outcome, "import")
        assert words in case["failure"]["message"]
    assert run.cases["good/cpu/local"]["outcome"] == "pass"

    script = run.folder / run.cases["cholesky/cpu/local"]["repro"] / "repro.sh"
    path = f"{python_with(paceline, 'jax').parent}:{path_of('3.14.0')}"
    assert (
        "lapack_spotrf_ffi"
        in subprocess.run([script], env={"PATH": path}, capture_output=True, text=True).stderr
    )


def test_what_jax_does_to_arguments_is_undone_for_its_reference(paceline, data):
    paceline("build", data / "frameworks/jax/block.jaxexport", "--out=bundle")
    python_with(paceline, "jax", EXPORT_JAX)
    names = ["unused", "platforms", "gpu", "narrow", "key", "placed", "symbolic"]
    suite = "\n".join(
        f"[models.{name}]\nsource = '{name}.jaxexport'\nreference.runtime = 'jax'" for name in names
    )
    paceline.write("paceline.toml", suite + "\ninputs = ['3x4xf32=random']")
    run = paceline.run("--trace=off", "--fail-on=unchecked")
    assert (run.code, len(run.cases)) == (0, len(names))
    assert "flattened argument 2" in run.cases["unused/cpu/local"]["setup"]["import_notes"][0]
    refused = paceline.run("symbolic.jaxexport")
    assert (refused.code, refused.case["compile"]) == (2, None)


def test_a_failed_install_costs_one_case_and_leaves_nothing(paceline, data):
    (paceline.cache / "python").unlink()
    model = data / "frameworks/tflite/cnn_f32.tflite"
    paceline.write("paceline.toml", f"models.add.source = 'add.mlir'\nmodels.lite.source = '{model}'")
    run = paceline.run(PIP_NO_INDEX="1", PIP_FIND_LINKS="")
    assert (run.code, [case["outcome"] for case in run.cases.values()]) == (3, ["pass", "error"])
    assert "which takes about 300 MB" in run.err
    message = run.cases["lite/cpu/local"]["failure"]["message"]
    assert "cannot install tosa-converter-for-tflite==" in message
    assert "--python" in message
    assert list(paceline.cache.glob("python/*")) == []


def test_a_users_own_environment_is_used_and_a_change_to_it_imports_again(paceline, data):
    model = data / "frameworks/tflite/cnn_f32.tflite"
    paceline("build", model, "--out=bundle")
    (theirs,) = python_with(paceline, "ai_edge_litert").parent.parent.glob("lib/*/site-packages")
    (paceline.cache / "python").unlink()
    subprocess.run(["/usr/bin/python3", "-m", "venv", "--without-pip", paceline.folder / "own"], check=True)
    run = paceline.run(model, "--python=own")
    assert run.code == 2
    assert "No module named 'numpy'" in run.failure["message"]

    (own,) = paceline.folder.glob("own/lib/*/site-packages")
    (own / "theirs.pth").write_text(str(theirs))
    subprocess.run(["cp", "-r", theirs / "tosa_converter_for_tflite", own], check=True)
    for edit, imports in [("", True), ("", False), ("# patched\n", True)]:
        if edit:
            with open(own / "tosa_converter_for_tflite/cli.py", "a") as file:
                file.write(edit)
        run = paceline("build", model, "--python=own", "--out=bundle")
        assert (run.code, "importing" in run.err) == (0, imports)
    assert not (paceline.cache / "python").exists()


def export_onnx(paceline, data, script):
    paceline("build", data / "bugs/im2col-shortcut/model.onnx", "--out=bundle", "--no-cache")  # installs onnx
    python_with(paceline, "onnx", script)


EXPORT_ONNX = """
import onnx
from onnx import helper as h
def save(name, operator, *opsets, **attributes):
    value = lambda name: [h.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [4])]
    node = h.make_node(operator, ["x"], ["y"], name='block "1"/act', **attributes)
    opsets = [h.make_opsetid(*opset) for opset in opsets]
    onnx.save(h.make_model(h.make_graph([node], "g", value("x"), value("y")), opset_imports=opsets, ir_version=9), name)
save("new.onnx", "Gelu", ("ai.onnx.ml", 3), ("", 20))
save("custom.onnx", "Mine", ("", 17), ("my.own", 1), domain="my.own")
"""


def test_onnx_keeps_its_names_and_a_new_opset_wherever_that_is_listed(paceline, data):
    export_onnx(paceline, data, EXPORT_ONNX)
    # Nothing but the venv's own packages may run.
    paceline.write("elsewhere/onnx.py", "raise SystemExit('the wrong onnx')")
    run = paceline.run("new.onnx", "--reference=onnxruntime", PYTHONPATH=str(paceline.folder / "elsewhere"))
    assert (run.code, run.case["verification"]["status"]) == (0, "match")
    assert r'"block \221\22/act"' in imported_text(paceline)
    assert "--opset-version" not in paceline("plan", "new.onnx", "--format=commands").out
    assert "onnx.Mine" in paceline.run("custom.onnx").failure["message"]


EXPORT_OLD_SOFTMAX = """
import onnx
from onnx import helper as h
value = lambda name: [h.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [2, 3, 4])]
graph = h.make_graph([h.make_node("Softmax", ["x"], ["y"], axis=1)], "g", value("x"), value("y"))
onnx.save(h.make_model(graph, opset_imports=[h.make_opsetid("", 11)], ir_version=6), "old.onnx")
"""


def test_the_nameless_nodes_of_an_opset_upgrade_get_no_empty_location(paceline, data):
    export_onnx(paceline, data, EXPORT_OLD_SOFTMAX)
    run = paceline.run("old.onnx", "--reference=onnxruntime", "--trace=off")
    assert (run.code, run.case["verification"]["status"]) == (0, "match")
    text = imported_text(paceline)
    assert "onnx.Flatten" in text and 'loc(""' not in text
