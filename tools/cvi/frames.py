"""Lays a picture out in memory as a compiled model's input wants it."""

import numpy as np

from compiler import Target
from preprocessing import Pixels, Preprocessing, in_order

# BT.601, limited range: the inverse of what the compiler puts into a YUV model.
_RGB_TO_YUV = np.array([[0.257, 0.504, 0.098], [-0.148, -0.291, 0.439], [0.439, -0.368, -0.071]])


def frame(rgb: Pixels, target: Target, preprocessing: Preprocessing, qscale: float) -> bytes:
    """The bytes of one item of the batch."""
    if not target.fused:
        values = preprocessing.tensor(rgb)
        if target.input == "int8":
            return bytes(np.clip(np.rint(values * qscale), -128, 127).astype(np.int8).tobytes())
        if target.input == "bf16":
            return ((values.view(np.uint32) + 0x8000) >> 16).astype(np.uint16).tobytes()
        return values.tobytes()
    row, plane = target.alignment
    if target.input.endswith("packed"):
        plane = 1
    return b"".join(_padded(rows, row, plane) for rows in _planes(rgb, target.input))


def _planes(rgb: Pixels, form: str) -> list[Pixels]:
    height, width = rgb.shape[:2]
    if form in ("nv12", "nv21"):
        yuv = rgb @ _RGB_TO_YUV.T + (16, 128, 128)
        chroma = yuv[..., 1:].reshape(height // 2, 2, width // 2, 2, 2).mean(axis=(1, 3))
        chroma = chroma if form == "nv12" else chroma[..., ::-1]
        return [np.rint(p).astype(np.uint8) for p in (yuv[..., 0], chroma.reshape(-1, width))]
    order, _, layout = form.partition("-")
    pixels = in_order(rgb, order)
    return [pixels.reshape(height, -1)] if layout == "packed" else list(pixels.transpose(2, 0, 1))


def _padded(rows: Pixels, row: int, plane: int) -> bytes:
    data = np.pad(rows, ((0, 0), (0, -rows.shape[1] % row))).tobytes()
    return data + bytes(-len(data) % plane)
