#!/usr/bin/python3
"""Quantises the bundled model for the DPU emulator and the DNNDK stand-in. No board runs it."""

import argparse
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import dnndk
from float_network import Array, Layer, Network, read_onnx
from xmodel import Graph, Op

ROOT = Path(__file__).resolve().parents[2]
MODEL = ROOT / "pipelines/models/codes.onnx"
# The clip alone has no large code, and would clip the distances of their boxes.
CALIBRATION = [ROOT / "pipelines/media/codes.webm", *sorted(ROOT.glob("tests/data/codes/*.jpg"))]
FRAME_STEP = 30
INPUT_FIX_POINT = 7


def to_int8(values: Array, fix_point: int) -> Array:
    return np.clip(np.floor(values * 2.0**fix_point + 0.5), -128, 127).astype(np.int8)


def rounded(values: Array, fix_point: int) -> Array:
    return to_int8(values, fix_point) * np.float32(2.0**-fix_point)


def best_fix_point(values: Array) -> int:
    """The most places that clip nothing, or one more if that loses less."""
    safe = int(np.floor(np.log2(127 / max(np.abs(values).max(), 1e-3))))
    return min(safe, safe + 1, key=lambda n: float(np.square(rounded(values, n) - values).sum()))


def pictures_in(path: Path, network: Network) -> Array:
    size = f"width={network.width},height={network.height},pixel-aspect-ratio=1/1"
    steps = f"! decodebin ! videoconvert ! videoscale ! video/x-raw,format=RGB,{size} ! fdsink"
    command = ["gst-launch-1.0", "-q", "filesrc", f"location={path}", *steps.split(), "sync=false"]
    pixels = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    frames = np.frombuffer(pixels, np.uint8).reshape(-1, network.height, network.width, 3)
    return frames[::FRAME_STEP] / np.float32(255)


def window_of(layer: Layer) -> dict[str, Any]:
    top, left, bottom, right = layer.numbers["pads"]
    return {
        "kernel": layer.numbers["kernel_shape"][::-1],
        "stride": layer.numbers["strides"][::-1],
        "pad": [left, right, top, bottom],
        "pad_mode": "FLOOR",
    }


class Quantizer:
    """Follows the pictures through the float network and the rounded one side by side."""

    def __init__(self, network: Network, pictures: Array) -> None:
        self.graph = Graph()
        source = self.graph.input(network.input, (1, *pictures.shape[1:]), INPUT_FIX_POINT)
        self.ops = {network.input: self.graph.upload(source)}
        self.exact = {network.input: pictures}
        self.coarse = {network.input: rounded(pictures, INPUT_FIX_POINT)}
        for layer in network.layers:
            self.add(layer)
        for output in [self.graph.download(self.ops[name]) for name in network.outputs]:
            self.graph.to_float(output)

    def constant(self, name: str, values: Array) -> tuple[Op, Array]:
        fix_point = best_fix_point(values)
        op = self.graph.constant(name, to_int8(values, fix_point), fix_point)
        return op, rounded(values, fix_point)

    def round_convolution(self, layer: Layer) -> tuple[Layer, dict[str, Op]]:
        """The bias makes up for the mean error of all the rounding so far."""
        weights_op, weights = self.constant(f"{layer.name}(weights)", layer.weights)
        source = layer.inputs[0]
        exact, coarse = (v[source].mean(axis=0, keepdims=True) for v in (self.exact, self.coarse))
        drift = replace(layer, weights=weights).linear([coarse]) - layer.linear([exact])
        corrected = layer.bias - drift.mean(axis=(0, 1, 2))
        bias_op, bias = self.constant(f"{layer.name}(bias)", corrected)
        return replace(layer, weights=weights, bias=bias), {"weights": weights_op, "bias": bias_op}

    def add(self, layer: Layer) -> None:
        exact = self.exact[layer.name] = layer.run(self.exact)
        fix_point = best_fix_point(exact)
        nonlinear = "RELU" if layer.relu else "NONE"
        settings: dict[str, Any]
        match layer.kind:
            case "Conv":
                layer, constants = self.round_convolution(layer)
                kind = "conv2d-fix"
                settings = window_of(layer) | constants | {"nonlinear": nonlinear}
            case "MaxPool":
                kind, settings = "pool-fix", window_of(layer) | {"type": "MAX"}
            case "Add":
                kind, settings = "eltwise-fix", {"type": "ADD", "nonlinear": nonlinear}
            case "Concat":
                kind, settings = "concat-fix", {"axis": 3}
            case _:
                kind, settings = "upsample-fix", {"scale": [2.0, 2.0], "mode": "NEAREST"}
        self.coarse[layer.name] = rounded(layer.run(self.coarse), fix_point)
        inputs = [self.ops[name] for name in layer.inputs]
        shape = (1, *exact.shape[1:])
        self.ops[layer.name] = self.graph.add(
            kind, layer.name, inputs, shape, fix_point, **settings
        )


def quantize() -> Graph:
    network = read_onnx(MODEL)
    pictures = np.concatenate([pictures_in(path, network) for path in CALIBRATION])
    return Quantizer(network, pictures).graph


def write_model(path: Path, contents: bytes) -> Path:
    path.write_bytes(contents)
    shutil.copy(f"{MODEL}.modelinfo", f"{path}.modelinfo")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="receives codes.xmodel and codes.elf")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    graph = quantize()
    write_model(folder / "codes.xmodel", graph.serialize())
    write_model(folder / "codes.elf", dnndk.elf(dnndk.kernel_sections("codes", graph)))


if __name__ == "__main__":
    main()
