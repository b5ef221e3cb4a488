"""The pretrained model and the preprocessing that goes with it."""

import argparse
import sys
from typing import Any

from transformers import Dinov2Model

NAME = "facebook/dinov2-small"
PATCH = 14
# ImageNet's statistics for pixels of 0 to 255: value = (pixel - MEAN) * SCALE.
MEAN = (123.675, 116.28, 103.53)
SCALE = (1 / 58.395, 1 / 57.12, 1 / 57.375)


def load() -> Any:
    try:
        return Dinov2Model.from_pretrained(NAME).eval().requires_grad_(False)
    except OSError as error:
        sys.exit(f"dinov2: cannot load {NAME}: {str(error).splitlines()[0]}")


def add_size_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--size", type=_size, default=448, help="the input's side (default: 448)")


def _size(text: str) -> int:
    if not text.isdecimal() or int(text) == 0 or int(text) % PATCH:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive multiple of {PATCH}")
    return int(text)
