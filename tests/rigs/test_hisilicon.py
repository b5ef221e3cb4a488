"""The unpacked archives on HiSilicon's real libraries. Only the kernel's devices are mocked."""

import functools
import json
import os
import re
import signal
from pathlib import Path

import numpy as np
import pytest

import test_hisilicon_camera as camera
import test_hisilicon_output as output
import test_hisilicon_scaler as scaler
from background import running, wait_until
from emulation import NO_TEXT, OBJECTS, instructions, unpacked_archive, unpacked_size
from hisilicon_image import VARIABLE, EmulatedBoard, listed_sdks
from launching import CODES, environment
from page import Page, decoded
from stand_in_board import decode
from wk_files import with_crc

NO_SDK = pytest.param(None, marks=pytest.mark.skip(f"{VARIABLE} lists no folder of libraries"))
PHOTO = CODES / "landscape.jpg"


@pytest.fixture(scope="module")
def archives(tmp_path_factory):
    return functools.cache(lambda name: unpacked_archive(name, tmp_path_factory.mktemp("a b")))


@pytest.fixture(params=listed_sdks() or [NO_SDK], ids=str)
def board(tmp_path, archives, request):
    board = EmulatedBoard(tmp_path, request.param, archives(request.param.archive))
    yield board
    board.assert_is_clean()


@pytest.fixture
def hdmi(board):
    if not (board.sdk.folder / "libhdmi.so").exists():
        pytest.skip("these libraries lack libhdmi")


def real_model(board, name):
    path = Path(os.environ.get("GST_NPU_TEST_DATA", ""), "nnie", name).resolve()
    if not path.exists() or board.sdk.is_64_bits:
        pytest.skip("GST_NPU_TEST_DATA has no real .wk for this chip")
    return path


def encoded(board, elements, frames=2, may_say=""):
    line = f"-q npuvpsssrc num-buffers={frames} ! {elements} ! npuh264enc ! h264parse ! mpegtsmux"
    run = board.launch(f"{line} ! filesink location={board.folder}/out.ts").succeeded()
    assert all(may_say and may_say in line for line in run.stderr.splitlines()), run.stderr
    assert len(run.frames) == len(run.stdout.splitlines())
    pictures = decode(board.folder / "out.ts", 640, 480)
    assert len(pictures) == frames
    return run.frames, pictures[-1]


@pytest.mark.parametrize("name", ["hisilicon", "hisilicon-aarch64"])
def test_an_archive_is_small_and_has_its_licences(archives, name):
    print(f"The archive unpacks to {unpacked_size(archives(name)) / 1e6:.1f} MB")
    assert unpacked_size(archives(name)) <= 27e6
    licences = {path.name for path in (archives(name) / "share/licences").iterdir()}
    assert {"gst-npu", "glibc", "gcc", "glib2.0", "gstreamer1.0", "fonts-dejavu-core"} <= licences


def test_boxes_and_labels_reach_the_stream(board):
    detect = f"npudetect model={board.seeing(PHOTO, (640, 480)).codes_model()} ! nputrack"
    results, plain = encoded(board, f"{detect} ! npupublish location=-", 4)
    assert len(results[-1]["objects"]) == OBJECTS
    boxed = encoded(board, f"{detect} ! npuoverlay {NO_TEXT}", 4)[1]
    labelled = encoded(board, f"{detect} ! npuoverlay", 4)[1]
    assert (boxed != plain).any(axis=2).sum() > OBJECTS * 200
    assert (labelled != boxed).any(axis=2).sum() > OBJECTS * 200


def test_a_real_classifier_names_what_the_chip_says(board):
    model = real_model(board.seeing(PHOTO, (640, 480)), "inst_mnist_cycle.wk")
    board.replay([np.eye(10)[7]])
    plain = encoded(board, "identity")[1]
    results, drawn = encoded(board, f"npudetect model={model} ! npupublish location=- ! npuoverlay")
    assert results[-1]["classes"][0]["class_id"] == 7
    assert (drawn != plain).any()


def test_a_real_segmenter_gets_the_cameras_picture_from_the_hardware(board):
    model = real_model(board.seeing(PHOTO, (640, 480)), "ENet_cityscapes.wk")
    scores = np.zeros((33, 512, 1024))
    scores[26, 256:] = 1
    board.replay([scores])
    plain = encoded(board, "identity")[1]
    line = f"npudetect model={model} requests=1 scaler=hardware ! npuoverlay"
    # There is no room for a request in reserve, and the vendor's library says so.
    drawn = encoded(board, line, 1, may_say="alloc mmz memory failed")[1]
    assert (drawn != plain).any(axis=2)[250:].mean() > 0.9
    blue_first = board.last_input(3, 512, 1024).mean(axis=(1, 2))
    assert blue_first[::-1] == pytest.approx(plain.mean(axis=(0, 1)), abs=2)


def test_a_model_for_the_other_nnie_is_refused(board):
    model = scaler.blank_model(board, (3, 64, 64))
    other = bytearray(model.read_bytes())
    other[19] = 3 - board.nnie_minor
    model.write_bytes(with_crc(bytes(other)))
    assert "NNIE 1." in board.launch(f"npuvpsssrc ! npuinfer model={model} ! fakesink").error()


def test_a_missing_nnie_module_is_named(board):
    line = f"npuvpsssrc ! npudetect model={board.codes_model()} ! fakesink"
    assert "/dev/nnie" in board.launch(line, fault="no-nnie-driver").error()


