"""nputrack and npuzones in launch lines."""

import json

import numpy as np
import pytest

from crossings import CAMPUS, judge_crossings
from launching import (
    BUNDLED_MODEL,
    CLIP,
    CODES,
    best_match,
    launch,
    need_backend,
    quoted,
    run_example,
)

pytestmark = pytest.mark.usefixtures("cpu")

DECODE = f"filesrc location={quoted(CLIP)} ! decodebin"
DETECT = f"npudetect model={quoted(BUNDLED_MODEL)}"


def zones_file(folder, text):
    (folder / "zones.ini").write_text(text)
    return quoted(folder / "zones.ini")


def test_every_frame_has_boxes_when_the_model_sees_one_in_five():
    line = f"{DECODE} ! {DETECT} interval=5 ! nputrack ! {{publish}} ! npuoverlay ! fakesink"
    frames = launch(line).succeeded().frames
    truth = json.loads((CODES / "clip.json").read_text())["frames"]
    tracks = set()
    for frame, codes in zip(frames, truth, strict=True):
        for code in codes:
            overlap, found = best_match(code["class_id"], code["box"], frame)
            assert overlap > 0.5
            assert found.get("predicted", False) == (frame["frame"] % 5 != 0)
            tracks.add((code["class_id"], found["track_id"]))
    assert len(tracks) == 3


def test_boxes_do_not_blink_in_live_mode():
    line = (
        f"{DECODE} ! identity sleep-time=20000 ! {DETECT} live=true ! nputrack min-hits=1 "
        "! {publish} ! fakesink"
    )
    frames = launch(line).succeeded().frames
    first = next(frame["frame"] for frame in frames if frame["objects"])
    assert all(frame["objects"] for frame in frames[first:])
    assert all("track_id" in found for frame in frames for found in frame["objects"])


def test_counts_the_marker_as_it_rises_and_sinks(tmp_path):
    zones = zones_file(
        tmp_path,
        "[top]\narea=440,0; 640,0; 640,190; 440,190\n"
        "[bar]\nline=0,225; 640,225\nclasses=ArUco marker\n",
    )
    line = f"{DECODE} ! {DETECT} interval=3 ! nputrack ! npuzones location={zones} ! {{publish}}"
    frames = launch(f"{line} ! npuoverlay ! fakesink").succeeded().frames
    events = [event for frame in frames for event in frame.get("events", [])]
    assert [(event["type"], event.get("direction")) for event in events] == [
        ("cross", "out"),
        ("enter", None),
        ("leave", None),
        ("cross", "in"),
    ]
    assert {event["label"] for event in events} == {"ArUco marker"}
    assert events[2]["dwell_ns"] == pytest.approx(1.2e9, abs=0.2e9)
    assert [(zone["in"], zone["out"]) for zone in frames[-1]["zones"]] == [(1, 1), (1, 1)]


def test_concat_begins_a_new_scene(tmp_path):
    """The second picture is the first, 32 pixels further right, and its timestamps follow on."""
    zones = zones_file(tmp_path, "[gate]\nline=505,0; 505,480\nanchor=center")
    scenes = [
        f"filesrc location={quoted(CODES / 'landscape.jpg')} ! jpegdec "
        f"! videobox left={shift} right={-shift} ! imagefreeze num-buffers=3 "
        "! video/x-raw,framerate=30/1 ! scenes."
        for shift in (16, -16)
    ]
    line = f"concat name=scenes ! {DETECT} ! nputrack ! npuzones location={zones} ! {{publish}}"
    frames = launch(f"{line} ! fakesink {' '.join(scenes)}").succeeded().frames
    ids = [{found["track_id"] for found in frame["objects"]} for frame in frames]
    assert ids == [{1, 2, 3}] * 3 + [{4, 5, 6}] * 3
    assert not any(frame.get("events") for frame in frames)


@pytest.fixture
def twelve_codes(tmp_path):
    """The start of a launch line: four copies of a photo with three."""
    raw = tmp_path / "picture.rgb"
    launch(
        f"filesrc location={quoted(CODES / 'landscape.jpg')} ! jpegdec ! videoconvert "
        f"! video/x-raw,format=RGB ! filesink location={quoted(raw)}"
    ).succeeded()
    np.tile(np.fromfile(raw, np.uint8).reshape(480, 640, 3), (2, 2, 1)).tofile(raw)
    return f"filesrc location={quoted(raw)} ! rawvideoparse format=rgb width=1280 height=960"


@pytest.mark.parametrize(
    ("rate", "count", "settings"),
    [
        ("30/1", 1201, "interval=400"),
        ("1/15", 5, ""),
        ("1/60", 5, ""),
        ("1/60", 5, "interval=2"),
    ],
)
@pytest.mark.parametrize("tells_rate", [True, False])
def test_still_objects_stay_however_slow_the_results(
    tmp_path, twelve_codes, rate, count, settings, tells_rate
):
    zones = zones_file(tmp_path, "[all]\narea=0,0; 1280,0; 1280,960; 0,960")
    camera = f"{twelve_codes} ! imagefreeze num-buffers={count} ! video/x-raw,framerate={rate}"
    if not tells_rate:
        camera += " ! capssetter caps=video/x-raw,framerate=0/1"
    settings += ' rectangles="0,0,640,480;640,0,640,480;0,480,640,480;640,480,640,480"'
    line = f"{camera} ! {DETECT} {settings} ! nputrack ! npuzones location={zones} ! {{publish}}"
    frames = launch(f"{line} ! fakesink").succeeded().frames
    events = [event["type"] for frame in frames for event in frame.get("events", [])]
    assert events == ["enter"] * 12
    assert len(frames) == count
    assert {found["track_id"] for found in frames[-1]["objects"]} == set(range(1, 13))


