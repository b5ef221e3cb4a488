"""gst-npu diagnose: what it suggests must bring the objects back."""

import json
from pathlib import Path

import pytest

import dpu
import tiny_onnx
from launching import BUNDLED_MODEL, CODES, SOURCE, launch
from toolbox import answer, gst_npu, refusal

pytestmark = pytest.mark.usefixtures("cpu")

PICTURE = CODES / "landscape.jpg"


def described(model, folder, modelinfo):
    link = folder / model.name
    link.unlink(missing_ok=True)
    link.symlink_to(model)
    Path(f"{link}.modelinfo").write_text(modelinfo)
    return link


def boxes(model, picture):
    """None if the model is refused."""
    run = gst_npu("detect", model, picture, "--json")
    return None if run.status else [found["box"] for found in json.loads(run.stdout)["objects"]]


def assert_recovers(model, picture, folder, modelinfo):
    right = boxes(model, picture)
    broken = described(model, folder, modelinfo)
    assert right and boxes(broken, picture) != right
    result = answer("diagnose", broken, picture)
    assert result["trials"][0]["settings"] == result["suggested"]
    assert boxes(described(model, folder, result["modelinfo"]), picture) == right
    return result


def test_yolox_is_recovered_from_rgb_and_unit_range(data, tmp_path):
    wrong = "[modelinfo]\nversion=1.0\n[images]\ncolor-order=rgb\nranges=0.0,1.0\n"
    result = assert_recovers(data / "cpu/yolox_nano.onnx", data / "images/dog.jpg", tmp_path, wrong)
    wanted = {"color-order": "bgr", "mean": "0", "scale": "1", "resize": "top-left"}
    assert wanted.items() <= result["suggested"].items()


def test_yolox_is_recovered_from_another_family(data, tmp_path):
    wrong = "[modelinfo]\nfamily=yolov5\n"
    result = assert_recovers(data / "cpu/yolox_nano.onnx", data / "images/dog.jpg", tmp_path, wrong)
    assert result["suggested"]["family"] == "yolox"


@pytest.mark.long
def test_photos_settle_the_colour_order(data, tmp_path):
    model = described(data / "cpu/yolox_nano.onnx", tmp_path, "[images]\ncolor-order=rgb\n")
    result = answer("diagnose", model, *sorted((data / "coco/val2017").iterdir())[:24])
    assert result["suggested"]["color-order"] == "bgr" and "color-order" not in result["unsettled"]


@pytest.mark.long
def test_formulas_for_anchors_are_told_apart(data, tmp_path):
    anchors = (SOURCE / "pipelines/dpu/vehicles.sh").read_text().split('anchors="')[1].split('"')[0]
    wrong = f"[modelinfo]\nfamily=yolov5\nanchors={','.join(anchors.split())}\n"
    model = described(data / dpu.VEHICLES, tmp_path, wrong)
    result = answer("diagnose", model, data / "video/adas.avi", env=dpu.vart())
    contenders = {trial["settings"]["family"] for trial in result["trials"] if trial["contender"]}
    # These two differ only in a slight scaling of the centres.
    assert contenders == {"yolov3", "yolov4"}


@pytest.mark.parametrize(
    "wrong",
    [
        "[images]\nscale=1\n",
        "[modelinfo]\nscores=probabilities\n",
        "[modelinfo]\nfamily=yolov3\n",
        "[modelinfo]\nfamily=classifier\n[images]\nscale=0\n",
    ],
)
def test_the_bundled_model_is_recovered(tmp_path, wrong):
    assert_recovers(BUNDLED_MODEL, PICTURE, tmp_path, wrong)


def test_right_settings_are_left_alone():
    result = answer("diagnose", BUNDLED_MODEL, PICTURE)
    assert result["suggested"] == result["present"] and result["modelinfo"] is None


def test_an_empty_picture_gets_no_suggestion(tmp_path):
    grey = tmp_path / "grey.png"
    source = "videotestsrc num-buffers=1 pattern=solid-color foreground-color=0xff808080"
    launch(f"{source} ! pngenc ! filesink location={grey}").succeeded()
    assert answer("diagnose", BUNDLED_MODEL, grey, status=1)["suggested"] is None


def test_other_models_are_refused(tmp_path):
    model = tiny_onnx.write_echo(tmp_path / "echo.onnx", [1, 3, 4, 4])
    assert "is for detectors" in refusal("diagnose", model, PICTURE, status=65)
