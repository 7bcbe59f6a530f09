"""How paceline calls these scripts. All their files are in the current folder.

import_NAME.py MODEL [OPTIONS]   writes the MLIR, and perhaps facts.json
run_NAME.py MODEL outputs        reads input0.npy, input1.npy, ... and writes output0.npy, output1.npy, ...
run_NAME.py MODEL time THREADS   writes time.json, with the runtime's version and its median call

The table of frontends knows a failure by the words that refuse() and lack() print.
"""

import json
import os
import re
import statistics
import sys
import time
import traceback
import types
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import numpy

SOURCE_NAME = "model.mlir"


def use_chosen_iree() -> None:
    """Takes `iree` from the toolchain's folders, and nothing else that lies in them."""
    if folders := os.environ.get("PACELINE_IREE_PACKAGES"):
        namespace = types.ModuleType("iree")
        namespace.__path__ = [os.path.join(folder, "iree") for folder in folders.split(os.pathsep)]
        sys.modules["iree"] = namespace


def refuse(reason: str) -> NoReturn:
    sys.exit(f"the model cannot be used: {reason}")


def lack(operators: Iterable[str]) -> NoReturn:
    sys.exit(f"there is no import for the operator {', '.join(sorted(set(operators)))}")


@contextmanager
def refusing(reason: str) -> Iterator[None]:
    """For a step that fails, in a library's own ways, only if the model's files or inputs are wrong."""
    try:
        yield
    except (ModuleNotFoundError, MemoryError):
        raise
    except Exception as error:
        traceback.print_exc(limit=-3)
        gist = str(error).strip().partition("\n")[0]
        refuse(f"{reason} ({type(error).__name__}: {gist[:200]})")


def write_facts(inputs: Sequence[str] = (), *, are_examples: bool = False, notes: Sequence[str] = ()) -> None:
    """`inputs` are values as a user would write them. Unless they are examples, they count as made up."""
    facts = {"inputs": list(inputs), "inputs_are_examples": are_examples, "notes": list(notes)}
    Path("facts.json").write_text(json.dumps(facts))


def write_mlir(text: str) -> None:
    """Adds to each named location its own line, so that the compiler's errors still point into the file."""
    lines = text.split("\n")
    definitions = (re.fullmatch(r'(#loc\d*) = loc\((unknown|"(?:[^"\\]|\\.)*")\)', line) for line in lines)
    names = {found[1]: found[2] for found in definitions if found}
    with open(SOURCE_NAME, "w", encoding="utf-8") as file:
        for number, line in enumerate(lines, 1):
            operation, _, location = line.rpartition(" loc(")
            name = names.get(location[:-1])
            if name is None:
                file.write(f"{line}\n")
            elif name in ("unknown", '""'):  # an empty name corrupts iree-compile's heap
                file.write(f"{operation}\n")
            else:
                file.write(f'{operation} loc({name}("{SOURCE_NAME}":{number}:1))\n')


def type_name(shape: Iterable[int], dtype: Any) -> str:
    """As IREE's tools spell it."""
    dtype = numpy.dtype(dtype)
    element = {"b": "i1", "u": "ui{}", "i": "i{}", "f": "f{}", "c": "cf{}"}[dtype.kind]
    return "x".join([*map(str, shape), element.format(8 * dtype.itemsize)])


def load_inputs() -> list[Any]:
    count = len(list(Path().glob("input*.npy")))
    return [numpy.load(f"input{index}.npy") for index in range(count)]


def save_outputs(outputs: Iterable[Any]) -> None:
    for index, output in enumerate(map(numpy.asarray, outputs)):
        is_plain = output.dtype.isbuiltin == 1  # a .npy file cannot name bf16 or f8
        numpy.save(f"output{index}.npy", output if is_plain else output.astype("f4"), allow_pickle=False)


def save_time(version: str, call: Callable[[], object]) -> None:
    call()
    calls: list[int] = []
    while len(calls) < 5 or (sum(calls) < 500_000_000 and len(calls) < 1000):
        start = time.perf_counter_ns()
        call()
        calls.append(time.perf_counter_ns() - start)
    Path("time.json").write_text(json.dumps({"version": version, "median_ns": statistics.median_low(calls)}))
