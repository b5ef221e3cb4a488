"""Turns pictures into a model's input the way npupreprocess does."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from errors import ConversionError

Pixels = NDArray[np.uint8]
Floats = NDArray[np.float32]

RESIZE_RULES = ("letterbox", "top-left", "stretch", "crop")
PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".ppm", ".pgm", ".webp")


@dataclass(frozen=True)
class Preprocessing:
    """value = (pixel - mean) * scale, with one entry per channel in the model's order."""

    color_order: str  # rgb, bgr or gray
    mean: tuple[float, ...]
    scale: tuple[float, ...]
    resize: str = "stretch"
    pad_value: int = 114

    def fit(self, rgb: Pixels, width: int, height: int) -> Pixels:
        source_height, source_width = rgb.shape[:2]
        ratios = (width / source_width, height / source_height)
        if self.resize == "stretch":
            return _resize(rgb, width, height)
        ratio = max(ratios) if self.resize == "crop" else min(ratios)
        to_int = int if self.resize == "top-left" else round
        w, h = max(1, to_int(source_width * ratio)), max(1, to_int(source_height * ratio))
        scaled = _resize(rgb, w, h)
        x, y = (0, 0) if self.resize == "top-left" else (abs(width - w) // 2, abs(height - h) // 2)
        if self.resize == "crop":
            return scaled[y : y + height, x : x + width]
        canvas = np.full((height, width, 3), self.pad_value, np.uint8)
        canvas[y : y + h, x : x + w] = scaled
        return canvas

    def tensor(self, rgb: Pixels, batch: int = 1) -> Floats:
        """The NCHW input for a picture that already has the model's size."""
        values = (in_order(rgb, self.color_order) - np.array(self.mean)) * np.array(self.scale)
        return np.repeat(values.transpose(2, 0, 1)[None], batch, axis=0).astype(np.float32)


def in_order(rgb: Pixels, color_order: str) -> Pixels:
    if color_order == "gray":
        return np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), np.uint8)[..., None]
    return rgb[..., ::-1] if color_order == "bgr" else rgb


def list_pictures(folder: Path, limit: int) -> list[Path]:
    if not folder.is_dir():
        raise ConversionError(f"{folder} is not a folder of pictures")
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in PICTURE_SUFFIXES)
    if not paths:
        raise ConversionError(f"{folder} holds no pictures ({', '.join(PICTURE_SUFFIXES)})")
    # Spread out, because neighbouring files are often frames of one scene.
    count = min(limit, len(paths))
    return [paths[index * len(paths) // count] for index in range(count)]


def read_picture(path: Path) -> Pixels:
    bgr = cv2.imread(str(path), cv2.IMREAD_COLOR)
    if bgr is None:
        raise ConversionError(f"cannot decode the picture {path}; remove it from the folder")
    return np.ascontiguousarray(bgr[..., ::-1], np.uint8)


def _resize(rgb: Pixels, width: int, height: int) -> Pixels:
    return np.asarray(cv2.resize(rgb, (width, height), interpolation=cv2.INTER_LINEAR), np.uint8)
