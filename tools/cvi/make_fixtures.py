"""Compiles the tiny models of tests/data/cvi, one for each tensor form.

Usage: tools/cvi/python tools/cvi/make_fixtures.py tests/data/cvi
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from compiler import Compiler, Target
from preprocessing import Preprocessing

# Rows of 40 and of 120 bytes both need padding to reach a multiple of 64.
COLOR = (1, 3, 32, 40)
GRAY = (1, 1, 32, 40)
BATCH = (2, 3, 32, 40)
SMALL = (1, 3, 24, 16)
# The compiler reserves too little memory for an aligned packed input of this size.
SHORT = (1, 3, 16, 24)

FIXTURES = {
    "int8": (COLOR, Target(input="int8")),
    "fp32": (COLOR, Target(input="fp32", output="fp32")),
    "bf16": (COLOR, Target(precision="bf16", input="bf16", output="bf16")),
    "rgb_packed_aligned": (COLOR, Target(input="rgb-packed", aligned=True)),
    "bgr_packed": (COLOR, Target(input="bgr-packed")),
    "rgb_planar_aligned": (COLOR, Target(input="rgb-planar", aligned=True)),
    "bgr_planar": (COLOR, Target(input="bgr-planar")),
    "gray_aligned": (GRAY, Target(input="gray", aligned=True)),
    "nv12": (COLOR, Target(input="nv12", aligned=True)),
    "nv21": (COLOR, Target(input="nv21", aligned=True)),
    "batch2": (BATCH, Target(input="rgb-packed", aligned=True)),
    "short_input": (SHORT, Target(input="rgb-packed", aligned=True)),
    "cv180x": (COLOR, Target(chip="cv180x", input="rgb-packed", aligned=True)),
}


def pass_through(shape: tuple[int, ...]) -> bytes:
    """A 1x1 convolution whose output equals its input."""
    weights = np.eye(shape[1], dtype=np.float32)[:, :, None, None]
    graph = helper.make_graph(
        [helper.make_node("Conv", ["input", "weights"], ["output"], kernel_shape=[1, 1])],
        "pass_through",
        [helper.make_tensor_value_info("input", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("output", TensorProto.FLOAT, shape)],
        [numpy_helper.from_array(weights, "weights")],
    )
    return bytes(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)]).SerializeToString()
    )


def calibrated(shape: tuple[int, ...], scratch: str) -> Compiler:
    channels = shape[1]
    order = "rgb" if channels == 3 else "gray"
    compiler = Compiler(Path(tempfile.mkdtemp(dir=scratch)), "pass_through")
    compiler.transform(
        pass_through(shape), shape, Preprocessing(order, (0.0,) * channels, (1 / 255,) * channels)
    )
    ramp = np.linspace(0, 1, int(np.prod(shape)), dtype=np.float32).reshape(shape)
    compiler.calibrate([ramp], "max", "cv181x")
    return compiler


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        shapes = (COLOR, GRAY, BATCH, SMALL, SHORT)
        compilers = {shape: calibrated(shape, scratch) for shape in shapes}
        for name, (shape, target) in FIXTURES.items():
            (folder / f"{name}.cvimodel").write_bytes(compilers[shape].deploy(target))
        programs = [compilers[shape].deploy(Target(aligned=True)) for shape in (COLOR, SMALL)]
        (folder / "two_programs.cvimodel").write_bytes(compilers[COLOR].combine(programs))


if __name__ == "__main__":
    main()
