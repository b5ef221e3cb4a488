"""Runs a launch line."""

from __future__ import annotations

import atexit
import logging
import math
import traceback
import weakref
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from . import _gst_npu
from ._images import Frame, Picture, image_of
from ._settings import Value, setting_text, text_of

Callback = TypeVar("Callback", bound=Callable[[Frame], object])
Result = TypeVar("Result")

logger = logging.getLogger("gst_npu")
# Unlike a WeakSet, it can be copied while other threads add to it.
living: set[weakref.ref[Pipeline]] = set()


class Pipeline:
    """Runs a launch line once. It needs no main loop, and any thread may call any method.

    An error, or an exception in a callback or a decoder, stops it and is raised by the next call
    that waits for it. Warnings go to the logger "gst_npu".

    An `element` is the name that the line gives it. It may be left out where only one fits.
    """

    def __init__(self, line: str) -> None:
        self._line = line
        self._callbacks: list[Callable[[_gst_npu.Frame], None]] = []
        self._native = _gst_npu.Pipeline(text_of(line))
        self._native.on_note(log)
        living.add(weakref.ref(self, living.discard))

    def __enter__(self) -> Pipeline:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            self.close()
        else:
            self.stop()

    def __iter__(self) -> Iterator[Frame]:
        """The frames of the one appsink. When the loop ends, so has the pipeline."""
        yield from self.frames()
        self.wait()

    def __repr__(self) -> str:
        return f"<gst_npu.Pipeline {self._line!r}>"

    def set(self, element: str, property: str, value: Value) -> None:
        """Sets a property. The value needs no quoting, so a path cannot change the line."""
        self._native.set(element, property, setting_text(property, value))

    def on_frame(self, callback: Callback, element: str = "") -> Callback:
        """Calls back on a streaming thread, which it holds up. To be set before the start.

        The frames are those of the appsink or, in a line without one, of the last gst-npu element.
        """
        if not callable(callback):
            raise TypeError(f"The callback is {callback!r}. Give a function.")

        def forward(frame: _gst_npu.Frame) -> None:
            callback(Frame(frame))

        # The garbage collector would not see a cycle that leads through the extension.
        weak_forward = weakref.ref(forward)

        def deliver(frame: _gst_npu.Frame) -> None:
            if function := weak_forward():
                function(frame)

        self._native.on_frame(deliver, element)
        self._callbacks.append(forward)
        return callback

    def start(self) -> None:
        """Returns when the models have loaded. push(), pull() and wait() start it too."""
        self._waiting(self._native.start)

    def push(
        self,
        picture: Picture,
        format: str | None = None,
        *,
        pts: float | None = None,
        element: str = "",
    ) -> bool:
        """Copies a picture into the appsrc, and waits while that is full. False after the end.

        The picture is an array of rows, columns and channels, a list of planes, or a Frame.
        `format` is named as in GStreamer, and only a grey picture or a Frame needs none.
        `pts` is in seconds.
        """
        if pts is not None and not 0 <= pts < 2**63 // 10**9:
            raise ValueError(f"The timestamp is {pts}. Give the seconds from the stream's start.")
        pts_ns = None if pts is None else round(float(pts) * 1e9)
        return self._waiting(self._native.push, image_of(picture, format), pts_ns, element)

    def pull(self, timeout: float | None = None, element: str = "") -> Frame | None:
        """The appsink's next frame. None after the last one, or after `timeout` seconds."""
        frame = self._waiting(self._native.pull, seconds(timeout), element)
        return None if frame is None else Frame(frame)

    def frames(self, element: str = "") -> Iterator[Frame]:
        """The frames of an appsink, until its stream ends."""
        return iter(lambda: self.pull(None, element), None)

    def end(self) -> None:
        """Ends the sources, and returns at once. The frames on their way still arrive."""
        self._native.end()

    def wait(self, timeout: float | None = None) -> bool:
        """Whether it has ended and closed its files, at the latest after `timeout` seconds."""
        return self._waiting(self._native.wait, seconds(timeout))

    def stop(self) -> None:
        """Ends it, so that recordings close whole, and gives out no more frames.

        It waits for that, unless it is called from a callback or a decoder.
        """
        self._native.stop()

    def close(self) -> None:
        """Stops it, and raises any failure that has not been raised yet."""
        self._native.close()

    def _waiting(self, call: Callable[..., Result], *arguments: Any) -> Result:
        try:
            return call(*arguments)
        except KeyboardInterrupt:
            self.stop()
            raise


def seconds(timeout: float | None) -> float:
    if timeout is not None and not timeout >= 0:
        raise ValueError(f"The timeout is {timeout}. Give seconds, or None for no limit.")
    return math.inf if timeout is None else timeout


def log(is_warning: bool, text: str) -> None:
    logger.log(logging.WARNING if is_warning else logging.INFO, "%s", text)


@atexit.register
def close_all() -> None:
    """Finishes the recordings while callbacks and decoders can still run."""
    try:
        for reference in living.copy():
            try:
                if pipeline := reference():
                    pipeline.close()
            except Exception:
                traceback.print_exc()
    finally:
        _gst_npu.prepare_for_exit()
