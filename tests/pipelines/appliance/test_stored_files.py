"""Files that users stored with an earlier release, and configs as they paste them together."""

import json
import shutil

import pytest

from launching import CODES, SOURCE, need_backend
from toolbox import answer, gst_npu, refusal

RELEASED = SOURCE / "tests/data/release-0.1"
NAMES = ["hard hat", "vélo; 自転車", "bay #2", '12" a\\b']


@pytest.fixture
def stored(tmp_path, monkeypatch):
    need_backend("onnxruntime")
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    (tmp_path / "results.jsonl").unlink()
    monkeypatch.chdir(tmp_path)
    return tmp_path


def keys_of(old, new):
    """`new` without the keys that `old` lacks, which later releases may add."""
    if isinstance(old, dict):
        return {key: keys_of(old[key], new[key]) for key in old}
    if isinstance(old, list):
        return [keys_of(*pair) for pair in zip(old, new, strict=True)]
    return new


def assert_publishes_as_released(folder):
    assert "Warning" not in gst_npu("run", "door.conf").succeeded().stderr
    old, new = (
        [json.loads(line) for line in (place / "results.jsonl").read_text().splitlines()]
        for place in (RELEASED, folder)
    )
    assert keys_of(old, new) == old


@pytest.mark.parametrize("model", ["tiny.onnx", "dump"])
def test_a_released_modelinfo_is_read_whole(stored, model):
    report = answer("inspect", model)
    given = {
        key: entry["value"]
        for key, entry in report["description"].items()
        if entry["source"] == "given"
    }
    assert given == {
        **{"color-order": "bgr", "mean": [0], "scale": [1], "resize": "top-left", "pad-value": 7},
        **{"family": "yolov8", "class-count": 4, "task": "detect", "scores": "probabilities"},
        **{"coordinates": "pixels", "names": NAMES},
    }
    assert not any(".modelinfo" in warning for warning in report["warnings"])


def test_a_released_dump_replays_and_matches_its_model(stored):
    objects = answer("detect", "dump", CODES / "wide.jpg")["objects"]
    assert [found["label"] for found in objects] == NAMES
    assert objects[0]["box"] == [80, 140, 240, 340]
    gst_npu("compare", "dump", "tiny.onnx", CODES / "wide.jpg").succeeded()


def test_a_released_config_with_its_zones_publishes_the_same(stored):
    assert_publishes_as_released(stored)


def test_so_does_one_that_went_through_a_word_processor(stored):
    for path in (stored / "door.conf", stored / "zones.ini"):
        text = path.read_text().replace(" = ", "\u00a0=\u00a0").replace("    ", "\u00a0 \u00a0 ")
        text = text.replace('"zones.ini"', "“zones.ini”").replace("hard hat,2", '"Hard Hat", "2"')
        path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert_publishes_as_released(stored)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("= videotestsrc", "= gst-launch-1.0 -v videotestsrc", "Leave out gst-launch-1.0"),
        ("! nputrack", "!\u00a0nputrack", "no-break space"),
        ("name=results", "name=results location=“my results”", "curly quotation marks"),
        ("! nputrack", "! 'video/x-raw, format=RGB' ! nputrack", "shell's quotation marks"),
        ("10/1 \\", "10/1", "end that in a space and a backslash"),
    ],
)
def test_a_launch_line_that_was_pasted_wrongly_is_explained(stored, old, new, words):
    path = stored / "door.conf"
    path.write_text(path.read_text().replace(old, new))
    # GStreamer's parser logs a critical of its own after some syntax errors.
    assert words in refusal("run", "--check", path, env={"G_DEBUG": ""})
