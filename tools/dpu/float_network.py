"""Reads and runs the few ONNX operators of the bundled model, in the DPU's NHWC order."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from wire import parse

Array = NDArray[Any]


@dataclass
class Layer:
    kind: str
    name: str
    """Also that of its result."""
    inputs: list[str]
    numbers: dict[str, list[int]]
    weights: Array
    bias: Array
    relu: bool = False

    def windows(self, values: Array, fill: float) -> Array:
        top, left, bottom, right = self.numbers["pads"]
        padded = np.pad(
            values, [(0, 0), (top, bottom), (left, right), (0, 0)], constant_values=fill
        )
        down, across = self.numbers["strides"]
        height, width = self.numbers["kernel_shape"]
        view = sliding_window_view(padded, (height, width), axis=(1, 2))  # type: ignore
        return view[:, ::down, ::across]

    def linear(self, inputs: list[Array]) -> Array:
        match self.kind:
            case "Conv":
                windows = self.windows(inputs[0], 0)
                return np.tensordot(windows, self.weights, ([4, 5, 3], [1, 2, 3])) + self.bias
            case "MaxPool":
                return self.windows(inputs[0], -np.inf).max(axis=(4, 5))
            case "Add":
                return inputs[0] + inputs[1]
            case "Concat":
                return np.concatenate(inputs, axis=3)
            case "Resize":
                return inputs[0].repeat(2, axis=1).repeat(2, axis=2)
        raise ValueError(f"{self.name} is a {self.kind}, which the bundled model does not have")

    def run(self, values: dict[str, Array]) -> Array:
        result = self.linear([values[name] for name in self.inputs])
        return np.maximum(result, 0) if self.relu else result


@dataclass
class Network:
    input: str
    width: int
    height: int
    layers: list[Layer]
    outputs: list[str]


def texts(values: list[bytes]) -> list[str]:
    return [value.decode() for value in values]


def read_layers(nodes: list[bytes], constants: dict[str, Array]) -> list[Layer]:
    layers: dict[str, Layer] = {}
    for node in map(parse, nodes):
        inputs, [name], [kind] = texts(node[1]), texts(node[2]), texts(node[4])
        if kind == "Relu":
            # On the DPU it is a part of the layer before.
            layer = layers.pop(inputs[0])
            layer.name, layer.relu = name, True
        else:
            numbers = {entry[1][0].decode(): entry[8] for entry in map(parse, node[5])}
            sources = [source for source in inputs if source not in constants]
            layer = Layer(kind, name, sources, numbers, np.empty(0), np.empty(0))
            if kind == "Conv":
                layer.weights = constants[inputs[1]].transpose(0, 2, 3, 1)
                layer.bias = constants[inputs[2]]
        layers[name] = layer
    return list(layers.values())


def read_onnx(path: Path) -> Network:
    graph = parse(parse(path.read_bytes())[7][0])
    constants = {
        tensor[8][0].decode(): np.frombuffer(b"".join(tensor[9]), "<f4").reshape(tensor[1])
        for tensor in map(parse, graph[5])
    }
    picture = parse(graph[11][0])
    shape = parse(parse(parse(picture[2][0])[1][0])[2][0])
    _, _, height, width = (parse(axis)[1][0] for axis in shape[1])
    outputs = [parse(output)[1][0].decode() for output in graph[12]]
    return Network(picture[1][0].decode(), width, height, read_layers(graph[1], constants), outputs)
