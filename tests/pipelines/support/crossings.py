"""Checks the crossings of the line of campus.ini in vtest.avi against PETS09's ground truth."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from launching import SOURCE

CAMPUS = SOURCE / "pipelines/counting/campus.ini"
FRAMES_OF_GRACE = 10


def true_crossings(data: Path, frames: int) -> Iterator[tuple[float, str]]:
    """The frame and the direction of each."""
    rows = np.loadtxt(data / "mot/PETS09-S2L1/gt.txt", delimiter=",", usecols=range(6))
    was_right: dict[float, bool] = {}
    for frame, person, x, y, width, height in sorted(rows.tolist()):
        is_right = x + width / 2 > 360
        has_turned = was_right.get(person, is_right) != is_right
        if has_turned and 205 < y + height < 340 and frame < frames:
            yield frame - 1, "in" if is_right else "out"
        was_right[person] = is_right


def judge_crossings(data: Path, published: list[dict], frames: int = 795) -> tuple[int, int, int]:
    """How many true crossings there are, how many were counted, and how many false ones."""
    truth = list(true_crossings(data, frames))
    missed = truth.copy()
    false = 0
    for line in published:
        for event in line.get("events", []):
            if event["type"] != "cross":
                continue
            near = [
                (frame, direction)
                for frame, direction in missed
                if direction == event["direction"] and abs(frame - line["frame"]) <= FRAMES_OF_GRACE
            ]
            if near:
                missed.remove(near[0])
            else:
                false += 1
    return len(truth), len(truth) - len(missed), false
