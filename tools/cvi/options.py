"""The converter's command line."""

import argparse
import re
from pathlib import Path
from typing import NoReturn

from compiler import CALIBRATION_METHODS, CHIPS, FUSED_INPUTS, TENSOR_TYPES
from description import FAMILIES, family_called
from errors import ConversionError
from preprocessing import RESIZE_RULES


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ConversionError(f"{message}; see --help")


def parse() -> argparse.Namespace:
    parser = _Parser(prog="convert", description="Compiles an ONNX model for Sophgo's CV18xx TPU.")
    parser.add_argument("model", type=Path, help="a float32 ONNX file with one NCHW input")
    parser.add_argument("output", type=Path, help="the .cvimodel; its .modelinfo goes beside it")
    parser.add_argument("--work-dir", type=Path, help="keep the compiler's files and logs here")

    add = parser.add_argument_group("target").add_argument
    add("--chip", choices=CHIPS, default="cv181x", help="default: cv181x, as for SG200x")
    add("--precision", choices=("int8", "bf16"), default="int8", help="default: int8")
    add("--size", type=_size, metavar="WxH", help="default: the model's own")
    add(
        "--input",
        choices=(*FUSED_INPUTS, *TENSOR_TYPES),
        help="a pixel format, which compiles the normalisation in, or a plain tensor's type "
        "(default: rgb-packed, or gray for a one-channel model)",
    )
    add("--aligned", action="store_true", help="pad rows as the camera's scaler does")
    add("--output-type", choices=TENSOR_TYPES, help="default: int8 for INT8 detectors, else fp32")

    add = parser.add_argument_group("calibration").add_argument
    add("--pictures", type=Path, metavar="FOLDER", help="typical pictures; needed for int8")
    add("--count", type=_count, default=100, help="how many of them to use (default: 100)")
    add("--method", choices=CALIBRATION_METHODS, default="mse", help="default: mse")

    add = parser.add_argument_group("cut").add_mutually_exclusive_group().add_argument
    add("--outputs", metavar="A,B,...", help="cut at these tensors, not at the heads found")
    add("--no-cut", action="store_true", help="keep the model's own outputs")

    add = parser.add_argument_group("description (overrides .modelinfo and metadata)").add_argument
    add("--family", type=family_called, choices=FAMILIES)
    add("--labels", metavar="FILE", help="one label a line")
    add("--scores", choices=("logits", "probabilities"), help="what the outputs hold")
    add("--color-order", choices=("rgb", "bgr"), help="of the ONNX model")
    add("--ranges", metavar="MIN,MAX", help="what 0 and 255 become; write --ranges=-1,1")
    add("--mean", metavar="A,B,C", help="value = (pixel - mean) * scale")
    add("--scale", metavar="A,B,C")
    add("--resize", choices=RESIZE_RULES)
    add("--pad-value", metavar="N", help="default: 114")
    return parser.parse_args()


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([1-9]\d{0,3})x([1-9]\d{0,3})", text)
    if not match:
        raise argparse.ArgumentTypeError(f"'{text}' is not a size such as 640x384")
    return int(match[1]), int(match[2])


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive whole number")
    return int(text)
