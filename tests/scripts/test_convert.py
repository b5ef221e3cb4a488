"""tools/cvi/convert must read a model's side files as the elements do."""

import importlib
import sys
from pathlib import Path
from types import ModuleType

import pytest

CLEAN = """[modelinfo]
family=yolov8
names=cat;traffic light
[images]
dir=input
color-order=bgr
mean=0
scale=0.5
"""


@pytest.fixture
def read(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(Path(__file__).resolve().parents[2] / "tools/cvi")
    monkeypatch.setitem(sys.modules, "cv2", ModuleType("cv2"))  # Only pictures need it.
    module = importlib.import_module("description")

    def read(text, name="net.onnx.modelinfo"):
        (tmp_path / name).write_bytes(text.encode())
        found = module.describe(tmp_path / "net.onnx", "images", {}, {})
        (tmp_path / name).unlink()
        module.assume_defaults(found, 3)
        return found.model, module.preprocessing_of(found, 3)

    return read


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("dir=input\n", ""),
        ("family=yolov8", "; Ultralytics'\nfamily=yolo11"),
        ("family=yolov8", "family=YOLOv12"),
        ("family=yolov8", "family=v9"),
        ("[modelinfo]\nfamily=yolov8", "\ufeff[ModelInfo]\r\nFamily = YOLOv8"),
        ("color-order=bgr", 'Color_Order="BGR"'),
        ("scale=0.5", "scale=1/2 # as in training"),
        ("mean=0", "mean=[0; 0 0]"),
        ("color-order=bgr", "ColorOrder='bgr'"),
        ("color-order=bgr", "\u200bcolor-order=“bgr” # OpenCV"),
        ("[modelinfo]", "[model-info]"),
        ("[images]\ndir=input", "[output0]\nscale=0.1\n[Images]"),
    ],
)
def test_a_description_may_be_typed_in_any_way(read, old, new):
    assert read(CLEAN.replace(old, new)) == read(CLEAN)


def test_a_description_may_have_the_short_name(read):
    assert read(CLEAN, "net.modelinfo")[1].color_order == "bgr"


def test_empty_lines_are_no_labels(read, tmp_path):
    (tmp_path / "labels.txt").write_bytes(b"\r\ncat\r\n\r\ntraffic light \r\n")
    assert read(CLEAN.replace("names=cat;traffic light", "labels=labels.txt")) == read(CLEAN)


def test_upstreams_group_gives_the_family(read):
    assert read("[modelinfo]\ngroup-id=yolox-out\n")[1].color_order == "bgr"


def test_names_and_paths_may_look_like_syntax(read, tmp_path):
    (tmp_path / "set #b.txt").write_text("[unknown]\nnames:\na\u2028b,\n\u00a0\n[C #]\n")
    model, _ = read(CLEAN.replace("names=cat;traffic light", "labels=set #b.txt"))
    assert model["names"] == "[unknown];names:;a\u2028b,;\u00a0;[C #]"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("data.yaml", "names:\n  0: cat\n  1: dog\n"),
        ("labels.txt", "nc: 2\nnames: [cat, dog]\n"),
        ("labels.json", '[\n  "cat",\n  "dog"\n]\n'),
        ("labels.csv", "cat;\ndog;\n"),
    ],
)
def test_labels_that_only_the_elements_read_are_refused(read, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(Exception, match="one name a line"):
        read(CLEAN.replace("names=cat;traffic light", f"labels={name}"))
