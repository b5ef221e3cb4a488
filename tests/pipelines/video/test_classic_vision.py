"""npucolordetect and npuhistogram in launch lines."""

import numpy as np
import pytest

from launching import BUILD, BUNDLED_MODEL, CODES, launch, quoted, run_example

BLUE_BALL = (
    "videotestsrc pattern=ball foreground-color=0xff1010e0 num-buffers=30 "
    "! video/x-raw,format=NV12,width=320,height=240"
)

finds_colors = pytest.mark.skipif(
    not (BUILD / "lib/vision/opencv/libopencv-vision.so").exists(), reason="built without OpenCV"
)


def events_of(frames):
    return [(each["frame"], event["type"]) for each in frames for event in each.get("events", [])]


@finds_colors
def test_the_colors_script_finds_the_blue_bar(tmp_path):
    clip = tmp_path / "colour bars.y4m"
    launch(
        "videotestsrc pattern=smpte100 num-buffers=2 ! video/x-raw,format=Y444,width=280,height=90 "
        f"! y4menc ! filesink location={quoted(clip)}"
    ).succeeded()
    frames = run_example("vision/colors.sh", clip)
    assert len(frames) == 2
    assert [(found["label"], found["box"]) for found in frames[1]["objects"]] == [
        ("blue", [240, 0, 280, 90])
    ]


@finds_colors
def test_the_published_mask_is_the_blob():
    frame = launch(f"{BLUE_BALL} ! npucolordetect ! {{publish}} masks=true ! fakesink").frames[0]
    runs = frame["segmentations"][0]["mask"]["runs"]
    rows, columns = np.nonzero(np.repeat(runs[::2], runs[1::2]).reshape(240, 320))
    (ball,) = frame["objects"]
    assert ball["box"] == [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
    assert len(rows) == pytest.approx(np.pi * 20**2, rel=0.1)


@finds_colors
def test_a_blob_feeds_a_tracker():
    frames = launch(f"{BLUE_BALL} ! npucolordetect ! nputrack ! {{publish}} ! fakesink").frames
    assert [found["track_id"] for frame in frames for found in frame["objects"]] == [1] * 30
    assert frames[0]["objects"][0]["box"] != frames[-1]["objects"][0]["box"]


@finds_colors
def test_a_blob_feeds_a_second_stage(cpu, tmp_path):
    """A grey picture with a blue border lies in a black frame."""
    raw = tmp_path / "codes.gray"
    launch(
        f"filesrc location={quoted(CODES / 'landscape.jpg')} ! jpegdec "
        "! videoconvert ! videoscale ! video/x-raw,format=GRAY8,width=640,height=480 "
        f"! filesink location={quoted(raw)}"
    ).succeeded()
    picture = np.zeros((720, 1280, 3), np.uint8)
    picture[92:588, 492:1148, 0] = 255
    picture[100:580, 500:1140] = np.fromfile(raw, np.uint8).reshape(480, 640, 1)

    picture.tofile(raw)

    run = launch(
        f"filesrc location={quoted(raw)} ! rawvideoparse format=bgr width=1280 height=720 "
        f"! npucolordetect ! npudetect model={quoted(BUNDLED_MODEL)} region-classes=blue "
        "! {publish} ! npuoverlay ! fakesink"
    )
    (border,) = run.succeeded().frames[0]["objects"]
    assert border["box"] == [492, 92, 1148, 588]
    assert border["objects"]
    assert all(found["box"][0] >= 492 and found["stage"] == "codes" for found in border["objects"])


@finds_colors
@pytest.mark.parametrize(
    ("ranges", "words"),
    [
        ("sky:200,0,0-260,255,255", "from 0 to 180"),
        ("blue", "has no numbers"),
        ("blue:110-130,150-255,20-255", "not between the two ends"),
    ],
)
def test_a_bad_range_is_one_error(ranges, words):
    assert words in launch(f"{BLUE_BALL} ! npucolordetect ranges={ranges} ! fakesink").error()


@finds_colors
@pytest.mark.parametrize("size", ["width=1,height=1", "width=3,height=201", "width=201,height=2"])
def test_tiny_frames_pass_through_everything(size):
    run = launch(
        f"videotestsrc pattern=blue num-buffers=2 ! video/x-raw,format=NV12,{size} "
        "! npuhistogram per-channel=true ! npucolordetect ! {publish} "
        "! npuoverlay pixelate=blue show-stats=true ! fakesink"
    )
    assert [len(frame["objects"]) for frame in run.succeeded().frames] == [1, 1]


def test_a_working_camera_raises_no_alarm(vtest):
    frames = run_example("vision/camera-watch.sh", vtest)
    assert len(frames) == 795
    assert events_of(frames) == []
    (luma,) = frames[0]["histograms"]
    assert (luma["channel"], len(luma["bins"]), sum(luma["bins"])) == ("y", 64, 768 * 576)


def test_each_fault_and_its_end_are_told_once(vtest, tmp_path):
    raw = tmp_path / "vtest.gray"
    launch(
        f"filesrc location={quoted(vtest)} ! decodebin ! videoconvert ! videoscale "
        "! video/x-raw,format=GRAY8,width=192,height=144 ! identity eos-after=31 "
        f"! filesink location={quoted(raw)}"
    ).succeeded()
    live = np.fromfile(raw, np.uint8).reshape(-1, 144, 192)[:30]
    covered = np.random.default_rng(1).normal(30, 6, live.shape)
    blinded = live * 4.0
    frozen = live[-1:].repeat(60, axis=0)
    parts = [live, covered, live, blinded, live, frozen, live]
    np.concatenate(parts).clip(0, 255).astype(np.uint8).tofile(raw)

    run = launch(
        f"filesrc location={quoted(raw)} ! rawvideoparse format=gray8 width=192 height=144 "
        "framerate=10/1 ! npuhistogram ! {publish} ! fakesink"
    )
    assert events_of(run.succeeded().frames) == [
        (50, "covered"),
        (65, "restored"),
        (110, "blinded"),
        (125, "restored"),
        (199, "frozen"),
        (215, "restored"),
    ]
