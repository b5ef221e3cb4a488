"""Prints the embedding that PyTorch gives for a picture, as one line of JSON."""

import argparse
import json
import sys
from pathlib import Path

import cv2
import numpy as np
import torch

import extractor


def main() -> None:
    parser = argparse.ArgumentParser(prog="dinov2 embed", description=__doc__)
    parser.add_argument("picture", type=Path)
    extractor.add_size_option(parser)
    args = parser.parse_args()
    # GStreamer's decoders do not turn a picture by its EXIF tag either.
    flags = cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION
    bgr = cv2.imread(str(args.picture), flags) if args.picture.is_file() else None
    if bgr is None:
        sys.exit(f"dinov2: cannot read the picture {args.picture}")
    rgb = cv2.resize(bgr, (args.size, args.size), interpolation=cv2.INTER_LINEAR)[..., ::-1]
    values = (rgb - np.array(extractor.MEAN)) * np.array(extractor.SCALE)
    image = torch.from_numpy(values.transpose(2, 0, 1)[None].astype(np.float32))
    print(json.dumps({"embedding": extractor.load()(image).pooler_output[0].tolist()}))


if __name__ == "__main__":
    main()
