"""Runs an ONNX model with ONNX Runtime. It knows one more task than protocol.py describes:

run_onnxruntime.py MODEL layers   writes layers.json, with the kind of each node, and layerN_K.npy for output
                                  K of node N
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy
import onnxruntime
import protocol

NUMPY_NAMES = {"float": "float32", "double": "float64"}


def load_inputs(session: Any) -> dict[str, Any]:
    # IREE's signature has lost the signedness of integers, and has f32 in place of f64.
    inputs = {}
    for index, declared in enumerate(session.get_inputs()):
        element = declared.type.removeprefix("tensor(").removesuffix(")")
        inputs[declared.name] = numpy.load(f"input{index}.npy").astype(NUMPY_NAMES.get(element, element))
    return inputs


def write_layers(model: str) -> None:
    import onnx  # the other tasks run without it

    proto = onnx.load(model, load_external_data=False)
    nodes = [node for node in proto.graph.node if node.op_type != "Constant"]
    Path("layers.json").write_text(json.dumps([f"onnx.{node.op_type}" for node in nodes]))
    files = {
        name: f"layer{index}_{place}.npy"
        for index, node in enumerate(nodes)
        for place, name in enumerate(node.output)
        if name
    }
    results = {output.name for output in proto.graph.output}
    proto.graph.output.extend(onnx.ValueInfoProto(name=name) for name in files if name not in results)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", str(Path(model).parent)
    )
    session = onnxruntime.InferenceSession(
        proto.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )
    for file, value in zip(files.values(), session.run(list(files), load_inputs(session))):
        if isinstance(value, numpy.ndarray) and value.dtype != object:
            numpy.save(file, value, allow_pickle=False)


def main(model: str, task: str, threads: str = "0") -> None:
    if task == "layers":
        write_layers(model)
        return
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = int(threads)
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    inputs = load_inputs(session)
    if task == "time":
        protocol.save_time(onnxruntime.__version__, lambda: session.run(None, inputs))
    else:
        protocol.save_outputs(session.run(None, inputs))


if __name__ == "__main__":
    main(*sys.argv[1:])