def test_devices_tells_what_a_stock_image_lacks(board):
    (board.image / "dev").mkdir()
    (board.image / "dev/vpss").touch()
    said = board.run("gst-npu", "devices").output
    assert "npuvpsssrc ! npudetect model=MODEL.wk" in said and "codes." not in said
    # The emulator does not look below the image for AArch64's faccessat().
    assert "modprobe open_nnie" in said or board.sdk.is_64_bits


def test_the_manuals_line_runs_until_it_is_interrupted(board):
    board.settings["fault"] = "grey-stream"
    line = f"npuvpsssrc ! npudetect model={board.codes_model()} live=true ! nputrack ! npuoverlay"
    with board.playing(f"{line} ! npuh264enc ! h264parse ! fakesink", until="encoded") as process:
        wait_until(lambda: board.status()["encoded"] > 30, pause_s=0.5, patience_s=120)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0


def test_the_page_and_rtsp_show_the_camera(board):
    (board.folder / "a.conf").write_text(
        "[gst-npu]\nlisten = 0\nrtsp = 0\n[pipeline]\nsource-timeout = 100\nlaunch = npuvpsssrc "
        f"! npudetect model={board.codes_model()} ! nputrack ! fakesink"
    )
    board.settings["size"] = "640x480"
    log = board.folder / "log"
    command = board.program("gst-npu"), "run", "a.conf"
    options = {"cwd": board.folder, "env": environment(board.env())}
    with log.open("w") as file, running(*command, stderr=file, **options) as process:
        wait_until(lambda: "Results are flowing" in log.read_text(), log.read_text)
        page = Page(re.search(r"http://127.0.0.1:(\d+)", log.read_text())[1])
        (picture,) = wait_until(page.pictures)
        assert len(picture["results"]["objects"]) == OBJECTS
        address = re.search(r"is at (rtsp\S+)", log.read_text())[1]
        player = f"rtspsrc location={address} latency=0 ! decodebin ! identity eos-after=3"
        assert len(decoded(player, board.folder, 640, 480)) == 2
        process.terminate()
        assert process.wait() == 0, log.read_text()


def test_preprocessing_takes_few_instructions(board):
    """All that our libraries and the vendor's do for a frame, from the camera to NNIE."""
    scaler.seeing_bars(board)
    line = f"! npupreprocess ! npuinfer model={board.codes_model()} ! fakesink"
    with board.playing(f"npuvpsssrc {line}", until="converted") as process:
        counted = r"lib(npu|gstnpu|hisilicon-board|nnie-backend|mpi|ive|nnie|securec)\.so"
        spans = [span for span, name, _ in board.mappings(process) if re.search(counted, name)]
        process.send_signal(signal.SIGINT)
        process.wait()
    few, many = (
        instructions(board, f"-q npuvpsssrc num-buffers={n} {line}", spans) for n in (4, 24)
    )
    print(f"A frame takes {(many - few) // 20} instructions")
    assert 1000 < (many - few) // 20 < 200_000


def test_the_self_test_writes_its_report(board):
    report = board.folder / "report.json"
    board.run("gst-npu", "devices", "--self-test", "--report", report)
    results = {t["backend"]: t["result"] for t in json.loads(report.read_text())["self_test"]}
    assert [results[part] for part in ("camera", "h264", "h265", "jpeg")] == ["passed"] * 4


@pytest.mark.parametrize("settings", [{"form": "compressed"}, {"fault": "no-vgs-driver"}], ids=str)
def test_a_file_gets_the_sensors_bytes(board, settings):
    camera.record(board, **settings)


@pytest.mark.parametrize("channel", [3, 4])
def test_an_extended_channel_is_given_a_depth(board, channel):
    camera.record(board, source=f"channel={channel}", channel=channel)


def test_a_yvu_input_passes_the_comparison(board):
    scaler.test_every_form_of_input_passes_the_comparison(
        board, (3, 256, 320), scaler.YVU420, "bgr"
    )


@pytest.mark.parametrize("encoder", ["npuh265enc ! h265parse", "npujpegenc"])
def test_a_stock_decoder_plays_the_other_encoders(board, tmp_path, encoder):
    line = f"npuvpsssrc num-buffers=1 ! {encoder} ! filesink location={tmp_path}/coded"
    board.seeing(PHOTO, (640, 480)).launch(line).succeeded()
    (tmp_path / "plain").write_bytes(PHOTO.read_bytes())
    coded, plain = (decode(tmp_path / name, 640, 480) for name in ("coded", "plain"))
    # For JPEG, GStreamer changes the matrix twice, and each time rounds down.
    assert np.abs(coded - plain).mean() < 5


def test_a_panel_shows_the_whole_picture(board):
    form, picture = "NV21,width=1280,height=720", (0, 266, 480, 268)
    output.test_the_display_shows_the_whole_picture(
        board, form, {"panel": 1}, output.PANEL, picture
    )


@pytest.mark.usefixtures("hdmi")
def test_hdmi_and_what_killed_processes_leave(board):
    camera.test_the_next_process_gives_back_what_killed_ones_had(board)


@pytest.mark.usefixtures("hdmi")
def test_the_media_system_starts_without_a_streamer(board):
    output.test_encoder_and_display_start_the_media_system_if_no_streamer_has(board)


@pytest.mark.parametrize(
    ("rest", "module"),
    [("npuh264enc ! fakesink", "venc"), ("npuvosink", "vo"), ("npuvosink", "hdmi")],
)
def test_a_missing_module_is_named(board, rest, module):
    error = board.launch(f"videotestsrc ! {rest}", fault=f"no-{module}-driver").error()
    assert f"{module} kernel module" in error or f"lib{module}.so" in error
