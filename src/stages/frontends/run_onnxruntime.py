"""Runs an ONNX model with ONNX Runtime, on input0.npy, input1.npy, ... in the current folder.

usage: run_onnxruntime.py MODEL outputs       writes output0.npy, output1.npy, ...
       run_onnxruntime.py MODEL time THREADS  prints the runtime's version and the median call in nanoseconds
       run_onnxruntime.py MODEL layers        writes layers.json: the kind and the name of each node
       run_onnxruntime.py MODEL values        also writes layerN_K.npy for output K of node N
"""

import json
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import numpy
import onnxruntime

NUMPY_NAMES = {"float": "float32", "double": "float64"}


def load_inputs(session: Any) -> dict[str, Any]:
    # IREE's signature has lost the signedness of integers, and has f32 in place of f64.
    inputs = {}
    for index, declared in enumerate(session.get_inputs()):
        element = declared.type.removeprefix("tensor(").removesuffix(")")
        inputs[declared.name] = numpy.load(f"input{index}.npy").astype(NUMPY_NAMES.get(element, element))
    return inputs


def median_call_ns(session: Any, inputs: dict[str, Any]) -> int:
    session.run(None, inputs)
    calls: list[int] = []
    while len(calls) < 5 or (sum(calls) < 500_000_000 and len(calls) < 1000):
        start = time.perf_counter_ns()
        session.run(None, inputs)
        calls.append(time.perf_counter_ns() - start)
    return statistics.median_low(calls)


def write_layers(model: str, with_values: bool) -> None:
    import onnx  # the other tasks run without it

    proto = onnx.load(model, load_external_data=False)
    nodes = [node for node in proto.graph.node if node.op_type != "Constant"]
    layers = [{"kind": f"onnx.{node.op_type}", "name": node.name or node.output[0]} for node in nodes]
    Path("layers.json").write_text(json.dumps(layers))
    if not with_values:
        return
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
    if task in ("layers", "values"):
        write_layers(model, with_values=task == "values")
        return
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = int(threads)
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    inputs = load_inputs(session)
    if task == "time":
        print(onnxruntime.__version__, median_call_ns(session, inputs))
    else:
        for index, output in enumerate(session.run(None, inputs)):
            numpy.save(f"output{index}.npy", output, allow_pickle=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
