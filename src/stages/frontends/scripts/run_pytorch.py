"""Runs an exported program or a checkpoint with PyTorch, eagerly and on the CPU."""

import importlib
import re
import sys
import zipfile
from pathlib import Path
from typing import Any

import protocol
import torch
from pytorch_checkpoint import load_checkpoint
from torch.utils import _pytree as pytree


def is_program(model: Path) -> bool:
    return model.suffix.lower() == ".pt2"


def load_program(model: Path) -> Any:
    with (
        protocol.refusing("it is not a whole .pt2 file; copy or export it again"),
        zipfile.ZipFile(model) as archive,
    ):
        graphs = b"".join(archive.read(name) for name in archive.namelist() if name.endswith(".json"))
    # A model of transformers returns classes that torch knows only once their modules are imported.
    for module in set(re.findall(rb'"(transformers\.[\w.]+)\.\w+\\"', graphs)):
        importlib.import_module(module.decode())
    with protocol.refusing(
        f"torch {torch.__version__} cannot load it; name the environment that wrote it with --python"
    ):
        return torch.export.load(model)


def user_inputs(program: Any) -> list[Any]:
    """What the graph knows of each leaf of the arguments: a fake tensor, a symbol or a constant."""
    nodes = {node.name: node for node in program.graph.nodes}
    specs = [spec.arg for spec in program.graph_signature.input_specs if spec.kind.name == "USER_INPUT"]
    return [spec.value if hasattr(spec, "value") else nodes[spec.name].meta["val"] for spec in specs]


def arguments_for(program: Any, arrays: list[Any]) -> tuple[Any, Any]:
    given = iter(arrays)
    leaves = []
    for leaf in user_inputs(program):
        if isinstance(leaf, torch.Tensor):
            leaves.append(torch.from_numpy(next(given)).to(leaf.dtype))
        else:
            leaves.append(next(given).item() if isinstance(leaf, torch.SymInt) else leaf)
    arguments, keywords = pytree.tree_unflatten(leaves, program.call_spec.in_spec)
    return arguments, keywords


def main(model: str, task: str, threads: str = "0") -> None:
    arrays = protocol.load_inputs()
    if is_program(Path(model)):
        program = load_program(Path(model))
        module, (arguments, keywords) = program.module(), arguments_for(program, arrays)
    else:
        module = load_checkpoint(Path(model), len(arrays))
        arguments, keywords = [torch.from_numpy(array) for array in arrays], {}
    with torch.no_grad(), protocol.refusing("PyTorch cannot call it with these inputs"):
        if task == "time":
            torch.set_num_threads(int(threads))
            protocol.save_time(torch.__version__, lambda: module(*arguments, **keywords))
            return
        chance = torch.get_rng_state()
        leaves = pytree.tree_leaves(module(*arguments, **keywords))
    if not torch.equal(chance, torch.get_rng_state()):
        protocol.refuse(
            "it draws random numbers, so no other runtime can match it; export it after model.eval()"
        )
    outputs = [torch.as_tensor(leaf) for leaf in leaves if leaf is not None]
    protocol.save_outputs(
        (one.float() if one.is_floating_point() and one.itemsize < 4 else one).detach() for one in outputs
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
