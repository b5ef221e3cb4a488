"""Writes trained weights as an ONNX file with its .modelinfo."""

import argparse
import operator
import string
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import fx, nn
from torch.fx.experimental.optimization import fuse

from common import CLASS_NAMES, INPUT_HEIGHT, INPUT_WIDTH, PAD_VALUE, STRIDES
from network import Network

# Old enough for OpenCV 4.6 and for the vendors' converters.
OPSET, IR_VERSION = 11, 6
INPUT_SHAPE = (1, 3, INPUT_HEIGHT, INPUT_WIDTH)
OUTPUT_SHAPES = {
    f"{kind}{stride}": (1, channels, INPUT_HEIGHT // stride, INPUT_WIDTH // stride)
    for stride in STRIDES
    for kind, channels in (("boxes", 4), ("scores", len(CLASS_NAMES)))
}


class GraphWriter:
    """Translates the few operators that every NPU runs, and refuses all others."""

    def __init__(self, network: Network) -> None:
        self.folded = fx.symbolic_trace(fuse(network.eval()))
        *self.steps, result = self.folded.graph.nodes
        self.names = {step: step.name for step in self.steps}
        self.names.update(zip(result.all_input_nodes, OUTPUT_SHAPES, strict=True))
        self.constants: list[onnx.TensorProto] = []

    def constant(self, name: str, values: torch.Tensor) -> str:
        array = np.ascontiguousarray(values.detach().numpy())
        self.constants.append(numpy_helper.from_array(array, name))
        return name

    def translate(self, step: fx.Node) -> onnx.NodeProto:
        inputs = [self.names[source] for source in step.all_input_nodes]
        ends = (inputs, [self.names[step]], step.name)
        is_layer = step.op == "call_module"
        action = self.folded.get_submodule(str(step.target)) if is_layer else step.target
        if isinstance(action, nn.Conv2d):
            inputs += [self.constant(f"{step.name}.{k}", v) for k, v in action.named_parameters()]
            return helper.make_node(
                "Conv",
                *ends,
                kernel_shape=action.kernel_size,
                strides=action.stride,
                pads=action.padding * 2,
            )
        if isinstance(action, nn.MaxPool2d):
            return helper.make_node(
                "MaxPool",
                *ends,
                kernel_shape=[action.kernel_size] * 2,
                strides=[action.stride] * 2,
                pads=[action.padding] * 4,
            )
        if isinstance(action, nn.ReLU):
            return helper.make_node("Relu", *ends)
        if action is operator.add:
            return helper.make_node("Add", *ends)
        if action is torch.cat:
            return helper.make_node("Concat", *ends, axis=1)
        if action is nn.functional.interpolate:
            inputs.append(self.constant(f"{step.name}.roi", torch.empty(0)))
            inputs.append(self.constant(f"{step.name}.scales", torch.tensor([1.0, 1, 2, 2])))
            return helper.make_node(
                "Resize",
                *ends,
                mode="nearest",
                nearest_mode="floor",
                coordinate_transformation_mode="asymmetric",
            )
        raise ValueError(f"{step.name} is not an operator that every supported NPU runs")

    def model(self) -> onnx.ModelProto:
        nodes = [self.translate(step) for step in self.steps if step.op != "placeholder"]
        source, *results = (
            helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)
            for name, shape in {"images": INPUT_SHAPE, **OUTPUT_SHAPES}.items()
        )
        return helper.make_model(
            helper.make_graph(nodes, "codes", [source], results, self.constants),
            producer_name="gst-npu",
            ir_version=IR_VERSION,
            opset_imports=[helper.make_opsetid("", OPSET)],
        )


def tensor_section(name: str, direction: str, shape: tuple[int, ...]) -> str:
    dims = ",".join(map(str, shape))
    return f"\n[{name}]\nid={name}\ndir={direction}\ntype=float32\ndims={dims}\n"


def modelinfo() -> str:
    outputs = (
        tensor_section(name, "output", shape) + f"role={name.rstrip(string.digits)}\n"
        for name, shape in OUTPUT_SHAPES.items()
    )
    return (
        "[modelinfo]\nversion=1.0\ngroup-id=gst-npu-codes\nfamily=yolov8\n"
        f"names={';'.join(CLASS_NAMES)}\nscores=logits\n"
        + tensor_section("images", "input", INPUT_SHAPE)
        + f"ranges=0.0,1.0\ncolor-order=rgb\nresize=letterbox\npad-value={PAD_VALUE}\n"
        + "".join(outputs)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path, help="what train.py wrote")
    parser.add_argument("model", type=Path, help="the ONNX file to write")
    arguments = parser.parse_args()
    network = Network()
    network.load_state_dict(torch.load(arguments.checkpoint)["network"])
    model = GraphWriter(network).model()
    onnx.checker.check_model(model, full_check=True)
    arguments.model.parent.mkdir(parents=True, exist_ok=True)
    arguments.model.write_bytes(model.SerializeToString())
    Path(f"{arguments.model}.modelinfo").write_text(modelinfo())
    print(f"wrote {arguments.model}: {model.ByteSize()} bytes")


if __name__ == "__main__":
    main()
