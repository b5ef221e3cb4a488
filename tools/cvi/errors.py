"""What the converter tells its user."""

import sys


class ConversionError(Exception):
    """Says what is wrong and what to do about it."""


def say(message: str) -> None:
    print(f"convert: {message}", file=sys.stderr)
