"""A model's raw outputs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._results import Box, Record, Size


@dataclass(frozen=True, eq=False, repr=False)
class Tensor(Record):
    name: str
    type: str
    """Such as "float32" or "int8"."""
    array: NDArray[Any]
    """The stored values, read-only and with no copy. bfloat16 comes as its bits, in uint16."""
    scale: float = 1.0
    zero_point: int = 0

    @property
    def values(self) -> NDArray[np.float32]:
        """The real values. They are a copy unless the model gives float32."""
        if self.type == "bfloat16":
            return (self.array.astype(np.uint32) << np.uint32(16)).view(np.float32)
        real = self.array.astype(np.float32, copy=False)
        if self.scale == 1 and self.zero_point == 0:
            return real
        return (real - np.float32(self.zero_point)) * np.float32(self.scale)


@dataclass(frozen=True, eq=False, repr=False)
class Outputs(Record):
    """What a model gave for one picture, crop or tile. An index or a name gives a Tensor."""

    tensors: tuple[Tensor, ...]
    input_size: Size
    region: Box
    """The part of the frame that the model saw."""
    _to_frame: NDArray[np.float32] = field(repr=False)

    def __len__(self) -> int:
        return len(self.tensors)

    def __iter__(self) -> Iterator[Tensor]:
        return iter(self.tensors)

    def __contains__(self, name: object) -> bool:
        return any(name in (tensor, tensor.name) for tensor in self.tensors)

    def __getitem__(self, key: int | str) -> Tensor:
        if not isinstance(key, str):
            return self.tensors[key]
        for tensor in self.tensors:
            if tensor.name == key:
                return tensor
        names = ", ".join(tensor.name for tensor in self.tensors)
        raise KeyError(f"The model has no output {key}. Use one of {names}.")

    def to_frame(self, coordinates: ArrayLike) -> NDArray[np.float32]:
        """From pixels of the model's input to pixels of the frame. Nothing is clipped.

        The last axis is a point (x, y) or a box (x1, y1, x2, y2).
        """
        given = np.asarray(coordinates, np.float32)
        if given.shape[-1:] not in ((2,), (4,)):
            raise ValueError(
                f"The shape is {given.shape}. Give points or boxes, with a last axis of 2 or 4."
            )
        steps, origin = self._to_frame[:2], self._to_frame[2]
        if given.shape[-1] == 2:
            return given @ steps + origin
        first, last = given[..., :2] @ steps + origin, given[..., 2:] @ steps + origin
        is_mirrored = steps.sum(axis=0) < 0
        corners = np.where(is_mirrored, last, first), np.where(is_mirrored, first, last)
        return np.concatenate(corners, axis=-1)
