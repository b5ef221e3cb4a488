"""Rearranges a detector's real outputs as other exporters might."""

from dataclasses import dataclass

import numpy as np

import tiny_onnx
from launching import iou
from toolbox import answer

STRIDES = (8, 16, 32)


@dataclass
class Cells:
    """What a detector sees in each cell, finest grid first."""

    size: tuple  # Width and height of the input.
    corners: np.ndarray
    scores: np.ndarray

    def grids(self):
        """The stride, the rows' slice and the shape of each grid."""
        start = 0
        for stride in STRIDES:
            shape = (self.size[1] // stride, self.size[0] // stride)
            yield stride, slice(start, start := start + shape[0] * shape[1]), shape

    def centres(self):
        """x, y and the stride."""
        rows = []
        for stride, _, shape in self.grids():
            y, x = (np.indices(shape).reshape(2, -1) + 0.5) * stride
            rows.append(np.stack([x, y, np.full_like(x, stride)], axis=1))
        return np.concatenate(rows)

    def kept(self, least):
        """The rows that suppression leaves, best first."""
        best, classes, rows = self.scores.max(axis=1), self.scores.argmax(axis=1), []
        for row in np.argsort(-best)[: min(400, (best >= least).sum())]:
            rivals = [other for other in rows if classes[other] == classes[row]]
            if all(iou(self.corners[row], self.corners[other]) <= 0.45 for other in rivals):
                rows.append(row)
        return np.array(rows, int)


def record(model, picture, folder):
    """The cells of the bundled model, or of a YOLOv8."""
    answer("dump", model, picture, "--outputs-only", "--resize=stretch", "-o", folder)
    picture, *outputs = [np.load(path)[0] for path in sorted(folder.glob("*.npy"))]
    table = [np.concatenate([part.reshape(len(part), -1) for part in parts], axis=1).T
             for parts in (outputs[::2], outputs[1::2]) if parts]  # fmt: skip
    cells = Cells(picture.shape[:0:-1], None, None)
    if len(table) == 1:
        centre, half, cells.scores = table[0][:, :2], table[0][:, 2:4] / 2, table[0][:, 4:]
        cells.corners = np.hstack([centre - half, centre + half])
    else:
        at, stride = np.split(cells.centres(), [2], axis=1)
        cells.corners = np.hstack([at, at]) + table[0] * stride * [-1, -1, 1, 1]
        cells.scores = 1 / (1 + np.exp(-table[1]))
    return cells


def logits(scores):
    scores = scores.clip(1e-7, 1 - 1e-7)
    return np.log(scores / (1 - scores))


@dataclass
class Layout:
    rows: str  # Of grids, of cells, or a list.
    box: str
    scores: str
    normalized: bool
    boxes_first: bool
    split: bool
    turned: bool

    @classmethod
    def pick(cls, random):
        rows = random.choice(["grids", "cells", "cells", "list"])
        numbered = ["score,class", "class,score"]
        # In a list, no value tells y from x, or a corner from a centre.
        boxes, scores = {
            "grids": (["distances"], ["logits", "probabilities"]),
            "cells": (["xyxy", "yxyx", "cxcywh", "xywh"], ["logits", "probabilities", *numbered]),
            "list": (["xyxy", "cxcywh"], numbered),
        }[rows]
        flags = [random.random() < 0.5 for _ in range(4)]
        return cls(rows, random.choice(boxes), random.choice(scores), *flags)

    def box_columns(self, cells):
        if self.box == "distances":
            at, stride = np.split(cells.centres(), [2], axis=1)
            return (cells.corners - np.hstack([at, at])) / stride * [-1, -1, 1, 1]
        low, high = np.split(cells.corners / (cells.size * 2 if self.normalized else 1), 2, axis=1)
        return np.hstack(
            {
                "xyxy": [low, high],
                "yxyx": [low[:, ::-1], high[:, ::-1]],
                "cxcywh": [(low + high) / 2, high - low],
                "xywh": [low, high - low],
            }[self.box]
        )

    def score_columns(self, cells):
        if "," not in self.scores:
            return [logits(cells.scores) if self.scores == "logits" else cells.scores]
        columns = {"score": cells.scores.max(axis=1), "class": cells.scores.argmax(axis=1)}
        return [columns[name][:, None] for name in self.scores.split(",")]

    def outputs(self, cells):
        parts = self.score_columns(cells)
        parts.insert(0 if self.boxes_first else len(parts), self.box_columns(cells))
        if self.rows == "list":
            rows = cells.kept(0.05)[:100]
            parts = [np.pad(part[rows], ((0, 100 - len(rows)), (0, 0))) for part in parts]
        if not self.split:
            parts = [np.hstack(parts)]
        if self.rows == "grids":
            parts = [
                part[rows].reshape(*shape, -1) for _, rows, shape in cells.grids() for part in parts
            ]
        turned = [np.moveaxis(part, -1, 0) if self.turned else part for part in parts]
        return [np.ascontiguousarray(part[None], np.float32) for part in turned]

    def write(self, path, of_photo, of_darkness):
        return write_model(path, of_photo.size, self.outputs(of_photo), self.outputs(of_darkness))


def write_model(path, size, of_photo, of_darkness):
    """A model that gives the photo's outputs for any bright picture, and else the others."""
    nodes = [
        tiny_onnx.node("ReduceMax", ["x"], "brightest", keepdims=0),
        tiny_onnx.node("Greater", ["brightest", "grey"], "is_bright"),
    ]
    constants, outputs = [tiny_onnx.constant("grey", np.float32(0.5))], []
    for n, pair in enumerate(zip(of_photo, of_darkness, strict=True)):
        constants += map(tiny_onnx.constant, (f"photo{n}", f"dark{n}"), pair)
        nodes.append(tiny_onnx.node("Where", ["is_bright", f"photo{n}", f"dark{n}"], f"y{n}"))
        outputs.append(tiny_onnx.value(f"y{n}", "float32", pair[0].shape))
    picture = tiny_onnx.value("x", "float32", (1, 3, *size[::-1]))
    return tiny_onnx.write(path, nodes, [picture], outputs, constants)
