"""ONNX models whose outputs never change."""

import math

import numpy as np

import tiny_onnx
from launching import need_backend


def constant_model(folder, arrays, keys, metadata=None):
    """A model for 64x64 pixels, whose outputs are always these arrays."""
    need_backend("onnxruntime")
    (folder / "fixed.modelinfo").write_text(f"[modelinfo]\n{keys}\n")
    return tiny_onnx.write(
        folder / "fixed.onnx",
        [tiny_onnx.node("Identity", [f"fixed {name}"], name) for name in arrays],
        [tiny_onnx.value("images", "float32", [1, 3, 64, 64])],
        [tiny_onnx.value(name, "float32", array.shape) for name, array in arrays.items()],
        [tiny_onnx.constant(f"fixed {name}", array) for name, array in arrays.items()],
        metadata,
    )


def fixed_model(folder, rows, keys="", prototypes=None):
    """An end-to-end model, which gives these rows and an empty one."""
    arrays = {"rows": np.float32([[*rows, np.zeros_like(rows[0])]])}
    if prototypes is not None:
        arrays["prototypes"] = np.float32([prototypes])
    return constant_model(folder, arrays, f"family=yolo26\n{keys}")


def exported_model(folder, column, keys="", metadata=None):
    """A YOLOv8 export with one candidate."""
    table = np.zeros((1, len(column), 84), np.float32)
    table[0, :, 7] = column
    return constant_model(folder, {"table": table}, keys, metadata)


def mask_model(folder, count=1):
    """Its mask is the part of the box left of x = 32."""
    left_half = np.tile(7.5 - np.arange(16), (16, 1))
    rows = [[8, 24, 56, 40, 0.9, class_id, 2, -1] for class_id in range(count)]
    return fixed_model(folder, rows, "", [left_half] * 2)


def pose_model(folder, keys="keypoints=2x3"):
    return fixed_model(folder, [[8, 24, 56, 40, 0.9, 0, 20, 30, 0.75, 44, 36, 1]], keys)


def oriented_model(folder):
    return fixed_model(folder, [[32, 32, 20, 10, 0.9, 0, math.atan2(3, 4)]], "task=OBB")
