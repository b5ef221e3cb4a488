"""Frames, and pictures between NumPy and the library."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _gst_npu
from ._errors import Error, ErrorKind
from ._results import Results, Size
from ._tensors import Outputs

STACKED_FORMATS = ("NV12", "NV21", "I420", "YV12")


class Frame:
    """A video frame with its results.

    It may outlive its pipeline. It holds its buffer, as do its arrays, and a camera has few, so
    copy the pixels that you keep.
    """

    __slots__ = ("_native", "_results", "__weakref__")

    def __init__(self, native: _gst_npu.Frame) -> None:
        self._native = native
        self._results: Results | None = None

    @property
    def results(self) -> Results:
        if self._results is None:
            self._results = self._native.results()
        return self._results

    @property
    def tensors(self) -> tuple[Outputs, ...]:
        """The raw outputs of a frame that has left npuinfer and met no decoder.

        There is one Outputs for each region that the model saw.
        """
        return self._native.tensors()

    @property
    def size(self) -> Size:
        return self._native.size()

    @property
    def pts(self) -> float | None:
        """The timestamp, in seconds."""
        return self._native.pts()

    @property
    def format(self) -> str:
        """As in GStreamer, such as "BGR" or "NV12"."""
        return self._native.image().format()

    @property
    def planes(self) -> tuple[NDArray[Any], ...]:
        """A read-only array for each plane, with no copy."""
        return self._native.image().planes()

    @property
    def image(self) -> NDArray[np.uint8]:
        """The pixels of a format with one plane, read-only and with no copy."""
        planes = self.planes
        if len(planes) > 1:
            raise Error(
                f"A frame of format {self.format} has {len(planes)} planes. Use Frame.planes, or "
                "put videoconvert ! video/x-raw,format=RGB before the appsink.",
                ErrorKind.SETTINGS,
            )
        return planes[0]

    def __repr__(self) -> str:
        time = "" if self.pts is None else f" at {self.pts:.3f} s"
        return f"<gst_npu.Frame {self.size.width}x{self.size.height}{time}>"


Picture = Frame | ArrayLike | Sequence[NDArray[Any]]


def image_of(picture: Picture, format: str | None) -> _gst_npu.Image:
    """Borrows the pixels, unless their strides need a copy."""
    if isinstance(picture, Frame):
        if format not in (None, picture.format):
            raise ValueError(f"The frame is {picture.format}, not {format}. Leave out the format.")
        return picture._native.image()

    given = picture if isinstance(picture, list | tuple) else [picture]
    planes = [np.asarray(plane) for plane in given]
    if not planes or planes[0].ndim not in (2, 3):
        found = f"has the shape {planes[0].shape}" if planes and planes[0].ndim else "is no array"
        raise ValueError(f"The picture {found}. Give rows, columns and, for colour, channels.")
    if format is None and (len(planes) > 1 or planes[0].ndim == 3):
        raise ValueError('Give the format too, such as "BGR" for OpenCV or "RGB" for Pillow.')
    format = format or "GRAY8"

    dtype = np.dtype(f"<u{_gst_npu.sample_size(format)}")
    for plane in planes:
        if plane.dtype != dtype:
            raise TypeError(f"The picture is {plane.dtype}, but {format} needs {dtype}.")
    if len(planes) == 1 and format in STACKED_FORMATS:
        planes = unstacked(planes[0], format)

    height, width = planes[0].shape[:2]
    shapes = _gst_npu.plane_shapes(format, width, height)
    if [plane.shape for plane in planes] != shapes:
        if len(shapes) == 1 and shapes[0][2:] == (height,):
            raise ValueError(
                f"The picture has the shape {planes[0].shape}, but {format} needs the channels "
                "last. Give picture.transpose(1, 2, 0)."
            )
        raise ValueError(
            f"The picture has the shape {' and '.join(str(plane.shape) for plane in planes)}, "
            f"but {format} needs {' and '.join(map(str, shapes))}."
        )
    if width * height == 0:
        raise ValueError(f"The picture is empty: it has the shape {planes[0].shape}.")
    return _gst_npu.Image(format, width, height, tuple(map(rows_of, planes)))


def unstacked(block: NDArray[Any], format: str) -> list[NDArray[Any]]:
    """The planes of one array that has the chroma below the luma, as in OpenCV."""
    rows, width = block.shape[:2]
    if block.ndim != 2 or rows % 3 or width % 2:
        raise ValueError(
            f"The picture has the shape {block.shape}, but {format} in one array needs "
            "(height * 3 / 2, width), with both sides even."
        )
    height = rows * 2 // 3
    luma, chroma = block[:height], block[height:]
    if format.startswith("NV"):
        return [luma, chroma.reshape(height // 2, width // 2, 2)]
    return [luma, *chroma.reshape(2, height // 2, width // 2)]


def rows_of(plane: NDArray[Any]) -> NDArray[np.uint8]:
    """The library takes padding between rows, but no other gaps and no reversed axis."""
    if not plane[0].flags.c_contiguous or plane.strides[0] < plane[0].nbytes:
        plane = np.ascontiguousarray(plane)
    rows = plane.reshape(len(plane), -1)
    return rows if rows.itemsize == 1 else np.ascontiguousarray(rows).view(np.uint8)
