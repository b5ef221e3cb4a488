"""Runs a model on single pictures."""

import os

from . import _gst_npu
from ._images import Picture, image_of
from ._results import Results
from ._settings import Path, Value, table_of, text_of
from ._tensors import Outputs


class Network:
    """Runs a model with no pipeline. Calls from several threads take turns.

    `labels` is a file. The other `settings` are the properties of npudetect about the model, its
    pixels and its decoder, with _ for -: Network(path, score_threshold=0.4, resize="stretch").
    """

    def __init__(
        self,
        model: Path,
        *,
        backend: str = "",
        labels: Path = "",
        threads: int = 0,
        **settings: Value | None,
    ) -> None:
        if not isinstance(labels, str | os.PathLike):
            raise TypeError("labels is no path. Give a file with one class name a line.")
        if isinstance(classes := settings.get("classes"), list | tuple) and not classes:
            raise ValueError("classes is empty. Name some, or leave it out to keep all.")
        self._model = model
        self._native = _gst_npu.Network(
            text_of(model), backend, text_of(labels), threads, table_of(settings)
        )

    def run(self, picture: Picture, format: str | None = None) -> Results:
        """Takes a picture of any size, in the forms that Pipeline.push() takes."""
        return self._native.run(image_of(picture, format))

    def infer(self, picture: Picture, format: str | None = None) -> Outputs:
        """The raw outputs, also of a model that no decoder reads."""
        return self._native.infer(image_of(picture, format))

    @property
    def warnings(self) -> list[str]:
        """What had to be assumed about the model, and what looks wrong with it."""
        return self._native.warnings()

    def __repr__(self) -> str:
        return f"<gst_npu.Network {str(self._model)!r}>"
