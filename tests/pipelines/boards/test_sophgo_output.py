"""The encoders and the display of a Sophgo board."""

import json
import re

import numpy as np
import pytest

from launching import CODES, launch
from sophgo_board import SMALL
from stand_in_board import FULL_RANGE, decode

ENCODERS = ["npuh264enc ! h264parse", "npuh265enc ! h265parse", "npujpegenc"]


def key_frames(run):
    lines = re.findall(r"last-message = chain .*flags: \w+ (.*?), meta", run.succeeded().stdout)
    return [index for index, flags in enumerate(lines) if "delta-unit" not in flags]


@pytest.mark.parametrize("encoder", ENCODERS)
@pytest.mark.parametrize(
    "form", ["NV12,colorimetry=bt601", "I420,colorimetry=bt709", f"NV21,{FULL_RANGE}"]
)
def test_a_stock_decoder_shows_the_colours_that_went_in(board, tmp_path, encoder, form):
    source = (
        f"filesrc location={CODES}/landscape.jpg ! jpegdec ! videoconvert ! videoscale "
        f"! video/x-raw,width=328,height=244,format={form}"
    )
    board.launch(f"{source} ! {encoder} ! filesink location={tmp_path}/coded").succeeded()
    launch(f"{source} ! videoconvert ! pngenc ! filesink location={tmp_path}/plain").succeeded()
    coded, plain = (decode(tmp_path / name, 328, 244) for name in ("coded", "plain"))
    assert np.abs(coded - plain).mean() < (4 if "jpeg" in encoder else 2)


@pytest.mark.parametrize("encoder", ENCODERS)
def test_the_cameras_frames_reach_the_encoder_untouched(board, tmp_path, encoder):
    def cache_work(frames):
        before = board.status()
        line = f"npuvpsssrc num-buffers={frames} ! video/x-raw,width=600,height=338 ! {encoder}"
        board.launch(f"{line} ! filesink location={tmp_path}/coded").succeeded()
        return sum(board.status()[key] - before[key] for key in ("invalidations", "flushes"))

    assert cache_work(1) == cache_work(5)
    frames = decode(tmp_path / "coded", 600, 338)
    assert frames[-1, 120, 220] == pytest.approx([235] * 3, abs=3)
    assert frames[-1, 10, 10] == pytest.approx([16] * 3, abs=3)


@pytest.mark.parametrize("encoder", ["npuh264enc", "npuh265enc"])
@pytest.mark.parametrize(("settings", "keys"), [("key-interval=3", [0, 3, 6, 9]), ("", [0, 8])])
def test_key_frames_come_at_their_interval(board, encoder, settings, keys):
    source = "videotestsrc num-buffers=10 ! video/x-raw,framerate=4/1"
    assert (
        key_frames(board.launch(f"-v {source} ! {encoder} {settings} ! fakesink silent=false"))
        == keys
    )


def test_a_recorder_can_force_key_frames(board, tmp_path):
    board.launch(
        "videotestsrc num-buffers=30 ! video/x-raw,framerate=10/1 ! npuh264enc key-interval=999 "
        "! h264parse ! splitmuxsink muxer-factory=mpegtsmux async-finalize=true "
        f"send-keyframe-requests=true max-size-time=1000000000 location={tmp_path}/clip%d.ts"
    ).succeeded()
    assert [len(decode(clip, 320, 240)) for clip in sorted(tmp_path.glob("clip*.ts"))] == [10] * 3


@pytest.mark.parametrize("rate", [10, 120])
def test_the_bit_rate_reaches_the_driver(board, tmp_path, rate):
    board.launch(
        f"videotestsrc num-buffers={2 * rate} ! video/x-raw,framerate={rate}/1 "
        f"! npuh264enc bitrate=800 ! filesink location={tmp_path}/coded",
        fault="grey-stream",
    ).succeeded()
    # The stand-in makes a key frame ten times as long as the others.
    assert (tmp_path / "coded").stat().st_size == pytest.approx(100_000 * (2 + 9 / rate), rel=0.03)


