"""A plain int8 build of the model, to show what quantising costs."""

import os
from pathlib import Path

# ONNX Runtime 1.29 and later would report to its maker on being imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from onnxruntime.quantization import quantize_static

from common import CALIBRATION_SEED, Array, letterbox
from detector import to_tensor
from scenes import make_scene

CALIBRATION_SCENES = 200


class Calibration:
    def __init__(self) -> None:
        self.scenes = (make_scene(CALIBRATION_SEED, number) for number in range(CALIBRATION_SCENES))

    def get_next(self) -> dict[str, Array] | None:
        scene = next(self.scenes, None)
        return {"images": to_tensor(letterbox(scene.frame).pixels)} if scene else None


def quantize(model: Path, result: Path) -> None:
    """Symmetric, with one min-max scale for each tensor: all that the simplest NPUs offer."""
    quantize_static(model, result, Calibration(), extra_options={"ActivationSymmetric": True})
