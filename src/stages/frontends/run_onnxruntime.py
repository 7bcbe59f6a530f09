"""Runs an ONNX model with ONNX Runtime, on input0.npy, input1.npy, ... in the current folder.

usage: run_onnxruntime.py MODEL outputs       writes output0.npy, output1.npy, ...
       run_onnxruntime.py MODEL time THREADS  prints the runtime's version and the median call in nanoseconds
"""

import statistics
import sys
import time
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


def main(model: str, task: str, threads: str = "0") -> None:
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
