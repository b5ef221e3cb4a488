"""An ONNX model: loaded, checked, cut, resized and run."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

# ONNX Runtime 1.29 and later would report to its maker on being imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnx
import onnxruntime
from google.protobuf.message import DecodeError

from errors import ConversionError
from preprocessing import Floats

_QUANTISED = {"ConvInteger", "DynamicQuantizeLinear", "DequantizeLinear", "QLinearConv"}


class Network:
    def __init__(self, path: Path) -> None:
        try:
            self._model = onnx.load(str(path))
        except (DecodeError, onnx.checker.ValidationError):
            raise ConversionError(f"{path} is not an ONNX model, or is damaged") from None
        self._graph = self._model.graph
        if not self._graph.node or not self._graph.output:
            raise ConversionError(f"{path} is not an ONNX model, or is damaged")
        if any(node.op_type in _QUANTISED for node in self._graph.node):
            raise ConversionError(f"{path} is already quantised; convert its float32 export")
        weights = {tensor.name for tensor in self._graph.initializer}
        inputs = [tensor for tensor in self._graph.input if tensor.name not in weights]
        if len(inputs) != 1:
            raise ConversionError(f"{path} has {len(inputs)} inputs; only one picture is supported")
        self._input = inputs[0]
        if self._input.type.tensor_type.elem_type != onnx.TensorProto.FLOAT:
            raise ConversionError(f"the input of {path} is not float32; export it as float32")
        if len(self.shape) != 4 or self.shape[1] not in (1, 3):
            raise ConversionError(
                f"the input of {path} is {list(self.shape)}, not NCHW with 1 or 3 channels"
            )

    @property
    def input_name(self) -> str:
        return str(self._input.name)

    @property
    def shape(self) -> tuple[int, ...]:
        """The input's shape, with 0 for a dynamic dimension."""
        return tuple(max(dim.dim_value, 0) for dim in self._input.type.tensor_type.shape.dim)

    @property
    def metadata(self) -> dict[str, str]:
        return {entry.key: entry.value for entry in self._model.metadata_props}

    @property
    def outputs(self) -> list[str]:
        return [tensor.name for tensor in self._graph.output]

    def producers(self) -> dict[str, onnx.NodeProto]:
        return {name: node for node in self._graph.node for name in node.output}

    def fix_shape(self, width: int, height: int) -> None:
        shape = (self.shape[0] or 1, self.shape[1], height, width)
        for dim, value in zip(self._input.type.tensor_type.shape.dim, shape, strict=True):
            dim.dim_value = value
        del self._graph.value_info[:]
        for tensor in self._graph.output:
            tensor.type.tensor_type.ClearField("shape")

    def cut(self, outputs: Iterable[str]) -> None:
        """Makes these tensors the outputs, and drops what they do not need."""
        outputs, producers = list(dict.fromkeys(outputs)), self.producers()
        for name in outputs:
            if name not in producers:
                raise ConversionError(f"the model computes no tensor named '{name}'")
        needed, pending = {self._input.name}, list(outputs)
        while pending:
            name = pending.pop()
            if name not in needed:
                needed.add(name)
                pending += _reads(producers[name]) if name in producers else []
        for items in (self._graph.initializer, self._graph.input):
            for index in reversed(range(len(items))):
                if items[index].name not in needed:
                    del items[index]
        for index in reversed(range(len(self._graph.node))):
            if needed.isdisjoint(filter(None, self._graph.node[index].output)):
                del self._graph.node[index]
        del self._graph.output[:]
        self._graph.output.extend(
            onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)
            for name in outputs
        )

    def rename(self, names: Mapping[str, str]) -> None:
        for node in self._graph.node:
            node.input[:] = [names.get(name, name) for name in node.input]
            node.output[:] = [names.get(name, name) for name in node.output]
        for tensor in self._graph.output:
            tensor.name = names.get(tensor.name, tensor.name)

    def declared_ranks(self) -> dict[str, int]:
        return {
            tensor.name: len(tensor.type.tensor_type.shape.dim) for tensor in self._graph.output
        }

    def infer_shapes(self) -> dict[str, tuple[int, ...]]:
        """Finds the outputs' shapes by running the model, and declares them."""
        results = self.run(np.zeros(self.shape, np.float32))
        for tensor in self._graph.output:
            kind = tensor.type.tensor_type.elem_type
            tensor.type.CopyFrom(
                onnx.helper.make_tensor_type_proto(kind, results[tensor.name].shape)
            )
        return {name: values.shape for name, values in results.items()}

    def run(self, tensor: Floats) -> dict[str, Floats]:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = 1
        try:
            session = onnxruntime.InferenceSession(self.serialize(), options)
            results = session.run(self.outputs, {self._input.name: tensor})
            return dict(zip(self.outputs, results, strict=True))
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            raise ConversionError(
                f"the model does not run at {self.shape[3]}x{self.shape[2]}; export it at that "
                f"size. ONNX Runtime says: {' '.join(str(error).split())[:300]}"
            ) from error

    def serialize(self) -> bytes:
        return bytes(self._model.SerializeToString())


def _reads(node: onnx.NodeProto) -> Iterator[str]:
    """The node's inputs, with those that its branches or loop body take from outside."""
    yield from node.input
    for attribute in node.attribute:
        for inner in attribute.g.node:
            yield from _reads(inner)
