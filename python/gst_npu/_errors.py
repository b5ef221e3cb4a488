"""The exception of the library."""

import enum


class ErrorKind(enum.Enum):
    NOT_FOUND = "not-found"
    """A file, library or device is absent."""
    MODEL = "model"
    """A model is damaged, or is not what its description says."""
    SETTINGS = "settings"
    """A property, side file or launch line needs changing."""
    RUNTIME = "runtime"
    """An inference runtime or an element failed."""
    WRITE = "write"
    """Output could not be stored."""


class Error(Exception):
    """Its text says what is wrong, where, and what to do about it."""

    __module__ = "gst_npu"

    def __init__(self, text: str, kind: ErrorKind = ErrorKind.RUNTIME) -> None:
        super().__init__(text)
        self.kind = kind