def test_a_better_jpeg_is_larger(board, tmp_path):
    sizes = []
    for quality in (20, 50, 99):
        line = f"videotestsrc num-buffers=1 ! npujpegenc quality={quality}"
        board.launch(f"{line} ! filesink location={tmp_path}/coded").succeeded()
        sizes.append((tmp_path / "coded").stat().st_size)
    assert sizes[0] < sizes[1] < sizes[2]


@pytest.mark.parametrize(
    ("size", "encoder", "settings", "words"),
    [
        ((64, 64), "npuh264enc", {}, "H.264 at 64x64. Use an even size from 96x16 to 4096x2304"),
        ((4200, 64), "npuh264enc", {}, "H.264 at 4200x64"),
        ((240, 240), "npuh265enc", {}, "from 256x128"),
        ((321, 240), "npujpegenc", {}, "even size"),
        ((1920, 1080), "npuh264enc", {"ion_mb": 4}, "ION memory may have run out"),
        ((1920, 1080), "npuh264enc", {"ion_mb": 9}, "for copied frames"),
    ],
)
def test_a_fault_gives_one_error_and_frees_all(board, size, encoder, settings, words):
    source = "videotestsrc ! video/x-raw,width={},height={}".format(*size)
    assert words in board.launch(f"{source} ! {encoder} ! fakesink", **settings).error()


@pytest.mark.parametrize("codec", ["h264", "h265"])
def test_a_stream_states_the_shape_of_its_pixels(board, tmp_path, codec):
    source = f"videotestsrc num-buffers=1 ! {SMALL},pixel-aspect-ratio=64/45"
    board.launch(f"{source} ! npu{codec}enc ! filesink location={tmp_path}/out").succeeded()
    parsed = launch(f"-v filesrc location={tmp_path}/out ! {codec}parse ! fakesink").succeeded()
    assert "pixel-aspect-ratio=(fraction)64/45" in parsed.stdout


def test_too_many_encoders_are_refused(board):
    line = " ".join(["videotestsrc is-live=true ! npuh264enc ! fakesink"] * 9)
    assert "All channels of the board's encoder are in use" in board.launch(line).error()


@pytest.mark.parametrize(
    ("source", "level"),
    [("npuvpsssrc", 16), ("videotestsrc pattern=white", 255), ("videotestsrc pattern=black", 0)],
)
def test_the_panel_shows_the_whole_picture(board, source, level):
    board.launch(f"{source} num-buffers=3 ! {SMALL},format=NV12 ! npuvosink").succeeded()
    luma = np.fromfile(board.state / "panel.nv21", np.uint8)[: 640 * 480].reshape(480, 640)
    assert board.status()["shown"] >= 3
    assert luma[:60].max() == luma[420:].max() == 0
    assert luma[62, 2] == luma[417, 637] == pytest.approx(level, abs=2)


def check_that_devices_suggests_the_display(board, monkeypatch, fault, words):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)

    def devices(**settings):
        report = json.loads(
            board.run("gst-npu", "devices", "--json", **settings).succeeded().stdout
        )
        if report["cameras"] or len(report["displays"]) > 1:
            pytest.skip("the line would use this machine's camera or display")
        return report["launch"], report["displays"][0]["problem"]

    line, problem = devices()
    assert problem is None and line.endswith("! npuoverlay ! npuvosink sync=false")
    board.launch(
        line.split(" -q ")[1].replace("npuvpsssrc", "npuvpsssrc num-buffers=3")
    ).succeeded()
    assert board.status()["shown"] >= 3

    line, problem = devices(fault=fault)
    assert words in problem and "npuvosink" not in line
    with board.playing("videotestsrc ! npuvosink", until="shown"):
        assert "Another program shows video" in devices()[1]
    board.launch("videotestsrc num-buffers=1 ! npuvosink").succeeded()


def test_devices_suggests_the_panel_if_it_opens(board, monkeypatch):
    check_that_devices_suggests_the_display(board, monkeypatch, "no-panel", "set up no panel")


def test_a_missing_or_busy_panel_is_an_error(board):
    line = "videotestsrc ! npuvosink"
    assert "set up no panel" in board.launch(line, fault="no-panel").error()
    with board.playing(line, until="shown"):
        assert "Another program shows video" in board.launch(line).error()
    board.launch("videotestsrc num-buffers=1 ! npuvosink").succeeded()