@pytest.mark.parametrize(
    ("elements", "text", "expected"),
    [
        ("nputrack ! npuzones", "", "Set location"),
        ("nputrack ! npuzones location={}", "[gate]\nline=1,2", "line in [gate] of"),
        ("npuzones location={}", "[gate]\nline=1,2; 30,40", "Put nputrack before npuzones"),
    ],
)
def test_mistakes_are_named(tmp_path, elements, text, expected):
    elements = elements.format(zones_file(tmp_path, text))
    assert expected in launch(f"{DECODE} ! {DETECT} ! {elements} ! fakesink").error()


def test_ignores_and_tells_of_loitering(tmp_path):
    still = f"filesrc location={quoted(CODES / 'landscape.jpg')} ! jpegdec ! imagefreeze "
    still += f"num-buffers=6 ! video/x-raw,framerate=2/1 ! {DETECT} ! nputrack"
    frame = "0,0; 640,0; 640,480; 0,480"
    zones = zones_file(
        tmp_path,
        f"[all]\narea={frame}\nmin-stay=1s\nloiter=2s\n[poster]\nignore={frame}\nclasses=0,1",
    )
    line = f"{still} ! npuzones location={zones} ! {{publish}} ! npuoverlay ! fakesink"
    frames = launch(line).succeeded().frames
    assert {found["class_id"] for frame in frames for found in frame["objects"]} == {2}
    assert [
        (frame["frame"], event["type"], event.get("dwell_ns"))
        for frame in frames
        for event in frame.get("events", [])
    ] == [(2, "enter", None), (4, "loiter", 2_000_000_000)]
    assert frames[0]["zones"][1].keys() == {"name", "type", "points"}
    assert frames[0]["zones"][1]["type"] == "ignore"


def codes_found(settings):
    line = f"filesrc location={quoted(CODES / 'landscape.jpg')} ! jpegdec ! {DETECT} {settings}"
    return launch(f"{line} ! {{publish}} ! fakesink")


def test_each_class_may_have_its_own_threshold():
    def labels(settings):
        return [found["label"] for found in codes_found(settings).succeeded().frames[0]["objects"]]

    best, second, third = labels("")
    assert labels(f"class-thresholds={quoted(best + '=1')}") == [second, third]
    assert labels(f"score-threshold=1 class-thresholds={quoted(third.upper() + ' : 0.3')}") == [
        third
    ]
    assert labels(f"max-detections=1 class-thresholds={quoted(best + '=1;')}") == [second]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("persn=0.5", "not a class of"),
        ("0=0,5", "full stop for decimals"),
        ("0=50", "from 0 to 1"),
        ("0.5", "Give each class a score"),
        ("0=0.5,0=0.6", "twice"),
    ],
)
def test_wrong_class_thresholds_are_named(text, expected):
    error = codes_found(f"class-thresholds={quoted(text)}").error()
    assert "class-thresholds" in error and expected in error


@pytest.mark.parametrize(
    ("frames", "most_errors"), [(75, 0), pytest.param(795, 3, marks=pytest.mark.long)]
)
def test_the_example_counts_people(data, vtest, tmp_path, frames, most_errors):
    need_backend("opencv")
    for suffix in ("weights", "cfg"):
        (tmp_path / f"model.{suffix}").symlink_to(data / f"cpu/yolo-fastest-1.1-xl.{suffix}")
    (tmp_path / "model.modelinfo").write_text(f"[modelinfo]\nlabels={data}/labels/coco80.txt")
    sink = f"fakesink num-buffers={frames}"
    lines = run_example("counting/people.sh", tmp_path / "model.weights", vtest, CAMPUS, sink=sink)
    total, counted, false = judge_crossings(data, lines, frames)
    print(f"\n{counted} of {total} crossings, and {false} false")
    assert total > 0 and total - counted + false <= most_errors


@pytest.mark.parametrize(
    ("between", "infers_all"), [("", False), ("! queue ! npupublish post-messages=true", True)]
)
def test_embeddings_are_inferred_in_doubt_unless_they_are_published(data, between, infers_all):
    model = quoted(data / "cpu/osnet_x0_25_msmt17.onnx")
    line = (
        f"{DECODE} ! {DETECT} ! npudetect regions=objects model={model} {between} ! nputrack "
        "! {publish} ! fakesink num-buffers=12"
    )
    frames = launch(line).succeeded().frames[:12]
    vectors = [
        tuple(found["embeddings"][0]["values"]) for frame in frames for found in frame["objects"]
    ]
    assert len(vectors) == 36
    assert len(set(vectors)) == (36 if infers_all else 9)


def test_the_example_with_appearance_counts_people(data, vtest):
    models = data / "cpu/yolox_nano.onnx", data / "cpu/osnet_x0_25_msmt17.onnx"
    sink = "fakesink num-buffers=32"
    lines = run_example("counting/by-appearance.sh", *models, vtest, CAMPUS, sink=sink)
    total, counted, false = judge_crossings(data, lines, 32)
    assert counted == total > 0 and false == 0
