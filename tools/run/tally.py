"""Follows the JSON Lines file of a running pipeline."""

import json
import time
from collections import Counter
from pathlib import Path

# The still is decoded from the start of the video, so a late one would take long.
STILL_WITHIN_FRAMES = 300
LABELS_NAMED = 6


class Tally:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.offset = 0
        self.frames = 0
        self.labels: Counter[str] = Counter()
        self.busiest_frame = 0
        self.most_objects = 0
        # The rate is taken between these, which leaves out the loading of the model.
        self.first: tuple[float, int] | None = None
        self.last_time = 0.0

    def update(self) -> None:
        if not self.path.exists():
            return
        with self.path.open("rb") as file:
            file.seek(self.offset)
            lines = [line for line in file if line.endswith(b"\n")]
        for line in lines:
            self.offset += len(line)
            objects = json.loads(line)["objects"]
            self.labels.update(found["label"] for found in objects)
            if len(objects) > self.most_objects and self.frames < STILL_WITHIN_FRAMES:
                self.busiest_frame, self.most_objects = self.frames, len(objects)
            self.frames += 1
        if lines:
            self.last_time = time.monotonic()
            self.first = self.first or (self.last_time, self.frames)

    def rate(self) -> str:
        if not self.first or self.frames == self.first[1]:
            return "too few frames to tell"
        return f"{(self.frames - self.first[1]) / (self.last_time - self.first[0]):.1f} fps"

    def objects(self) -> str:
        named = [f"{label} {count}" for label, count in self.labels.most_common(LABELS_NAMED)]
        if len(self.labels) > LABELS_NAMED:
            named.append("...")
        return f"{sum(self.labels.values())} ({', '.join(named)})" if named else "0"
