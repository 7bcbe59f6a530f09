"""Imports a .pt2 file, or exports a checkpoint for the given types of inputs and imports that."""

import argparse
import re
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy
import protocol
import torch
from pytorch_checkpoint import load_checkpoint
from pytorch_mlir import ELEMENT_TYPES, bytes_of, is_known, save_parameters, to_mlir
from run_pytorch import is_program, load_program, user_inputs
from torch.utils import _pytree as pytree

DTYPES = {names[0]: dtype for dtype, names in ELEMENT_TYPES.items()} | {"i1": torch.bool}


def export_checkpoint(weights: Path, input_types: list[str]) -> Any:
    module = load_checkpoint(weights, len(input_types))
    with protocol.refusing(f"torch cannot export it for the inputs {', '.join(input_types)}"):
        spelt = [name.split("x") for name in input_types]
        inputs = [torch.ones([*map(int, sizes)], dtype=DTYPES[element]) for *sizes, element in spelt]
        return torch.export.export(module, tuple(inputs))


def save_examples(program: Any) -> list[str]:
    values: list[str] = []
    for known, leaf in zip(user_inputs(program), pytree.tree_leaves(program.example_inputs or ())):
        name = f"input{len(values)}"
        if isinstance(known, torch.SymInt):
            values.append(str(leaf))
        elif isinstance(leaf, torch.Tensor) and leaf.dtype == torch.bfloat16:  # which NumPy lacks
            bytes_of(leaf).tofile(f"{name}.bin")
            values.append("x".join([*map(str, leaf.shape), f"bf16=@{name}.bin"]))
        elif isinstance(leaf, torch.Tensor):
            numpy.save(f"{name}.npy", leaf.detach().contiguous().numpy())
            values.append(f"@{name}.npy")
    return values


def unknown_operators(program: Any) -> set[Any]:
    targets = {node.target for node in program.graph.nodes}
    return {one for one in targets if isinstance(one, torch._ops.OpOverload) and not is_known(one)}


def decomposed(program: Any, table: dict[Any, Any]) -> Any:
    """By `table`, and then further wherever IREE lacks an operator that torch can take apart."""
    every = dict(torch._decomp.decomposition_table) | torch.export.default_decompositions().materialize()
    # Batch norm turns into this on its way, which torch then refuses to leave in a graph.
    halfway = torch.ops.aten._native_batch_norm_legit.default
    table = table | {halfway: every[halfway]}
    while True:
        program = program.run_decompositions(table)  # even an empty table does away with in-place operators
        further = {one: every[one] for one in unknown_operators(program) if one in every and one not in table}
        if not further:
            return without_nones(without_assertions(program))
        table = table | further


def without_assertions(program: Any) -> Any:
    for node in list(program.graph.nodes):
        if str(node.target).startswith("aten._assert") and not node.users:
            program.graph.erase_node(node)
    return program


def without_nones(program: Any) -> Any:
    """Attention, for one, returns None for weights that were not asked for. The importer goes by this list."""
    specs = program.graph_signature.output_specs
    specs[:] = [spec for spec in specs if getattr(spec.arg, "value", True) is not None]
    return program


def attempts(program: Any) -> Iterator[tuple[Any, list[str]]]:
    """Whole operators come first, since IREE has better code for a convolution or attention than for its parts."""
    yield decomposed(program, {}), []
    table = torch.export.default_decompositions().materialize()
    yield decomposed(program, table), ["IREE does not take it as exported, so it was decomposed to Core ATen"]


def complaint_about(text: str) -> str:
    """Empty if the compiler can lower it out of the torch dialect."""
    from iree.compiler import tools

    try:
        tools.compile_str(text, target_backends=["vmvx"], extra_args=["--compile-to=input"])
    except tools.CompilerToolError as error:
        return str(error)
    return ""


def choose_form(program: Any) -> tuple[Any, list[str]]:
    importable, lacking, failure = [], [], ""
    for form, notes in attempts(program):
        try:
            text, _ = to_mlir(form, moves_weights=True)  # which keeps the trial small
        except Exception as error:
            traceback.print_exc()
            failure = f"{type(error).__name__}: {error}"
            lacking += re.findall(r"Higher-order operation '(\w+)'|call_function: target=(\S+),", failure)
            continue
        complaint = complaint_about(text)
        if not complaint:
            return form, notes
        print(complaint[:2000], file=sys.stderr)
        if "'torch.operator'" in complaint:
            lacking = [(str(operator), "") for operator in unknown_operators(form)]
        else:
            importable.append((form, notes))
    if importable:  # the compile will fail, and its error can be explained like any other
        return importable[0]
    if lacking:
        protocol.lack("".join(names) for names in lacking)
    sys.exit(failure.partition("\n")[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--input-type", action="append", default=[])
    parser.add_argument("--externalize-params", action=argparse.BooleanOptionalAction)
    options = parser.parse_args()

    examples = []
    if is_program(options.model):
        program = load_program(options.model)
        examples = save_examples(program)
    else:
        program = export_checkpoint(options.model, options.input_type)
    program, notes = choose_form(program)
    text, parameters = to_mlir(program, bool(options.externalize_params))
    protocol.write_mlir(text)
    if options.externalize_params:
        save_parameters(Path("model_params.safetensors"), parameters)
    protocol.write_facts(examples, are_examples=True, notes=notes)


if __name__ == "__main__":
    main()
