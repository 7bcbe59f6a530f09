"""Writes ResNet-50 as ONNX, from the weights of microsoft/resnet-50.

usage: resnet50.py OUTPUT
"""

import sys
from typing import Any

import numpy
import onnx
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

REVISION = "34c2154c194f829b11125337b98c8f5f9965ff19"
BLOCKS_IN_STAGE = (3, 4, 6, 3)
BATCH_NORM_EPSILON = 1e-5


class Network:
    """Collects the nodes of a graph. Each method takes the names of tensors and returns the name of its result."""

    def __init__(self, weights: dict[str, Any]) -> None:
        self.weights = weights
        self.nodes: list[Any] = []
        self.initializers: list[Any] = []

    def apply(self, operator: str, inputs: list[str], **attributes: Any) -> str:
        result = f"{operator.lower()}_{len(self.nodes)}"
        self.nodes.append(onnx.helper.make_node(operator, inputs, [result], **attributes))
        return result

    def constant(self, name: str, array: Any) -> str:
        self.initializers.append(onnx.numpy_helper.from_array(array, name))
        return name

    def normalized_convolution(self, layer: str, x: str, stride: int = 1) -> str:
        # At inference a batch norm is a scale and a shift, which fold into the convolution before it.
        gamma, beta, mean, variance = (
            self.weights[f"{layer}.normalization.{part}"]
            for part in ("weight", "bias", "running_mean", "running_var")
        )
        scale = gamma / numpy.sqrt(variance + BATCH_NORM_EPSILON)
        filters = self.weights[f"{layer}.convolution.weight"] * scale.reshape(-1, 1, 1, 1)
        size = filters.shape[-1]
        inputs = [
            x,
            self.constant(f"{layer}.filters", filters),
            self.constant(f"{layer}.bias", beta - scale * mean),
        ]
        return self.apply(
            "Conv", inputs, kernel_shape=[size, size], strides=[stride, stride], pads=[size // 2] * 4
        )

    def bottleneck(self, block: str, x: str, stride: int) -> str:
        shortcut = x
        if f"{block}.shortcut.convolution.weight" in self.weights:
            shortcut = self.normalized_convolution(f"{block}.shortcut", x, stride)
        x = self.apply("Relu", [self.normalized_convolution(f"{block}.layer.0", x)])
        x = self.apply("Relu", [self.normalized_convolution(f"{block}.layer.1", x, stride)])
        x = self.normalized_convolution(f"{block}.layer.2", x)
        return self.apply("Relu", [self.apply("Add", [x, shortcut])])

    def classify(self, image: str) -> str:
        x = self.apply("Relu", [self.normalized_convolution("resnet.embedder.embedder", image, stride=2)])
        x = self.apply("MaxPool", [x], kernel_shape=[3, 3], strides=[2, 2], pads=[1, 1, 1, 1])
        for stage, blocks in enumerate(BLOCKS_IN_STAGE):
            for block in range(blocks):
                halves_the_image = stage > 0 and block == 0
                x = self.bottleneck(
                    f"resnet.encoder.stages.{stage}.layers.{block}", x, 2 if halves_the_image else 1
                )
        features = self.apply("Flatten", [self.apply("GlobalAveragePool", [x])])
        head = [
            self.constant(name, self.weights[name]) for name in ("classifier.1.weight", "classifier.1.bias")
        ]
        return self.apply("Gemm", [features, *head], transB=1)


def main(output: str) -> None:
    network = Network(
        load_file(hf_hub_download("microsoft/resnet-50", "model.safetensors", revision=REVISION))
    )
    logits = network.classify("image")
    graph = onnx.helper.make_graph(
        network.nodes,
        "resnet50",
        [onnx.helper.make_tensor_value_info("image", onnx.TensorProto.FLOAT, [1, 3, 224, 224])],
        [onnx.helper.make_tensor_value_info(logits, onnx.TensorProto.FLOAT, [1, 1000])],
        network.initializers,
    )
    onnx.save(
        onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 17)], ir_version=8), output
    )


if __name__ == "__main__":
    main(sys.argv[1])
