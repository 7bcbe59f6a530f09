"""Files as people save them, and files beyond the limits of docs/limits.md."""

import json
import os

import numpy as np
import pytest
from conftest import ADD, CPU, add_case


def as_windows_saves(text):
    return "\ufeff" + text.replace("\n", "\r\n")


def test_a_suite_from_a_windows_editor_in_a_folder_with_spaces_and_accents(paceline):
    paceline.write("mes modèles/l'été 2.mlir", ADD.replace("4x", "2x3x").replace("\n", "\r\n"))
    values = np.arange(6, dtype=np.float32).reshape(2, 3)
    for name, array in {
        "big é": values.astype(">f4"),
        "fortran": np.asfortranarray(values),
        "wide": 2.0 * values.astype("f8"),
    }.items():
        np.save(paceline.folder / "mes modèles" / name, array)
    paceline.write("mes modèles/options.txt", as_windows_saves("--iree-opt-level=O1\n"))
    suite = """[models."été"]
        source = "l'été 2.mlir"
        inputs = ["@big é.npy", "@fortran.npy",]
        expected = ["@wide.npy",]
        flags = ["@options.txt"]
        [[benchmarks]]
        limits = { latency = "500000 ms", module_size = "2 MB" }
        """
    paceline.write("mes modèles/ma suite.toml", as_windows_saves(suite))
    run = paceline.run("mes modèles/ma suite.toml", "--out=résultats d'été")
    assert (run.code, run.case["verification"]["status"]) == (0, "match")
    assert sorted(limit["bound"] for limit in run.case["limits"]) == [2e6, 500e9]
    assert "--iree-opt-level=O1" in run.case["setup"]["flags"] and run.case["kernels"]

    paceline.write("saved.json", as_windows_saves((run.folder / "results.json").read_text()))
    assert json.loads(paceline("report", "saved.json", "--json").out) == run.record


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_in_a_model_is_named_as_the_cause(paceline, encoding):
    run = paceline.run(paceline.write("marked.mlir", ADD.encode(encoding)))
    assert run.code == 2 and "marked.mlir starts with a byte order mark" in run.out


def test_a_config_and_its_cases_from_a_windows_editor(paceline):
    add_case(paceline, "été 1")
    flags = paceline.folder / "suite/été 1/run_module_io_flags.txt"
    flags.write_bytes(as_windows_saves(flags.read_text()).encode())
    paceline.write("cpu.json", as_windows_saves(json.dumps(CPU, indent=2).replace('"\n', '",\n')))
    run = paceline("test", "suite", "--config=cpu.json")
    assert (run.code, run.case["verification"]["status"]) == (0, "match")


def test_links_that_form_loops_give_each_case_once(paceline):
    add_case(paceline, "add")
    for name in "abc":
        (paceline.folder / "suite" / name).symlink_to(".")
    paceline.write("cpu.json", json.dumps(CPU))
    assert list(paceline("test", "suite", "--config=cpu.json").cases) == ["add/cpu"]


def many(kind):
    keys = "source = 'add.mlir'" if kind == "models" else ""
    return "".join(f"{kind}.n{number} = {{{keys}}}\n" for number in range(1000))


def npy_of_shape(shape):
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}\n".encode()
    return b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header


SUITE, CONFIG, RECORD = ["plan", "x.toml"], ["test", "suite", "--config=x.json"], ["report", "x.json"]
FLAGS, ARRAY = ["plan", "add.mlir", "--flag=@x.txt"], ["run", "add.mlir", "--input=@x.npy", "--input=4xf32"]
BEYOND_LIMITS = {  # a number is the size of a file of zeros
    "large suite": (SUITE, lambda: 17_000_000, "larger than 16"),
    "deep suite": (SUITE, lambda: "a = " + "[" * 100_000, "nested value depth"),
    "long key": (SUITE, lambda: "a." * 100_000 + "a = 1", "more than 100 dots"),
    "dense suite": (SUITE, lambda: "a = [" + "0," * 7_000_000 + "]", "more than 2 million values"),
    "many cases": (
        SUITE,
        lambda: many("models") + many("targets") + many("devices"),
        "more than a million cases",
    ),
    "large config": (CONFIG, lambda: 17_000_000, "larger than 16"),
    "deep config": (CONFIG, lambda: "[" * 100_000, "more than 200 levels"),
    "dense config": (CONFIG, lambda: "[" + "0," * 7_000_000 + "]", "more than 2 million values"),
    "large record": (RECORD, lambda: 10**11, "larger than 1"),
    "deep record": (RECORD, lambda: "[" * 10_000_000, "more than 200 levels"),
    "dense record": (RECORD, lambda: "[" + "0," * 41_000_000 + "]", "more than 40 million values"),
    "flags in a loop": (FLAGS, lambda: "@x.txt @x.txt", "without end"),
    "many models": (
        SUITE,
        lambda: "".join(f"models.m{n}.source = 'a'\n" for n in range(10_001)),
        "more than 10000",
    ),
    "flags in UTF-16": (FLAGS, lambda: "--a".encode("utf-16"), "save it as UTF-8"),
    "many flags": (FLAGS, lambda: "-a " * 5_000_000, "more than 10000 flags"),
    "huge array": (ARRAY, lambda: npy_of_shape((2**31, 2**31)), "the limit for one tensor"),
    "huge literal": (["run", "add.mlir", "--input=99999999999xf32=random"], None, "the limit for one tensor"),
}


@pytest.mark.parametrize("name", BEYOND_LIMITS)
def test_a_file_beyond_the_limits_is_refused_with_little_memory_and_work(paceline, name):
    arguments, content, message = BEYOND_LIMITS[name]
    add_case(paceline, "add")
    for suffix in [
        suffix for suffix in ("toml", "json", "txt", "npy") if f"x.{suffix}" in " ".join(arguments)
    ]:
        made = content()
        file = paceline.write(f"x.{suffix}", "" if isinstance(made, int) else made)
        os.truncate(file, made if isinstance(made, int) else file.stat().st_size)
    if arguments is not ARRAY:  # which needs the compiler first
        paceline.prefix = ["prlimit", "--as=400000000", "--cpu=20"]
    run = paceline(*arguments)
    for file in paceline.folder.glob("x.*"):
        file.unlink()
    assert run.code == 2 and message in run.out + run.err


def test_running_out_of_memory_is_no_crash(paceline):
    paceline.write("x.json", "[" + "0," * 20_000_000 + "0]")
    paceline.prefix = ["prlimit", "--as=400000000"]
    run = paceline("report", "x.json")
    assert run.code == 3 and "ran out of memory" in run.err
