"""What was found in a frame. Coordinates are its pixels, and times are seconds.

The extension fills these classes without calling __init__, and leaves out the fields that have
their default.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Size(NamedTuple):
    width: int
    height: int


class Box(NamedTuple):
    """Corners in continuous coordinates, where pixel (0, 0) covers 0 to 1 on both axes."""

    x1: float
    y1: float
    x2: float
    y2: float

    @property
    def width(self) -> float:
        return self.x2 - self.x1

    @property
    def height(self) -> float:
        return self.y2 - self.y1

    def __repr__(self) -> str:
        return "Box({:g}, {:g}, {:g}, {:g})".format(*self)


class Record:
    """Shows only the fields that differ from their default, and arrays by their shape."""

    def __repr__(self: Any) -> str:
        shown = []
        for field in fields(self):
            value = getattr(self, field.name)
            if not field.repr or (type(value) is type(field.default) and value == field.default):
                continue
            if isinstance(value, np.ndarray):
                shown.append(f"{field.name}=<{value.dtype} {list(value.shape)}>")
            elif isinstance(value, float):
                shown.append(f"{field.name}={value:g}")
            else:
                shown.append(f"{field.name}={value!r}")
        return f"{type(self).__name__}({', '.join(shown)})"


@dataclass(frozen=True, eq=False, repr=False)
class Classification(Record):
    class_id: int
    score: float
    label: str = ""
    stage: str = ""
    """The name of the model that gave it."""


@dataclass(frozen=True, eq=False, repr=False)
class Embedding(Record):
    values: NDArray[np.float32]
    stage: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class Attribute(Record):
    """A result of any other kind, such as an age or a number plate."""

    name: str
    value: str | float | NDArray[np.float32]
    score: float = 1.0
    stage: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class Segmentation(Record):
    """A grid of classes at the model's resolution, laid over `box`."""

    ids: NDArray[np.uint8]
    box: Box
    labels: Sequence[str] = ()
    """One for each id that can occur."""
    background: int | None = None
    """The class that is not drawn."""
    stage: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class Stay(Record):
    """An object's stay in an area."""

    zone: str
    dwell: float


@dataclass(frozen=True, eq=False, repr=False)
class Object(Record):
    class_id: int
    score: float
    box: Box
    label: str = ""
    stage: str = ""
    id: int = 0
    """Tells it from the frame's other objects. Its track has its own number."""

    corners: NDArray[np.float32] | None = None
    """Four rows of x and y, clockwise, of an oriented box. `box` then encloses them."""
    keypoints: NDArray[np.float32] | None = None
    """Rows of x, y and a score."""
    mask: Segmentation | None = None
    """Class 1 is the object, and class 0 is not."""

    track_id: int | None = None
    predicted: bool = False
    """The tracker placed it; no model saw it in this frame."""
    hidden: bool = False
    """The model missed it behind another object."""
    came_from: Box | None = None
    """Only in the frame in which it gets its track_id: where its path began."""
    trail: NDArray[np.float32] | None = None
    """Rows of x and y: where the middle of its lower edge has been, oldest first."""
    stays: Sequence[Stay] = ()

    objects: Sequence[Object] = ()
    """What later models found inside it, as are the fields below."""
    classes: Sequence[Classification] = ()
    embeddings: Sequence[Embedding] = ()
    attributes: Sequence[Attribute] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Histogram(Record):
    channel: Literal["y", "r", "g", "b"]
    bins: NDArray[np.uint32]


@dataclass(frozen=True, eq=False, repr=False)
class Zone(Record):
    """An area or a crossing line with its counts so far, or a region to ignore."""

    name: str
    kind: Literal["area", "line", "ignored"]
    points: NDArray[np.float32]
    inside: int = 0
    count_in: int = 0
    count_out: int = 0


@dataclass(frozen=True, eq=False, repr=False)
class Event(Record):
    """The last four kinds are about the camera, and have no zone or object."""

    kind: Literal["enter", "leave", "cross", "loiter", "covered", "blinded", "frozen", "restored"]
    id: int = 0
    zone: str = ""
    track_id: int = 0
    class_id: int = 0
    label: str = ""
    inwards: bool = False
    """Of "cross"."""
    dwell: float = 0.0
    """Of "leave" and "loiter"."""
    snapshot: str = ""
    """A file in the folder of npuclips, as is `clip`."""
    clip: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class SourceFrame(Record):
    """The frame that a model saw."""

    number: int
    size: Size
    pts: float | None = None


@dataclass(frozen=True, eq=False, repr=False)
class StageReport(Record):
    """What one model did for a frame."""

    name: str
    inferred: bool = True
    """If not, the lack of objects says nothing about the picture."""
    tracked: bool = False
    """A tracker supplies its objects, also when it was not inferred."""
    refines: bool = False
    """It looks inside other models' objects, and adds none of its own."""
    rested: bool = False
    """The picture has not changed, so the last results are repeated."""
    late_from: SourceFrame | None = None
    """Set if the results are of an earlier frame."""
    dropped: int = 0
    """Regions or objects that were beyond a limit."""
    preprocess_time: float = 0.0
    infer_time: float = 0.0
    decode_time: float = 0.0


@dataclass(frozen=True, eq=False, repr=False)
class Results(Record):
    """They own their data, so keeping them holds no buffer of a camera."""

    objects: Sequence[Object] = ()
    """Best first."""
    classes: Sequence[Classification] = ()
    """Of the whole frame, as are the fields below."""
    embeddings: Sequence[Embedding] = ()
    segmentations: Sequence[Segmentation] = ()
    attributes: Sequence[Attribute] = ()
    histograms: Sequence[Histogram] = ()
    zones: Sequence[Zone] = ()
    events: Sequence[Event] = ()
    stages: Sequence[StageReport] = ()
    inferred: bool = True
    """False for a frame that the models skipped, as in live mode."""
