"""The encoders and the display of a HiSilicon board."""

import numpy as np
import pytest

import test_sophgo_output as sophgo
from hisilicon_board import HDMI, PANEL, HiSiliconBoard
from launching import CODES
from stand_in_board import decode
from test_sophgo_scaler import codes_found


@pytest.fixture
def board(tmp_path):
    board = HiSiliconBoard(tmp_path)
    yield board
    board.assert_is_clean()


test_a_stock_decoder_shows_the_colours = sophgo.test_a_stock_decoder_shows_the_colours_that_went_in
test_key_frames_come_at_their_interval = sophgo.test_key_frames_come_at_their_interval
test_a_recorder_can_force_key_frames = sophgo.test_a_recorder_can_force_key_frames
test_the_bit_rate_reaches_the_driver = sophgo.test_the_bit_rate_reaches_the_driver
test_a_better_jpeg_is_larger = sophgo.test_a_better_jpeg_is_larger
test_a_stream_states_the_shape_of_its_pixels = sophgo.test_a_stream_states_the_shape_of_its_pixels


def test_the_display_shows_right_boxes_and_the_cpu_writes_only_those(board):
    model = board.seeing(CODES / "landscape.jpg").codes_model()
    line = f"npuvpsssrc num-buffers={{}} ! npudetect model={model} ! npupublish location=- ! {{}}"
    board.launch(line.format(1, "npuvosink")).succeeded()
    plain, before = board.screen(), board.status()
    run = board.launch(line.format(10, "nputrack ! npuoverlay ! npuvosink")).succeeded()
    assert "WARNING" not in run.output
    drawn = abs(board.screen() - plain) > 20
    assert drawn.mean() < 0.05
    for box in codes_found(run.frames[-1]):
        left, top, right, bottom = (round(1.5 * edge) for edge in box)
        middle, near = (top + bottom) // 2, (right - left) // 8
        assert drawn[middle, left - near : left + near].any()
        assert drawn[middle, right - near : right + near].any()
        assert not drawn[middle + 20, left + near : right - near].any()
    # Under a fifth of each frame, in whole lines of the cache.
    written = board.status()["bytes-written"] - 2 * before["bytes-written"]
    assert 0 < written < 10 * 0.2 * 1280 * 720 * 1.5


@pytest.mark.parametrize("encoder", ["npuh264enc", "npuh265enc"])
@pytest.mark.parametrize("form", ["", "compressed"])
def test_the_cameras_frames_reach_the_encoder_untouched(board, encoder, form):
    coded, plain = board.folder / "coded", board.folder / "plain"
    board.seeing(CODES / "landscape.jpg", (640, 480))
    line = f"npuvpsssrc num-buffers=3 ! {encoder} ! filesink location={coded}"
    board.launch(line, form=form).succeeded()
    assert board.status()["bytes-written"] == 0
    plain.write_bytes((CODES / "landscape.jpg").read_bytes())
    assert np.abs(decode(coded, 640, 480)[-1] - decode(plain, 640, 480)[0]).mean() < 3


def test_an_old_sdk_gets_its_own_number_for_a_constant_rate(board):
    board.launch(
        "videotestsrc num-buffers=1 ! npuh265enc ! fakesink", chip="hi3519av100"
    ).succeeded()


def test_devices_suggests_the_display_if_it_opens(board, monkeypatch):
    fault = "no-vo-driver", "vo kernel module"
    sophgo.check_that_devices_suggests_the_display(board, monkeypatch, *fault)


def test_encoder_and_display_start_the_media_system_if_no_streamer_has(board):
    line = "videotestsrc num-buffers=2 ! tee name=t ! queue ! npuh264enc ! fakesink t. ! queue"
    board.launch(f"{line} ! npuvosink", fault="no-camera").succeeded()


@pytest.mark.parametrize(
    ("form", "settings", "size", "picture"),
    [
        ("NV21,width=640,height=360", {}, HDMI, (0, 0, 1920, 1080)),
        ("I420,width=320,height=240", {}, HDMI, (240, 0, 1440, 1080)),
        ("RGB,width=64,height=32", {}, HDMI, (480, 300, 960, 480)),
        ("NV12,width=2592,height=1944", {"fault": "slow-display"}, HDMI, (240, 0, 1440, 1080)),
        ("NV21,width=1280,height=720", {"panel": "mipi"}, PANEL, (0, 266, 480, 268)),
    ],
)
def test_the_display_shows_the_whole_picture(board, form, settings, size, picture):
    source = f"videotestsrc pattern=white num-buffers=8 ! video/x-raw,format={form}"
    board.launch(f"{source} ! npuvosink", **settings).succeeded()
    (x, y, width, height), expected = picture, np.zeros(size[::-1])
    expected[y : y + height, x : x + width] = 235
    assert np.abs(board.screen(size) - expected).max() <= 1


@pytest.mark.parametrize(
    ("size", "rest", "settings", "words"),
    [
        ((112, 112), "npuh264enc ! fakesink", {}, "Use an even size from 114x114 to 4096x4096"),
        ((321, 240), "npujpegenc ! fakesink", {}, "even size"),
        ((640, 480), "npuh265enc ! fakesink", {"mmz_kib": 100}, "MMZ) may have run out"),
        ((640, 480), "npuh264enc ! fakesink", {"fault": "no-venc-driver"}, "venc kernel module"),
        ((640, 480), "npuh264enc ! fakesink", {"fault": "no-drivers"}, "sys kernel module"),
        ((640, 480), "npuvosink", {"fault": "no-vo-driver"}, "vo kernel module"),
        ((640, 480), "npuvosink", {"fault": "no-hdmi-driver"}, "hdmi kernel module"),
        ((640, 480), "npuvosink", {"fault": "no-vgs-driver"}, "vgs kernel module"),
        ((640, 480), "npuvosink", {"mmz_kib": 5000}, "for the display"),
    ],
    ids=str,
)
def test_a_fault_gives_one_error_and_frees_all(board, size, rest, settings, words):
    source = "videotestsrc ! video/x-raw,width={},height={}".format(*size)
    assert words in board.launch(f"{source} ! {rest}", **settings).error()


def test_a_camera_without_libhdmi_is_told_so(board):
    fewer = board.folder / "fewer"
    fewer.mkdir()
    for library in board.stand_in.glob("*.so"):
        if library.name != "libhdmi.so":
            (fewer / library.name).symlink_to(library)
    board.libraries = [fewer]
    assert "libhdmi.so" in board.launch("videotestsrc ! npuvosink").error()


def test_too_many_encoders_are_refused(board):
    line = " ".join(["videotestsrc is-live=true ! npuh264enc ! fakesink"] * 15)
    assert "All channels of the board's encoder are in use" in board.launch(line).error()


def test_a_busy_display_is_an_error_and_stays_on(board):
    line = "videotestsrc ! npuvosink"
    with board.playing(line, until="shown"):
        assert "Another program shows video" in board.launch(line).error()
        assert board.held()["held-outputs"] == 3
    board.launch("videotestsrc num-buffers=1 ! npuvosink").succeeded()
