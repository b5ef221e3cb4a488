"""Exports DINOv2 ViT-S/14 to ONNX, with its .modelinfo."""

import argparse
import sys
import warnings
from pathlib import Path
from typing import Any

import torch

import extractor

MODELINFO = f"""\
[modelinfo]
version=1.0
group-id=dinov2-small
family=embedding

[image]
dir=input
color-order=rgb
mean={",".join(map(str, extractor.MEAN))}
scale={",".join(f"{value:.9f}" for value in extractor.SCALE)}
resize=stretch
"""


def fix_size(model: Any, size: int) -> None:
    """Resizes the position table now, since accelerators have no bicubic Resize."""
    tokens = torch.zeros(1, (size // extractor.PATCH) ** 2 + 1, model.config.hidden_size)
    positions = model.embeddings.interpolate_pos_encoding(tokens, size, size)
    model.embeddings.interpolate_pos_encoding = lambda *_: positions


def keep_class_token(model: Any) -> None:
    forward = model.forward
    model.forward = lambda image: forward(image).pooler_output


def main() -> None:
    parser = argparse.ArgumentParser(prog="dinov2 export", description=__doc__)
    parser.add_argument("output", type=Path, help="the ONNX file to write")
    extractor.add_size_option(parser)
    args = parser.parse_args()
    model = extractor.load()
    fix_size(model, args.size)
    keep_class_token(model)
    # They warn that the trace holds for one input size only, which is the aim.
    warnings.simplefilter("ignore", torch.jit.TracerWarning)
    try:
        args.output.parent.mkdir(parents=True, exist_ok=True)
        torch.onnx.export(
            model,
            (torch.zeros(1, 3, args.size, args.size),),
            str(args.output),
            input_names=["image"],
            output_names=["embedding"],
            opset_version=17,
        )
        Path(f"{args.output}.modelinfo").write_text(MODELINFO)
    except OSError as error:
        sys.exit(f"dinov2: cannot write {args.output}: {error.strerror}")


if __name__ == "__main__":
    main()
