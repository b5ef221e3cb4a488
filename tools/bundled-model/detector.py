"""Runs the ONNX model in ONNX Runtime: the plain reference for the plugin's own decoder."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# ONNX Runtime 1.29 and later would report to its maker on being imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime

from common import STRIDES, Array, Label, letterbox, overlap, to_box

SCORE_THRESHOLD, NMS_THRESHOLD = 0.25, 0.45


@dataclass(frozen=True)
class Detection(Label):
    score: float

    def to_json(self) -> dict[str, Any]:
        return {**super().to_json(), "score": round(self.score, 4)}


def to_tensor(pixels: Array) -> Array:
    return np.ascontiguousarray(pixels.transpose(2, 0, 1)[None] / np.float32(255))


def suppress(candidates: list[Detection], threshold: float = NMS_THRESHOLD) -> list[Detection]:
    """Greedy NMS within each class. The result is sorted, best score first."""
    kept: list[Detection] = []
    for candidate in sorted(candidates, key=lambda each: -each.score):
        rivals = (other for other in kept if other.class_id == candidate.class_id)
        if all(overlap(candidate.box, rival.box) <= threshold for rival in rivals):
            kept.append(candidate)
    return kept


class Detector:
    def __init__(self, model: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    def candidates(self, frame: Array, threshold: float) -> list[Detection]:
        """The best class of every cell that reaches the threshold, boxed in frame pixels."""
        fitted = letterbox(frame)
        names = [f"{role}{stride}" for stride in STRIDES for role in ("boxes", "scores")]
        outputs = self.session.run(names, {"images": to_tensor(fitted.pixels)})
        limits = frame.shape[1::-1] * 2
        found = []
        for stride, distances, logits in zip(STRIDES, outputs[0::2], outputs[1::2], strict=True):
            scores = 1 / (1 + np.exp(-logits[0].astype(float)))
            for row, column in np.argwhere(scores.max(0) >= threshold):
                centre = np.array([column, row] * 2) + 0.5
                edges = (centre + distances[0, :, row, column] * (-1, -1, 1, 1)) * stride
                box = to_box(np.clip((edges - fitted.offset) / fitted.scale, 0, limits))
                cell = scores[:, row, column]
                found.append(Detection(int(cell.argmax()), box, float(cell.max())))
        return found

    def detect(self, frame: Array, threshold: float = SCORE_THRESHOLD) -> list[Detection]:
        return suppress(self.candidates(frame, threshold))
