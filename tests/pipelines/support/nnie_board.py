"""Runs launch lines on the NNIE stand-in, and holds each run to the stand-in's own checks."""

from collections.abc import Sequence
from pathlib import Path

import pytest

from launching import BUILD, Run, infer, need_backend

LIBRARIES = BUILD / "subprojects/hisilicon-stand-in"


def nnie_stand_in() -> dict[str, str]:
    need_backend("nnie")
    if not (LIBRARIES / "libnnie.so").exists():
        pytest.skip("the NNIE stand-in is not built; it needs OpenCV")
    return {"LD_LIBRARY_PATH": str(LIBRARIES)}


class Board:
    """`settings` are the stand-in's variables, in lower case and without their prefix."""

    def __init__(self, folder: Path, **settings: object) -> None:
        self._report = folder / "report.txt"
        self.env = nnie_stand_in() | {
            f"HISILICON_STAND_IN_{name.upper()}": str(value)
            for name, value in {"report": self._report, **settings}.items()
        }

    def figure(self, name: str) -> int:
        """From the report of the last run."""
        figures = dict(line.split() for line in self._report.read_text().splitlines())
        return int(figures.get(name, 0))

    def checked(self, run: Run) -> Run:
        assert "HiSilicon stand-in:" not in run.stderr, run.stderr
        assert self.figure("held-allocations") == 0
        return run

    def infer(self, model: Path, pictures: Sequence[Path], **options: str) -> Run:
        self._report.unlink(missing_ok=True)
        return self.checked(infer(model, pictures, env=self.env, **options))
