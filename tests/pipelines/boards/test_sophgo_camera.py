"""npuvpsssrc on a Sophgo board: its own sensor, and another program's channel."""

import re
from subprocess import PIPE

import numpy as np
import pytest

from background import running
from launching import environment
from sophgo_board import SMALL

FRAME = "npuvpsssrc num-buffers=1 ! fakesink"


def caps_of(board, wanted):
    run = board.launch(f"-v npuvpsssrc num-buffers=2 ! {wanted} ! fakesink").succeeded()
    caps = re.search(r"NpuVpssSrc.*src: caps = (.*)", run.stdout)[1]
    return dict(re.findall(r"([\w-]+)=\(\w+\)([^,]+)", caps))


def edit(board, pattern, replacement):
    text, count = re.subn(pattern, replacement, board.sensor_file.read_text())
    assert count > 0
    board.sensor_file.write_text(text)


@pytest.mark.parametrize(
    ("wanted", "given"),
    [
        ("video/x-raw", "NV21 1920 1080 30/1"),
        ("video/x-raw,width=640", "NV21 640 360 30/1"),
        ("videoscale ! video/x-raw,width=640,height=360", "NV21 640 360 30/1"),
        ("video/x-raw,height=720,format=NV12", "NV12 1280 720 30/1"),
        ("video/x-raw,format=RGB,width=320,height=320,framerate=15/2", "RGB 320 320 15/2"),
    ],
)
def test_the_sensor_gives_what_downstream_asks_for(board, wanted, given):
    caps = caps_of(board, wanted)
    assert " ".join(caps[key] for key in ("format", "width", "height", "framerate")) == given


def test_a_crop_gets_the_whole_frame(board):
    caps = caps_of(board, "videocrop left=900 top=100")
    assert (caps["width"], caps["height"]) == ("1920", "1080")


def test_the_time_between_slow_frames_is_no_timeout(board):
    source = "npuvpsssrc num-buffers=2 frame-timeout=1000"
    board.launch(f"{source} ! {SMALL},framerate=1/2 ! fakesink").succeeded()


def test_frames_are_full_range_bt601(board):
    assert caps_of(board, SMALL)["colorimetry"].startswith("1:4:")


@pytest.mark.parametrize("form", ["NV21", "NV12", "I420", "RGB", "BGR", "GRAY8"])
def test_another_shape_shows_the_middle_with_square_pixels(board, tmp_path, form):
    board.launch(
        f"npuvpsssrc num-buffers=1 ! video/x-raw,format={form},width=360,height=360 "
        f"! videoconvert ! video/x-raw,format=GRAY8 ! filesink location={tmp_path}/grey"
    ).succeeded()
    rows, columns = np.nonzero(np.fromfile(tmp_path / "grey", np.uint8).reshape(360, 360) > 128)
    # The box covers the second quarter of each axis of the whole 640x360.
    found = columns.min(), columns.max(), rows.min(), rows.max()
    assert found == pytest.approx((20, 179, 90, 179), abs=1)


def test_a_lower_rate_is_made_by_the_hardware(board):
    line = f"-v npuvpsssrc num-buffers=4 ! {SMALL},framerate=5/1 ! fakesink silent=false"
    times = re.findall(r"pts: 0:00:([\d.]+)", board.launch(line).succeeded().stdout)
    assert len(times) == 4 and float(times[3]) - float(times[0]) > 0.45


def test_blocks_are_mapped_once_and_invalidated_once_a_frame(board):
    def counts_after(frames):
        before = board.status()
        board.launch(f"npuvpsssrc num-buffers={frames} ! {SMALL} ! filesink location=/dev/null")
        return [board.status()[key] - before[key] for key in ("mappings", "invalidations")]

    few, many = counts_after(10), counts_after(30)
    assert many[0] - few[0] <= 1 and many[1] - few[1] == 20


def test_the_vendors_chatter_stays_off_standard_output(board):
    run = board.launch(f"-q {FRAME}").succeeded()
    assert run.stdout == "" and "ISP" in run.stderr


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        str.lower,
        str.upper,
        lambda text: re.sub(r"(?m)(= .*)$", r"\1 ; a comment", text),
        lambda text: re.sub(r"addr = (\d+)", r"addr = 0x\1", text.replace(", ", " ")),
        lambda text: text + "fps = 30\n[sensor2]\nname = OTHER\n",
    ],
)
def test_the_sensors_file_is_read_as_people_save_it(board, change):
    board.sensor_file.write_bytes(change(board.sensor_file.read_text()).encode())
    board.launch(FRAME).succeeded()


@pytest.mark.parametrize(
    ("pattern", "replacement", "words"),
    [
        (r"name = .*", "name = ACME_X1_MIPI", "sensor property as DRIVER,"),
        (r"\[sensor\]", "[sensr]", "has no [sensor] section"),
        (r"bus_id", "bus", "lacks bus_id"),
        (r"bus_id = .*", "bus_id = two", "bus_id in [sensor]"),
        (r"bus_id = .*", "bus_id = 3", "answers on I2C bus 3. Check the camera's cable"),
        (r"lane_id = .*", "lane_id = 1, 0, 2", "Give five numbers"),
        (r"lane_id = .*", "lane_id = 1, 1, 2, -1, -1", "has the lane 1 twice"),
        (r"addr = .*", "addr = none", "such as 0x29"),
    ],
)
def test_a_mistyped_file_gives_one_error(board, pattern, replacement, words):
    edit(board, pattern, replacement)
    assert words in board.launch(FRAME).error()


