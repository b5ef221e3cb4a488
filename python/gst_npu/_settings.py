"""Turns Python's values into the text that a launch line would have."""

import numbers
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

Path = str | os.PathLike[str]
Value = Path | bool | float | Iterable[str | float] | Mapping[str, float]


def text_of(value: object) -> bytes:
    if isinstance(value, str | bytes | os.PathLike):
        text = os.fsencode(value)
        if b"\0" in text:
            raise ValueError(f"{value!r} has a null character.")
        return text
    if isinstance(value, bool | np.bool_):
        return b"true" if value else b"false"
    if isinstance(value, numbers.Real):
        return str(value).encode()
    if isinstance(value, Mapping):
        return b",".join(text_of(key) + b"=" + text_of(item) for key, item in value.items())
    if isinstance(value, Iterable):
        return b",".join(map(text_of, value))
    raise TypeError(f"A setting cannot be {value!r}. Give a text, a path, a number or a list.")


def setting_text(key: str, value: object) -> bytes:
    """Sizes are WIDTHxHEIGHT."""
    text = text_of(value)
    is_size = key.replace("_", "-").endswith("-size") and isinstance(value, tuple | list)
    return text.replace(b",", b"x") if is_size else text


def table_of(settings: Mapping[str, Any]) -> dict[str, bytes]:
    """None leaves a setting to the model."""
    return {
        key.replace("_", "-"): setting_text(key, value)
        for key, value in settings.items()
        if value is not None
    }
