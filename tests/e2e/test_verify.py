"""Cases on which the stock tools mislead, say nothing or never return."""

import numpy as np
import pytest
from conftest import RUN_TIMEOUTS


def summary(case):
    failure = case["failure"] or {}
    return case["outcome"], failure.get("stage"), failure.get("kind")


PASS = ("pass", None, None)
WRONG = ("fail", "verify", "mismatch")


@pytest.mark.parametrize("release", [pytest.param("3.11.0", marks=pytest.mark.slow), "3.14.0"])
def test_each_bad_case_costs_only_itself(paceline, data, release):
    table = "8xf32=10 11 12 13 14 15 16 17"
    halves = ["4xbf16=0.25 1 8 128"] * 2
    rows = {
        "hangs": ("hang", ["i32=0"], "i32=10", {}, ("fail", "run", "timeout")),
        "ends": ("hang", ["i32=1"], "i32=10", {}, PASS),
        "makes_nan": ("nan-output", ["4xf32=6 0 8 9", "4xf32=2 0 4 3"], "4xf32=3 1 2 3", {}, WRONG),
        "lacks_nan": ("nan-output", ["4xf32=6 4 8 9", "4xf32=2 4 4 3"], "4xf32=3 nan 2 3", {}, WRONG),
        "large_1": ("bf16-ulp", halves, "4xbf16=0.5 2 16 258", {"ulps": 1}, PASS),
        "large_0": ("bf16-ulp", halves, "4xbf16=0.5 2 16 258", {"ulps": 0}, WRONG),
        "small_1": ("bf16-ulp", halves, "4xbf16=0.50390625 2 16 256", {"ulps": 1}, PASS),
        "small_0": ("bf16-ulp", halves, "4xbf16=0.50390625 2 16 256", {"ulps": 0}, WRONG),
        "wild": (
            "out-of-range-index",
            [table, "4xi64=7 0 3 1000000000000"],
            "(ignored)",
            {},
            ("fail", "run", "crash"),
        ),
        "tame": ("out-of-range-index", [table, "4xi64=7 0 3 3"], "4xf32=17 10 13 13", {}, PASS),
    }
    suite = "devices.sync.driver = 'local-sync'\n"
    for name, (folder, inputs, expected, tolerance, _) in rows.items():
        suite += f"[models.{name}]\nsource = '{data}/cases/{folder}/model.mlir'\n"
        suite += f"inputs = {inputs}\nexpected = ['{expected}']\n"
        suite += "".join(f"tolerance.{key} = {value}\n" for key, value in tolerance.items())
    for timeout in RUN_TIMEOUTS:
        run = paceline.run(paceline.write("s.toml", suite), f"--iree={release}", timeout)
        if run.timeouts == ["hangs"]:
            break

    cases = {name: run.cases[f"{name}/cpu/sync"] for name in rows}
    assert run.code == 1
    assert {name: summary(case) for name, case in cases.items()} == {
        name: row[-1] for name, row in rows.items()
    }
    assert all((case["latency"] is not None) == (case["outcome"] == "pass") for case in cases.values())
    assert cases["wild"]["failure"]["signature"] == "SIGSEGV"
    assert "1 of 4 elements wrong; the worst is at [1]: NaN, expected 1" in run.out


def test_every_element_type_comes_back_as_it_went_in(paceline):
    values = {
        "3xi1": "1 0 1",
        "3xi8": "-128 0 127",
        "3xui8": "0 7 255",
        "3xi16": "-300 0 300",
        "3xi64": "-9007199254740993 0 1",
        "3xf16": "0.1 65504 -inf",
        "3xbf16": "0.1 3e38 nan",
        "3xf64": "0.1 1e300 -0",
        "3xf8E4M3FN": "0.5 448 -1.75",
        "3xf8E5M2": "0.5 57344 -1.75",
        "0xf32": "",
    }
    types = ", ".join(f"tensor<{name}>" for name in values) + ", i32"
    names = ", ".join(f"%a{i}" for i in range(len(values) + 1))
    arguments = ", ".join(f"{name}: {type}" for name, type in zip(names.split(", "), types.split(", ")))
    paceline.write("same.mlir", f"func.func @f({arguments}) -> ({types}) {{ return {names} : {types} }}")
    literals = [f"{name}={value}" for name, value in values.items()] + ["42"]
    options = [f"--{option}={literal}" for option in ("input", "expected") for literal in literals]
    run = paceline.run("same.mlir", *options, "--ulps=0", "--flag=--iree-input-demote-f64-to-f32=false")
    assert (run.code, run.case["verification"]["status"]) == (0, "match")


@pytest.mark.parametrize("expected", ["5xf32=3", "2x2xf32=3", "4xi32=3", "4xf64=3"])
def test_another_shape_or_type_is_wrong(paceline, expected):
    run = paceline.run("add.mlir", "--input=4xf32=1", "--input=4xf32=2", f"--expected={expected}")
    assert (run.code, run.failure["signature"]) == (1, "mismatch: metadata")


def test_npy_files_work_as_numpy_saves_them(paceline):
    with open(paceline.folder / "both.npy", "wb") as file:
        np.save(file, np.arange(4, dtype=">f4"))
        np.save(file, np.ones(4, dtype="<f4"))
    np.save(paceline.folder / "sum.npy", np.arange(4.0) + 1)  # float64
    run = paceline.run("add.mlir", "--input=*both.npy", "--expected=@sum.npy")
    assert (run.code, run.case["verification"]["max_abs_error"]) == (0, 0)


def test_a_reference_target_exposes_a_flag_that_changes_results(paceline, data):
    # A generic x86-64 has no fused multiply-add, so it rounds differently.
    arguments = [
        data / "cases/matmul-512/model.mlir",
        "--reference=cpu",
        "--flag=--iree-llvmcpu-target-cpu=generic",
    ]
    assert summary(paceline.run(*arguments, "--ulps=0").case) == WRONG
    assert summary(paceline.run(*arguments).case) == PASS


def test_a_module_is_never_its_own_witness(paceline):
    run = paceline.run("add.mlir", "--reference=cpu")
    assert (run.code, run.case["verification"]["status"]) == (0, "unchecked")
