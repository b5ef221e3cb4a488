"""Decoders that users load from GST_NPU_DECODER_PATH, and their attributes."""

import shutil

import numpy as np
import pytest

from launching import BUILD, BUNDLED_MODEL, CODES, infer, launch, quoted
from toolbox import answer, gst_npu, refusal

MODULE = BUILD / "tests/rigs/libfaulty-decoder.so"
PHOTO = CODES / "landscape.jpg"
FAULTS = {
    "throws": "no such row",
    "throws-a-number": "no std::exception",
    "fit-throws": "no such output",
    "no-create": "no create function",
    "null": "gives null",
    "version": "version 2",
    "nan-score": "NaN",
    "nan-box": "NaN",
    "nan-value": "NaN",
    "latin-1": "not UTF-8",
}


def with_module(fault=""):
    return {"GST_NPU_DECODER_PATH": str(MODULE), "FAULT": fault}


def run_with(env):
    return infer(BUNDLED_MODEL, [PHOTO] * 3, settings="family=faulty", decoder="npudecode", env=env)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_gives_one_error_that_names_the_file(cpu, fault):
    run = run_with(with_module(fault))
    assert MODULE.name in run.error() and FAULTS[fault] in run.error()
    assert run.frames == []


def test_a_path_that_holds_no_decoder_is_refused_by_name(cpu, tmp_path):
    (tmp_path / "text.so").write_text("no library")
    for entry in (
        tmp_path / "absent",
        tmp_path / "text.so",
        MODULE.with_name("libstalling-backend.so"),
    ):
        assert entry.name in run_with({"GST_NPU_DECODER_PATH": str(entry)}).error()


def test_attributes_are_published_by_the_elements_and_the_command(cpu):
    of_command = answer("detect", BUNDLED_MODEL, PHOTO, "--family=faulty", env=with_module())
    for frame in (run_with(with_module()).succeeded().frames[0], of_command):
        [found] = frame["objects"]
        values = {each["name"]: each["value"] for each in found["attributes"]}
        assert values == {"text": '<b>"K\\9"</b>', "age": 31.5}
        assert [(each["name"], each["value"]) for each in frame["attributes"]] == [
            ("gaze", [1, -2])
        ]
    text = gst_npu("detect", BUNDLED_MODEL, PHOTO, "--family=faulty", env=with_module()).stdout
    assert "31.5" in text and "gaze" in text


def test_attributes_are_drawn(cpu, tmp_path):
    if not any(BUILD.glob("lib/draw/*.so")):
        pytest.skip("text is not drawn without Pango")
    frame = tmp_path / "frame.rgb"
    launch(
        "videotestsrc pattern=black num-buffers=1 ! video/x-raw,format=RGB,width=640,height=480 "
        f"! npudetect model={quoted(BUNDLED_MODEL)} family=faulty ! npuoverlay "
        f"! filesink location={quoted(frame)}",
        with_module(),
    ).succeeded()
    drawn = np.fromfile(frame, np.uint8).reshape(480, 640, 3).any(axis=2)
    assert drawn[:40, :90].any(), "The frame's attribute stands in its corner."
    # The tab reaches further than "plate 100%" would.
    assert drawn[60:98, 260:].any() or drawn[104:196, 110:290].any()


def test_the_command_lists_and_names_a_module(cpu):
    assert "faulty" in gst_npu("settings", env=with_module()).succeeded().stdout
    assert "version 2" in refusal("settings", env=with_module("version"))
    report = answer("inspect", BUNDLED_MODEL, "--family=faulty", env=with_module())
    assert report["decoder"] == "npudecode"


def test_a_modules_key_comes_from_the_modelinfo(cpu, tmp_path):
    model = shutil.copy(BUNDLED_MODEL, tmp_path / "m.onnx")
    for side, status, words in (("7", 65, "the side 7"), ("100", 78, "0 to 99")):
        (tmp_path / "m.modelinfo").write_text(f"[modelinfo]\nfamily=faulty\nSide = {side}\n")
        assert words in refusal("detect", model, PHOTO, status=status, env=with_module())


def test_the_command_logs_how_it_chooses(cpu):
    run = gst_npu("detect", BUNDLED_MODEL, PHOTO, env={"GST_DEBUG": "npu:5"})
    assert "The best reading is columns=distances,scores" in run.succeeded().stderr
