"""iree-import-onnx with its own arguments, made to keep the names of nodes as locations."""

import importlib
from pathlib import Path
from typing import Any

import onnx
import protocol

load_as_stored = onnx.load


def load(*arguments: Any, **options: Any) -> Any:
    model = load_as_stored(*arguments, **options)
    # The importer takes the first opset for ONNX's own, whatever its domain.
    model.opset_import.sort(key=lambda opset: opset.domain not in ("", "ai.onnx"))
    for node in model.graph.node:
        if not node.name and node.output:
            node.name = node.output[0]
    return model


def main() -> None:
    protocol.use_chosen_iree()
    operation = importlib.import_module("iree.compiler.ir").Operation
    importer = importlib.import_module("iree.compiler.tools.import_onnx.__main__")
    get_asm = operation.get_asm
    operation.get_asm = lambda self, **options: get_asm(self, **options, enable_debug_info=True)
    onnx.load = load
    importer.main(importer.parse_arguments())
    protocol.write_mlir(Path(protocol.SOURCE_NAME).read_text())


if __name__ == "__main__":
    main()
