"""Usage: decoder.py codes.onnx VIDEO [SINK]

A decoder of your own, for the bundled model. Its objects are tracked and drawn like any others.
"""

import sys
from collections.abc import Iterator

import numpy as np

import gst_npu


def decode(outputs: gst_npu.Outputs, options: gst_npu.DecodeOptions) -> Iterator[gst_npu.Object]:
    """Each grid has the distances from a cell to its box's sides, and a logit for each class."""
    for stride in 8, 16, 32:
        sides = outputs[f"boxes{stride}"].values[0]
        scores = 1 / (1 + np.exp(-outputs[f"scores{stride}"].values[0]))
        for class_id, row, column in np.argwhere(scores >= options.least_score):
            x, y = column + 0.5, row + 0.5
            left, top, right, bottom = sides[:, row, column]
            box = outputs.to_frame(np.array([x - left, y - top, x + right, y + bottom]) * stride)
            yield gst_npu.Object(class_id, scores[class_id, row, column], gst_npu.Box(*box))


def main(model: str, video: str, sink: str = "autovideosink") -> None:
    gst_npu.register_decoder("example", decode, mean=0, scale=1 / 255, resize="letterbox")

    def announce(frame: gst_npu.Frame) -> None:
        for found in frame.results.objects:
            if found.came_from:
                print(f"Track {found.track_id} is a new {found.label}")

    with gst_npu.Pipeline(
        "filesrc name=source ! decodebin ! npudetect name=detector family=example "
        f"! nputrack ! npuoverlay ! videoconvert ! {sink}"
    ) as pipeline:
        pipeline.set("source", "location", video)
        pipeline.set("detector", "model", model)
        pipeline.on_frame(announce)
        pipeline.wait()


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(*sys.argv[1:])
