"""What keeps a function from being called is reported before its compile."""

import pytest
from conftest import ADD, write_safetensors, write_weights

DYNAMIC = ADD.replace("4x", "?x")


def refusal(run):
    assert (run.code, run.case["compile"], run.case["commands"]) == (2, None, [])
    return run.failure["message"]


def test_a_dynamic_shape_without_inputs(paceline):
    paceline.write("any.mlir", DYNAMIC)
    assert refusal(paceline.run("any.mlir")).endswith("--input=128xf32=random --input=128xf32=random")


def test_a_declaration_in_a_comment_does_not_count(paceline):
    paceline.write("was.mlir", f"// {DYNAMIC.splitlines()[0]}\n{ADD}")
    assert paceline.run("was.mlir").code == 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], "no file gives those; add --parameters model=FILE"),
        (
            ["--parameters=right.safetensors"],
            "no file gives those under that name; add --parameters model=FILE",
        ),
        (
            ["--parameters=model=other.safetensors"],
            "the parameter 'w', which no parameter file of its scope has",
        ),
    ],
)
def test_parameters_that_no_file_gives(paceline, data, options, words):
    write_weights(paceline, "right.safetensors", 1)
    write_safetensors(paceline, "other.safetensors", v=[1] * 4)
    assert words in refusal(paceline.run(data / "cases/weights/model.mlir", *options))


def test_a_bundle_can_be_built_without_its_parameters(paceline, data):
    assert paceline("build", data / "cases/weights/model.mlir", "--out=bundle").code == 0


def test_a_compile_failure_that_is_expected_or_looked_for_needs_no_inputs(paceline):
    paceline.write("any.mlir", DYNAMIC.replace("arith.addf", "arith.addi"))
    paceline.write(
        "paceline.toml", "models.m.source = 'any.mlir'\nbenchmarks = [{ xfail = { stage = 'compile' } }]"
    )
    assert paceline.run().failure["stage"] == "compile"
    assert paceline.run("any.mlir", "--explain").failure["stage"] == "compile"
