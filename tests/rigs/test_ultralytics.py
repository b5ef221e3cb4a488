"""Each task in each form of export, against the decoding of Ultralytics' own package."""

from pathlib import Path

import numpy as np
import pytest

from downloads import conda_prefix
from launching import CODES, SOURCE, best_match, launch, need_backend, quoted
from masks import pixels_of
from subjects import cvi_simulator
from workshop import cached, run

EXPORTER = Path(__file__).with_name("ultralytics_exports.py")
PACKAGES = [
    "python=3.11",
    "ultralytics=8.4.25",
    "pytorch=2.10=cpu_generic*",
    "torchvision",
    "py-opencv=*=headless*",
    "onnx",
]
WIDTH, HEIGHT = 256, 160


@pytest.fixture(scope="module")
def exports():
    need_backend("onnxruntime")
    python = conda_prefix("ultralytics", PACKAGES) / "bin/python"

    def fill(folder):
        folder.mkdir()
        # Otherwise the package reports its use, and installs what it would like to have.
        env = {"YOLO_OFFLINE": "true", "YOLO_AUTOINSTALL": "false", "YOLO_CONFIG_DIR": folder}
        env["ORT_DISABLE_TELEMETRY"] = "1"
        run(python, "-I", EXPORTER, CODES / "landscape.jpg", env=env, cwd=folder)

    return cached("ultralytics-exports", (PACKAGES, EXPORTER.read_text()), fill)


def detect(exports, model, env=None):
    line = (
        f"filesrc location={quoted(exports / 'picture.bgr')} "
        f"! rawvideoparse format=bgr width={WIDTH} height={HEIGHT} "
        f"! npudetect model={quoted(model)} ! {{publish}} masks=true ! fakesink"
    )
    [frame] = launch(line, env).succeeded().frames
    return frame


def expected_objects(path):
    """Those that reach into the picture."""
    arrays = dict(np.load(path))
    arrays["box"] = arrays["box"].clip(0, [WIDTH, HEIGHT] * 2)
    objects = [dict(zip(arrays, values)) for values in zip(*arrays.values(), strict=True)]
    return [found for found in objects if all(found["box"][2:] > found["box"][:2])]


def has_pixels(found):
    """The package drops an object whose mask is empty, or whose box rounds to nothing."""
    x1, y1, x2, y2 = map(round, found["box"])
    return x1 < x2 and y1 < y2 and 1 in found["mask"]["runs"][::2]


def differing_pixels(found, frame, theirs):
    """But for the rim, as the package rounds boxes in two ways and cuts the padding off first."""
    x1, y1, x2, y2 = map(int, found["mask"]["box"])
    return (pixels_of(found["mask"], frame) != theirs)[y1:y2, x1:x2][2:-2, 1:-1].sum()


@pytest.mark.parametrize("form", ["columns", "rows", "raw"])
@pytest.mark.parametrize(
    "network",
    ["yolov8n-seg", "yolo11n-pose", "yolo11n-obb", "yolo26n-seg", "yolo26n-pose", "yolo26n-obb"],
)
def test_decoding_agrees_with_the_package(exports, network, form):
    model = exports / f"{network}-{form}.onnx"
    frame = detect(exports, model)
    expected = expected_objects(model.with_suffix(".npz"))
    if "mask" in expected[0]:
        frame["objects"] = list(filter(has_pixels, frame["objects"]))
    assert len(frame["objects"]) == len(expected) >= 10

    for wanted in expected:
        _, found = best_match(wanted["class_id"], wanted["box"], frame)
        assert found["score"] == pytest.approx(wanted["score"], abs=0.001)
        for key in wanted.keys() & {"box", "corners"}:
            assert np.array(found[key]) == pytest.approx(wanted[key], abs=0.1)
        if "keypoints" in wanted:
            points = np.array(found["keypoints"])[:, : wanted["keypoints"].shape[1]]
            assert points[:, :2] == pytest.approx(wanted["keypoints"][:, :2], abs=0.1)
            assert points[:, 2:] == pytest.approx(wanted["keypoints"][:, 2:], abs=0.001)
        if "mask" in wanted:
            assert differing_pixels(found, frame, wanted["mask"]) <= 2


@pytest.mark.parametrize(
    ("network", "key"), [("yolo26n-pose", "keypoints"), ("yolo11n-obb", "corners")]
)
def test_the_cvi_converter_keeps_the_task(exports, tmp_path, network, key):
    """On Sophgo's simulator. Random weights magnify rounding, so only the medians must be near."""
    need_backend("cvi")
    simulator = cvi_simulator()
    source, model = exports / f"{network}-columns.onnx", tmp_path / "net.cvimodel"
    run(SOURCE / "tools/cvi/convert", source, model, "--precision", "bf16")
    frame = detect(exports, model, simulator)
    errors = []
    for wanted in expected_objects(source.with_suffix(".npz")):
        _, found = best_match(wanted["class_id"], wanted["box"], frame)
        errors.append(np.median(np.abs(found[key] - wanted[key])[:, :2]))
    print(f"median error {np.median(errors):.1f} pixels")
    assert np.median(errors) < 3
