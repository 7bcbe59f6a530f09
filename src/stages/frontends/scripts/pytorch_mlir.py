"""Turns an exported program into MLIR with the compiler's own importer, and its weights into parameters."""

import json
import struct
from pathlib import Path
from typing import Any, Optional

import protocol
import torch

protocol.use_chosen_iree()

from iree.compiler import ir  # noqa: E402
from iree.compiler.extras import fx_importer  # noqa: E402

SMALLEST_PARAMETER = 100  # elements; a smaller tensor may be a shape, which the compiler must see

# As MLIR and safetensors name them.
ELEMENT_TYPES = {
    torch.float32: ("f32", "F32"),
    torch.float16: ("f16", "F16"),
    torch.bfloat16: ("bf16", "BF16"),
    torch.int64: ("i64", "I64"),
    torch.int32: ("i32", "I32"),
    torch.int8: ("i8", "I8"),
}


def bytes_of(tensor: Any) -> Any:
    return tensor.detach().contiguous().reshape(-1).view(torch.uint8).numpy()


def layer_location(_: Any, node: Any) -> Any:
    """The innermost module that a node came from. The model itself has no name."""
    if node.op == "placeholder":  # the importer would give the first one's to every weight
        return ir.Location.unknown()
    paths = [path for path, _ in node.meta.get("nn_module_stack", {}).values()]
    return ir.Location.name(paths[-1] if paths and paths[-1] else node.name)


class Globals(fx_importer.FxImporterHooks):  # type: ignore[misc]
    """Makes a global of each weight that is moved out, and of each buffer that the program changes."""

    def __init__(self, program: Any, moves_weights: bool) -> None:
        self.moves_weights = moves_weights
        self.parameters: dict[str, Any] = {}
        self.names = {id(value): name for name, value in (program.state_dict | program.constants).items()}
        self.declared: set[str] = set()

    def prepare_module(self, module_op: Any) -> None:
        self.body = module_op.regions[0].blocks[0]

    def resolve_literal(self, importer: Any, literal: Any, *_: Any) -> Optional[Any]:
        is_weight = id(literal) in self.names and isinstance(literal, torch.Tensor)
        if not (is_weight and self.moves_weights and literal.dtype in ELEMENT_TYPES):
            return None
        if literal.numel() < SMALLEST_PARAMETER:
            return None
        name, tensor_type = self.names[id(literal)], self.type_of(literal)
        self.parameters[name] = literal
        value = f'#stream.parameter.named<"model"::{ir.StringAttr.get(name)}> : {tensor_type}'
        return self.load(importer, literal, ir.Attribute.parse(value), {})

    def resolve_input(self, importer: Any, value: Any, info: Any) -> Optional[Any]:
        if info.store_producer_node is None:
            return None
        initial = f'dense<"0x{bytes_of(value).tobytes().hex()}"> : {self.type_of(value)}'
        return self.load(importer, value, ir.Attribute.parse(initial), {"is_mutable": ir.UnitAttr.get()})

    def store_produced_value(self, importer: Any, value: Any, produced: Any, info: Any) -> None:
        if self.names[id(value)] in self.declared:  # or else nothing reads it
            plain = ir.Operation.create("torch_c.to_builtin_tensor", [self.type_of(value)], [produced])
            ir.Operation.create("util.global.store", [], [plain.result], self.reference_to(value))

    def load(self, importer: Any, tensor: Any, initial: Any, traits: dict[str, Any]) -> Any:
        name, tensor_type = self.names[id(tensor)], self.type_of(tensor)
        if name not in self.declared:
            self.declared.add(name)
            attributes = {
                "sym_name": ir.StringAttr.get(f"model.{name}"),
                "sym_visibility": ir.StringAttr.get("private"),
                "type": ir.TypeAttr.get(tensor_type),
                "initial_value": initial,
            }
            with ir.InsertionPoint.at_block_begin(self.body):
                ir.Operation.create("util.global", attributes=attributes | traits)
        plain = ir.Operation.create("util.global.load", [tensor_type], [], self.reference_to(tensor))
        torch_type = importer._cc.tensor_to_vtensor_type(tensor)
        return ir.Operation.create("torch_c.from_builtin_tensor", [torch_type], [plain.result]).result

    def reference_to(self, tensor: Any) -> dict[str, Any]:
        return {"global": ir.FlatSymbolRefAttr.get(f"model.{self.names[id(tensor)]}")}

    @staticmethod
    def type_of(tensor: Any) -> Any:
        if tensor.dtype not in ELEMENT_TYPES:
            protocol.refuse(f"it changes a buffer of {tensor.dtype}; make that an argument")
        return ir.RankedTensorType.get(list(tensor.shape), ir.Type.parse(ELEMENT_TYPES[tensor.dtype][0]))


def to_mlir(program: Any, moves_weights: bool) -> tuple[str, dict[str, Any]]:
    """The text, and the weights that it names."""
    fx_importer.ContextCache.get_node_location = layer_location
    hooks = Globals(program, moves_weights)
    with ir.Context() as context, ir.Location.unknown():
        importer = fx_importer.FxImporter(context=context, hooks=hooks)
        importer.import_program(program)
        return importer.module_op.get_asm(enable_debug_info=True), hooks.parameters


def is_known(operator: Any) -> bool:
    with ir.Context() as context:
        name = f"torch.{operator.namespace}.{operator.__name__.removesuffix('.default')}"
        return bool(context.is_registered_operation(name))


def save_parameters(file: Path, parameters: dict[str, Any]) -> None:
    # In an order that is the same for every import, and keeps each tensor aligned.
    parameters = dict(sorted(parameters.items(), key=lambda item: (-item[1].itemsize, item[0])))
    header, end = {}, 0
    for name, tensor in parameters.items():
        offsets = [end, end := end + tensor.numel() * tensor.itemsize]
        header[name] = {
            "dtype": ELEMENT_TYPES[tensor.dtype][1],
            "shape": list(tensor.shape),
            "data_offsets": offsets,
        }
    text = json.dumps(header, separators=(",", ":"), ensure_ascii=False).encode()
    text += b" " * (-(8 + len(text)) % 64)  # so that the runtime can map the data
    with file.open("wb") as out:
        out.write(struct.pack("<Q", len(text)) + text)
        for tensor in parameters.values():
            out.write(bytes_of(tensor))
