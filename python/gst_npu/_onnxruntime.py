"""Finds the C library inside the onnxruntime package."""

import os
from importlib.machinery import PathFinder
from pathlib import Path

VARIABLE = "GST_NPU_ONNXRUNTIME"


def packaged_library() -> Path | None:
    # An import would load a second copy of the runtime, and with its telemetry on.
    package = PathFinder.find_spec("onnxruntime")
    for folder in (package and package.submodule_search_locations) or ():
        for library in Path(folder).glob("capi/libonnxruntime.so*"):
            return library.absolute()
    return None


def offer_to_backend() -> None:
    if not os.environ.get(VARIABLE) and (library := packaged_library()):
        os.environ[VARIABLE] = str(library)
