"""What every backend must do, shown on its build of the bundled model."""

import json
import random
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from launching import (
    BUNDLED_MODEL,
    CODES,
    best_match,
    infer,
    launch,
    need_backend,
    play_in_one_process,
    quoted,
    run_application,
)
from subjects import SUBJECTS, Subject

EXPECTED = json.loads((CODES / "expected.json").read_text())["pictures"]
PICTURES = [CODES / picture["file"] for picture in EXPECTED]
LABELS = ["QR code", "barcode", "ArUco marker"]


@dataclass
class Backend:
    subject: Subject
    model: Path
    env: dict

    def infer(self, pictures, settings="", model=None):
        settings = f"backend={self.subject.backend} {settings}"
        return infer(model or self.model, pictures, settings=settings, env=self.env)

    def line(self, model=None):
        return (
            f"filesrc location={quoted(PICTURES[0])} ! jpegdec ! npudetect "
            f"backend={self.subject.backend} model={quoted(model or self.model)}"
        )

    def check(self, frame, expected):
        assert (frame["width"], frame["height"]) == (expected["width"], expected["height"])
        assert len(frame["objects"]) == len(expected["objects"]), frame
        for wanted in expected["objects"]:
            overlap, found = best_match(wanted["class_id"], wanted["box"], frame)
            assert overlap >= self.subject.least_iou, (wanted, frame)
            assert found["score"] == pytest.approx(
                wanted["score"], abs=self.subject.score_tolerance
            )
            assert found["label"] == LABELS[wanted["class_id"]]


@pytest.fixture(scope="module", params=SUBJECTS, ids=lambda s: f"{s.backend}-{s.runs_on}")
def backend(request, tmp_path_factory):
    subject = request.param
    need_backend(subject.backend)
    env = subject.environment()
    return Backend(subject, subject.model(tmp_path_factory.mktemp(subject.backend)), env)


@pytest.fixture(scope="module")
def one_by_one(backend):
    return backend.infer(PICTURES, "requests=1 threads=1").succeeded().frames


def test_gives_the_float_models_objects(backend, one_by_one):
    for frame, expected in zip(one_by_one, EXPECTED, strict=True):
        backend.check(frame, expected)


@pytest.mark.parametrize("settings", ["requests=4", "requests=2 threads=2"])
def test_requests_and_threads_change_nothing(backend, one_by_one, settings):
    frames = backend.infer(PICTURES * 2, settings).succeeded().frames
    for frame, alone in zip(frames, one_by_one * 2, strict=True):
        for found, wanted in zip(frame["objects"], alone["objects"], strict=True):
            assert found["class_id"] == wanted["class_id"]
            assert found["box"] == pytest.approx(wanted["box"], abs=0.11)


def test_takes_over_from_another_model_while_playing(backend, cpu, tmp_path):
    first = tmp_path / "first.onnx"
    first.symlink_to(BUNDLED_MODEL)
    description = Path(f"{BUNDLED_MODEL}.modelinfo").read_text()
    Path(f"{first}.modelinfo").write_text(description.replace(";".join(LABELS), "a;b;c"))
    line = (
        f"filesrc location={quoted(PICTURES[0])} ! jpegdec ! imagefreeze ! npupreprocess "
        f"! npuinfer name=infer model={quoted(first)} ! npuyolodecode ! npupublish ! fakesink"
    )
    frames = run_application("swap_model.py", [line, backend.model], backend.env)
    period = frames[1]["pts_ns"]
    for number, frame in enumerate(frames):
        assert frame["pts_ns"] == number * period
        assert len(frame["objects"]) == len(EXPECTED[0]["objects"])
    assert frames[0]["objects"][0]["label"] in ("a", "b", "c")
    backend.check(frames[-1], EXPECTED[0])


def test_two_pipelines_run_side_by_side(backend):
    line = f"{backend.line()} ! npupublish ! fakesink "
    [report] = play_in_one_process([line * 2], backend.env)
    assert not report["errors"] and len(report["frames"]) == 2
    for frame in report["frames"]:
        backend.check(frame, EXPECTED[0])


def test_loading_again_and_again_leaks_nothing(backend):
    reports = play_in_one_process([f"{backend.line()} ! npupublish ! fakesink"] * 12, backend.env)
    for report in reports:
        assert not report["errors"]
        backend.check(report["frames"][0], EXPECTED[0])
    # A stopping thread may hold the last pipeline's bus for a moment. A leak stays.
    assert min(report["descriptors"] for report in reports[-3:]) <= reports[2]["descriptors"]
    # A leaked model or request would be at least 250 kB a time.
    assert reports[-1]["heap_kb"] - reports[2]["heap_kb"] < 1000, [r["heap_kb"] for r in reports]


BAD_FILES = {
    "empty": lambda _: b"",
    "cut-at-40": lambda model: model[:40],
    "cut-in-half": lambda model: model[: len(model) // 2],
    "cut-at-the-end": lambda model: model[: len(model) - len(model) // 50],
    "zeros": lambda model: bytes(len(model)),
    "random": lambda _: random.Random(1).randbytes(5000),
    "jpeg": lambda _: PICTURES[0].read_bytes(),
}


def spoiled(backend, folder, kind):
    path = folder / backend.model.name
    path.write_bytes(BAD_FILES[kind](backend.model.read_bytes()))
    shutil.copy(f"{backend.model}.modelinfo", folder)
    return path


@pytest.mark.parametrize("kind", BAD_FILES)
def test_a_bad_file_gives_one_error_that_names_it(backend, tmp_path, kind):
    path = spoiled(backend, tmp_path, kind)
    assert str(path) in backend.infer(PICTURES[:1], model=path).error()


def test_a_missing_file_gives_one_error_that_names_it(backend, tmp_path):
    path = tmp_path / backend.model.name
    assert f"{path}: No such file" in backend.infer(PICTURES[:1], model=path).error()


def test_the_process_works_on_after_a_bad_file(backend, tmp_path):
    models = [spoiled(backend, tmp_path, "cut-in-half"), backend.model]
    lines = [f"{backend.line(model)} ! npupublish ! fakesink" for model in models]
    bad, good = play_in_one_process(lines, backend.env)
    assert len(bad["errors"]) == 1 and not good["errors"]
    backend.check(good["frames"][0], EXPECTED[0])


def test_a_missing_runtime_is_named(backend):
    if backend.subject.without_runtime is None:
        pytest.skip(f"the {backend.subject.backend} backend links its runtime")
    env, words = backend.subject.without_runtime
    assert words in launch(f"{backend.line()} ! fakesink", env).error()
