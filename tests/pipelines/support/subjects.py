"""The backends that the conformance suite runs. A backend joins with one entry in SUBJECTS."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pytest

import dpu
from launching import BUNDLED_MODEL
from nnie_board import nnie_stand_in
from wk_files import bundled_wk


def cvi_simulator():
    folder = os.environ.get("GST_NPU_CVI_SIMULATOR", "")
    if not Path(folder, "libcviruntime.so").is_file():
        pytest.skip("GST_NPU_CVI_SIMULATOR names no folder with Sophgo's simulator")
    return {"LD_LIBRARY_PATH": folder}


def retrained(cvimodel, folder):
    """A copy of the same name with one bit of its weights changed, which the catalogue lacks."""
    content = bytearray(cvimodel.read_bytes())
    content[len(content) // 2] ^= 1
    content[14:30] = hashlib.md5(content[48:]).digest()
    (folder / cvimodel.name).write_bytes(content)
    return folder / cvimodel.name


@dataclass(frozen=True)
class Subject:
    backend: str
    runs_on: str
    """The real runtime, the vendor's simulator or our stand-in."""
    model: Callable[[Path], Path]
    """This backend's build of the bundled model, with its .modelinfo. May write to the folder."""
    least_iou: float
    score_tolerance: float
    """These two are against the float model."""
    environment: Callable[[], dict] = dict
    """Makes the runtime usable, or skips."""
    without_runtime: tuple[dict, str] | None = None
    """An environment that hides the runtime, and words of the error. None if it is linked."""


SUBJECTS = [
    Subject(
        "onnxruntime",
        "real",
        lambda _: BUNDLED_MODEL,
        least_iou=0.95,
        score_tolerance=0.03,
        without_runtime=({"GST_NPU_ONNXRUNTIME": "/nonexistent.so"}, "GST_NPU_ONNXRUNTIME"),
    ),
    Subject("opencv", "real", lambda _: BUNDLED_MODEL, least_iou=0.95, score_tolerance=0.03),
    Subject(
        "cvi",
        "simulator",
        lambda _: BUNDLED_MODEL.with_name("codes_cv181x.cvimodel"),
        least_iou=0.85,
        score_tolerance=0.1,
        environment=cvi_simulator,
        without_runtime=({"LD_LIBRARY_PATH": ""}, "libcviruntime.so"),
    ),
    Subject(
        "vart",
        "emulator",
        dpu.codes_xmodel,
        least_iou=0.85,
        score_tolerance=0.1,
        environment=dpu.vart,
    ),
    Subject(
        "dnndk",
        "stand-in",
        dpu.codes_elf,
        least_iou=0.85,
        score_tolerance=0.1,
        environment=dpu.n2cube,
        without_runtime=({"LD_LIBRARY_PATH": ""}, "libn2cube.so"),
    ),
    Subject(
        "nnie",
        "stand-in",
        bundled_wk,
        least_iou=0.95,
        score_tolerance=0.03,
        environment=nnie_stand_in,
        without_runtime=({"LD_LIBRARY_PATH": ""}, "libmpi.so"),
    ),
]
