"""Runs a TFLite model with LiteRT."""

import sys
from typing import Any

import ai_edge_litert
import protocol
from ai_edge_litert.interpreter import Interpreter, OpResolverType


def open_model(model: str, kernels: Any = OpResolverType.BUILTIN_REF, threads: int = 1) -> Any:
    with protocol.refusing("it is not a whole TFLite file; copy or convert it again"):
        return Interpreter(model, num_threads=threads, experimental_op_resolver_type=kernels)


def main(model: str, task: str, threads: str = "1") -> None:
    # The reference kernels define the right integers. The usual ones round differently, and are far faster.
    kernels = OpResolverType.AUTO if task == "time" else OpResolverType.BUILTIN_REF
    interpreter = open_model(model, kernels, int(threads))
    if len(interpreter.get_signature_list()) > 1:
        protocol.refuse("it has several signatures, so give --expected in place of --reference")
    inputs = list(zip(interpreter.get_input_details(), protocol.load_inputs()))
    for tensor, value in inputs:
        interpreter.resize_tensor_input(tensor["index"], value.shape)
    interpreter.allocate_tensors()

    def call() -> None:
        for tensor, value in inputs:
            interpreter.set_tensor(tensor["index"], value.astype(tensor["dtype"], copy=False))
        interpreter.invoke()

    if task == "time":
        protocol.save_time(ai_edge_litert.__version__, call)
    else:
        call()
        protocol.save_outputs(
            interpreter.get_tensor(one["index"]) for one in interpreter.get_output_details()
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
