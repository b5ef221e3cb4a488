"""Decoders written in Python."""

import logging
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from . import _gst_npu
from ._results import Object, Results
from ._settings import table_of
from ._tensors import Outputs


class DecodeOptions(NamedTuple):
    """gst-npu applies all of these to what a decoder returns. They only help it to save work."""

    least_score: float
    """Objects that score less are of no use."""
    iou_threshold: float
    max_detections: int
    classes: tuple[int, ...]
    """Those to keep; empty for all."""


def is_inside_out(found: Object) -> bool:
    """What is no object or no box gets its error later."""
    try:
        left, top, right, bottom = found.box
        return bool(right < left or bottom < top)
    except (AttributeError, TypeError, ValueError):
        return False


def register_decoder(
    family: str,
    decode: Callable[[Outputs, DecodeOptions], Results | Iterable[Object]],
    *,
    labels: Iterable[str] | Mapping[int, str] = (),
    finds_objects: bool = True,
    color_order: Literal["rgb", "bgr"] | None = None,
    mean: float | Sequence[float] | None = None,
    scale: float | Sequence[float] | None = None,
    resize: str | None = None,
    pad_value: int | None = None,
) -> None:
    """Makes `decode` the decoder of each Pipeline and Network that sets this `family`.

    It is called for each picture, crop or tile, and gives objects or whole Results, in pixels of
    the frame. gst-npu clips, filters, suppresses, sorts and names the objects.

    `labels` and the settings of the input count unless a property or a .modelinfo gives others.
    Registering a family again replaces its decoder for the streams that start later.
    """
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]*", family, re.ASCII):
        raise ValueError(f"The family is {family!r}. Use letters, digits, _, . and -.")
    if not callable(decode):
        raise TypeError(f"The decoder is {decode!r}. Give a function.")
    if isinstance(labels, str):
        raise TypeError("labels is one text. Give a list of names.")
    if isinstance(labels, Mapping):
        if set(labels) != set(range(len(labels))):
            raise ValueError("The keys of labels must be the class numbers from 0, with no gap.")
        labels = [labels[number] for number in range(len(labels))]
    has_warned = False

    def results_of(outputs: Outputs, options: DecodeOptions) -> Results:
        nonlocal has_warned
        found = decode(outputs, options)
        if not isinstance(found, Results | Iterable):
            raise TypeError(f"The decoder {family} gave {found!r}. Give Results or objects.")
        results = found if isinstance(found, Results) else Results(tuple(found))
        if not has_warned and any(map(is_inside_out, results.objects)):
            has_warned = True
            logging.getLogger("gst_npu").warning(
                "The decoder %s gave a box that ends before it begins, which is dropped. "
                "Give left, top, right and bottom, not a width and a height.",
                family,
            )
        return results

    pixels = dict(
        color_order=color_order, mean=mean, scale=scale, resize=resize, pad_value=pad_value
    )
    _gst_npu.register_decoder(family, results_of, tuple(labels), finds_objects, table_of(pixels))
