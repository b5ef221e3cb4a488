"""The types and constants that the generator, the trainer and the evaluator share."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Random = np.random.Generator
Box = tuple[float, float, float, float]
Item = TypeVar("Item")

REPOSITORY = Path(__file__).resolve().parents[2]
BUNDLED_MODEL = REPOSITORY / "pipelines/models/codes.onnx"

CLASS_NAMES = ("QR code", "barcode", "ArUco marker")
QR_CODE, BARCODE, ARUCO_MARKER = range(len(CLASS_NAMES))
INPUT_WIDTH, INPUT_HEIGHT = 320, 256
STRIDES = (8, 16, 32)
PAD_VALUE = 114

# One seed for each purpose: no two of them share a scene, a texture or a stock of payloads.
TRAINING_SEED, VALIDATION_SEED, TEST_SEED, CALIBRATION_SEED, FIXTURE_SEED, CLIP_SEED = range(1, 7)


@dataclass(frozen=True)
class Label:
    class_id: int
    box: Box

    def to_json(self) -> dict[str, Any]:
        return {"class_id": self.class_id, "box": [round(value, 1) for value in self.box]}


@dataclass(frozen=True)
class Letterbox:
    """A frame fitted to the model's input: input = frame * scale + offset, for x1, y1, x2, y2."""

    pixels: Array
    scale: Array
    offset: Array


def letterbox(frame: Array) -> Letterbox:
    height, width = frame.shape[:2]
    ratio = min(INPUT_WIDTH / width, INPUT_HEIGHT / height)
    new_width, new_height = max(1, round(width * ratio)), max(1, round(height * ratio))
    left, top = (INPUT_WIDTH - new_width) // 2, (INPUT_HEIGHT - new_height) // 2
    pixels = np.full((INPUT_HEIGHT, INPUT_WIDTH, 3), PAD_VALUE, np.uint8)
    pixels[top : top + new_height, left : left + new_width] = cv2.resize(
        frame, (new_width, new_height), interpolation=cv2.INTER_LINEAR
    )
    scale = np.array([new_width / width, new_height / height] * 2)
    return Letterbox(pixels, scale, np.array([left, top] * 2))


def read_picture(path: Path) -> Array:
    picture = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
    if picture is None:
        raise SystemExit(f"{path} is not a readable picture")
    return np.asarray(picture)


def write_jpeg(path: Path, frame: Array, quality: int) -> None:
    _, data = cv2.imencode(".jpg", frame[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, quality])
    path.write_bytes(data.tobytes())


def overlap(first: Box, second: Box) -> float:
    """Intersection over union."""
    width = max(0.0, min(first[2], second[2]) - max(first[0], second[0]))
    height = max(0.0, min(first[3], second[3]) - max(first[1], second[1]))
    union = area(first) + area(second) - width * height
    return width * height / union if union > 0 else 0.0


def area(box: Box) -> float:
    return max(0.0, box[2] - box[0]) * max(0.0, box[3] - box[1])


def to_box(values: Array) -> Box:
    left, top, right, bottom = map(float, values)
    return left, top, right, bottom


def pick(rng: Random, items: Sequence[Item]) -> Item:
    return items[int(rng.integers(len(items)))]


def chance(rng: Random, probability: float) -> bool:
    return bool(rng.random() < probability)


def between(rng: Random, low: float, high: float) -> int:
    """A whole number from low to high, both included."""
    return int(rng.integers(int(low), int(high) + 1))


def log_uniform(rng: Random, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())
