"""The one error type that the converter shows to its user."""


class ConversionError(Exception):
    """Says what is wrong and what to do about it."""
