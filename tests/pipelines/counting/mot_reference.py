"""Prints the tracks that TRACKER, a class of `trackers` at its defaults, makes of DETECTIONS."""

import sys

import numpy as np
import supervision
import trackers

name, detections, rate = sys.argv[1:]
# There are no pictures to find the camera's motion in.
options = {"enable_cmc": False} if name == "BoTSORTTracker" else {}
tracker = getattr(trackers, name)(frame_rate=float(rate), **options)
rows = np.loadtxt(detections, delimiter=",")
for frame in range(1, int(rows[:, 0].max()) + 1):
    found = rows[rows[:, 0] == frame]
    corners = np.hstack([found[:, 2:4], found[:, 2:4] + found[:, 4:6]])
    tracked = tracker.update(supervision.Detections(corners, confidence=found[:, 6]))
    for (x1, y1, x2, y2), track in zip(tracked.xyxy, tracked.tracker_id, strict=True):
        if track >= 0:
            print(f"{frame},{track},{x1},{y1},{x2 - x1},{y2 - y1},1,-1,-1,-1")
