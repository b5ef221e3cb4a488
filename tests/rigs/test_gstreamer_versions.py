"""The element tests on conda-forge's GStreamer releases. The usual suite covers the system's."""

import json
import sys
from pathlib import Path

from launching import BUILD
from releases import build_against, environment, oldest_build
from sample import check_the_command
from tiny_onnx import value, write
from workshop import run


def test_gstreamer_1_14_with_gcc_9_and_glib_2_58():
    oldest_build().run_tests("elements", env=environment("1.14"))


def test_the_command_on_gstreamer_1_14_with_gcc_9(tmp_path):
    build = oldest_build()
    env = environment("1.14") | build.plugin_environment()
    check_the_command([build.command()], tmp_path, env)


def test_gstreamer_1_18():
    # This build of libgstcheck has a clock_gettime() that does nothing, and would hide libc's.
    oldest_build().run_tests("elements", env=environment("1.18") | {"LD_PRELOAD": "libc.so.6"})


def test_gstreamer_1_28_with_upstreams_tracker_and_decoder():
    build = build_against("1.28", "-Danalytics=enabled")
    printed = build.run_tests("elements", env=environment("1.28"))
    assert "OK ] Analytics.UpstreamsTrackerFollowsOurDetections" in printed
    assert "OK ] Analytics.UpstreamsDetectionsAreTrackedPublishedAndDrawn" in printed


def test_gstreamer_1_28_loads_the_modelinfo_that_inspect_writes(tmp_path):
    picture = value("images", "float32", [1, 3, 64, 64])
    output = value("output0", "float32", [1, 12, 84])
    model = write(tmp_path / "yolov8n.onnx", [], [picture], [output])
    run(BUILD / "tools/gst-npu/gst-npu", "inspect", "--write", model)
    reader = Path(__file__).with_name("upstream_modelinfo.py")
    shapes = "1,3,64,64", "1,12,84"
    printed = run(sys.executable, reader, model, *shapes, env=environment("1.28"))
    assert json.loads(printed) == {
        "input": "images",
        "output": "output0",
        "range": [0, 1],
        "id": "yolo-v8-out",
        "group": "yolo-v8-out",
    }
