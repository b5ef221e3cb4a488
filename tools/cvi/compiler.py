"""Drives the steps of Sophgo's compiler, tpu_mlir."""

import re
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from errors import ConversionError
from preprocessing import Floats, Preprocessing

CHIPS = ("cv180x", "cv181x", "cv182x", "cv183x")
CALIBRATION_METHODS = ("mse", "kl", "max", "percentile9999")
FUSED_INPUTS = {
    "rgb-packed": "RGB_PACKED",
    "bgr-packed": "BGR_PACKED",
    "rgb-planar": "RGB_PLANAR",
    "bgr-planar": "BGR_PLANAR",
    "gray": "GRAYSCALE",
    "nv12": "YUV_NV12",
    "nv21": "YUV_NV21",
}
TENSOR_TYPES = ("int8", "bf16", "fp32")


@dataclass(frozen=True)
class Target:
    chip: str = "cv181x"
    precision: str = "int8"
    input: str = "rgb-packed"  # one of FUSED_INPUTS or TENSOR_TYPES
    aligned: bool = False
    output: str = "int8"

    @property
    def fused(self) -> bool:
        return self.input in FUSED_INPUTS

    @property
    def alignment(self) -> tuple[int, int]:
        """Of the input's rows and planes, in bytes."""
        if not self.aligned:
            return 1, 1
        return (32, 4096) if self.chip == "cv183x" else (64, 64)

    def input_is_short(self, width: int, height: int) -> bool:
        """The compiler sizes an aligned packed input with width and height swapped."""
        row, _ = self.alignment
        reserved_padding, needed_padding = width * (-3 * height % row), height * (-3 * width % row)
        return self.input.endswith("packed") and reserved_padding < needed_padding


class Compiler:
    """Compiles one network in a scratch folder.

    The vendor's tools get only relative, plain names: they paste them into shell commands
    and into the compiled file.
    """

    def __init__(self, folder: Path, name: str) -> None:
        self._folder = folder
        self._name = re.sub(r"\W", "_", name, flags=re.ASCII)

    def transform(self, onnx: bytes, shape: Sequence[int], preprocessing: Preprocessing) -> None:
        (self._folder / "network.onnx").write_bytes(onnx)
        self._run(
            "model_transform",
            f"--model_name={self._name}",
            "--model_def=network.onnx",
            f"--input_shapes={[list(shape)]}",
            f"--pixel_format={preprocessing.color_order}",
            f"--mean={','.join(map(str, preprocessing.mean))}",
            f"--scale={','.join(map(str, preprocessing.scale))}",
            "--mlir=network.mlir",
        )

    def calibrate(self, inputs: Iterable[Floats], method: str, chip: str) -> None:
        """Takes finished tensors, since the vendor's letterbox rounds and fills differently."""
        names = []
        for index, tensor in enumerate(inputs):
            names.append(f"calibration{index}.npz")
            np.savez(self._folder / names[-1], input=tensor)
        (self._folder / "calibration.txt").write_text("\n".join(names))
        self._run(
            "run_calibration",
            "network.mlir",
            "--data_list=calibration.txt",
            f"--input_num={len(names)}",
            f"--cali_method={method}",
            f"--chip={chip}",
            "--calibration_table=network.table",
        )

    def deploy(self, target: Target) -> bytes:
        options = [f"--chip={target.chip}", f"--quantize={target.precision.upper()}"]
        if target.precision == "int8":
            options.append("--calibration_table=network.table")
        if target.fused:
            options += ["--fuse_preprocess", f"--customization_format={FUSED_INPUTS[target.input]}"]
        elif target.input != "fp32":
            options.append("--quant_input")
        if target.aligned:
            options.append("--aligned_input")
        if target.output != "fp32":
            options.append("--quant_output")
        self._run("model_deploy", "--mlir=network.mlir", *options, "--model=network.cvimodel")
        return (self._folder / "network.cvimodel").read_bytes()

    def combine(self, models: Sequence[bytes]) -> bytes:
        """One file with a program for each model."""
        names = [f"program{index}.cvimodel" for index in range(len(models))]
        for name, model in zip(names, models, strict=True):
            (self._folder / name).write_bytes(model)
        self._run("model_tool", "--combine", *names, "-o", "combined.cvimodel")
        return (self._folder / "combined.cvimodel").read_bytes()

    def _run(self, tool: str, *arguments: str) -> None:
        log = self._folder / f"{tool}.log"
        with log.open("w") as stream:
            status = subprocess.call(
                [tool, *arguments], cwd=self._folder, stdout=stream, stderr=stream
            )
        if status != 0:
            reason = _reason(log.read_text(errors="replace"))
            raise ConversionError(f"Sophgo's {tool} failed: {reason}")


def _reason(log: str) -> str:
    """A native tool's own complaint says more than the Python traceback that follows it."""
    lines = [line.strip() for line in log.splitlines() if line.strip()]
    native = re.compile(r"Assertion .* failed|\berror: |ASSERT|UNREACHABLE|[Nn]ot support")
    complaints = [line for line in lines if native.search(line) and not line.startswith("raise")]
    return (complaints[:1] or lines[-1:] or ["it printed nothing"])[0][:400]