def test_a_missing_driver_is_named(board):
    line = "npuvpsssrc sensor=Acme1,1920x1080,30,RGGB ! fakesink"
    assert "no driver for the sensor" in board.launch(line).error()


def test_a_missing_file_is_named(board):
    assert (
        "/no/sensor.ini"
        in board.launch("npuvpsssrc sensor-config=/no/sensor.ini ! fakesink").error()
    )


def test_the_first_sdks_sensor_starts_and_is_scaled_to_1080p(board):
    edit(board, r"name = .*", "name = GCORE_GC4653_MIPI_4M_30FPS_10BIT")
    assert caps_of(board, "video/x-raw")["width"] == "1920"


def test_an_unknown_sensor_can_be_described(board):
    edit(board, r"name = .*", "name = MY_OWN")
    line = "npuvpsssrc num-buffers=1 sensor=Gc2083,1280x720,{},rggb ! fakesink"
    board.launch(line.format(25)).succeeded()
    assert "has no mode of 1280x720 at 90" in board.launch(line.format(90)).error()
    assert "Write DRIVER," in board.launch("npuvpsssrc sensor=Gc2083 ! fakesink").error()


@pytest.mark.parametrize(
    ("line", "settings", "words"),
    [
        ("", {"fault": "other-sizes"}, "VPSS_CHN_ATTR_S of this board's SDK has 100 bytes"),
        ("sensor=Imx335,1920x1080,30,RGGB", {}, "has 18 members"),
        ("", {"fault": "no-drivers"}, "Load the SDK's kernel modules"),
        ("frame-timeout=100", {"fault": "no-frames"}, "lane_id, pn_swap and mclk"),
        ("! video/x-raw,width=4000", {}, "even sizes up to 1920x1080"),
        ("", {"ion_mb": 5}, "no room for 3 blocks"),
        ("", {"ion_mb": 12}, "cannot start capturing"),
        ("buffers=32", {}, "no room for 32 blocks of 3060 KiB for the camera's frames"),
        (
            "buffers=3 frame-timeout=200 ! queue min-threshold-buffers=9 max-size-bytes=0",
            {},
            "Raise buffers",
        ),
    ],
)
def test_a_fault_gives_one_error_and_frees_all(board, line, settings, words):
    assert words in board.launch(f"npuvpsssrc {line} ! fakesink", **settings).error()


def test_a_missing_tuning_file_is_a_warning(board):
    assert "There is no /no/tuning" in board.launch(FRAME, tuning="/no/tuning").succeeded().output


def test_a_channel_that_runs_is_used_and_left_running(board):
    assert caps_of(board.running_a_program(), "video/x-raw")["width"] == "1280"


def test_a_named_channel_never_starts_the_sensor(board):
    assert "channel 0 is not running" in board.launch("npuvpsssrc group=0 ! fakesink").error()


def test_another_programs_camera_is_busy_but_may_be_named(board):
    assert "The camera is busy" in board.running_a_program(group=3).launch(FRAME).error()
    board.launch("npuvpsssrc group=3 num-buffers=1 ! fakesink").succeeded()


def test_another_sdks_frames_are_refused(board):
    error = board.running_a_program().launch(FRAME, fault="other-sizes").error()
    assert "VIDEO_FRAME_INFO_S of this board's SDK has 160 bytes" in error


def test_a_second_process_leaves_the_first_its_camera(board):
    with board.playing(f"npuvpsssrc ! {SMALL} ! npuh264enc ! fakesink", until="encoded") as first:
        assert "The camera is busy" in board.launch(FRAME).error()
        board.launch("videotestsrc num-buffers=2 ! npuh264enc ! fakesink").succeeded()
        assert first.poll() is None
    board.launch(FRAME).succeeded()


def test_a_second_source_in_one_process_is_busy_too(board):
    assert "The camera is busy" in board.launch(f"{FRAME} {FRAME}").error()


@pytest.mark.parametrize("fault", ["no-frames", "wrong bus"])
def test_the_service_starts_the_sensor_again_and_again(board, fault):
    if fault == "wrong bus":
        edit(board, r"bus_id = .*", "bus_id = 3")
    config = board.folder / "camera.conf"
    config.write_text("[pipeline]\nlaunch = npuvpsssrc frame-timeout=100 ! fakesink\n")
    options = {"env": environment(board.env(fault=fault)), "cwd": board.folder, "text": True}
    with running(board.program("gst-npu"), "run", config, stderr=PIPE, **options) as service:
        starts = 0
        for line in service.stderr:
            starts += "Allocate pa" in line
            if starts == 3:
                service.terminate()
        assert service.wait() == 0 and starts >= 3
