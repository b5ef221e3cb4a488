"""The unpacked archive on Sophgo's real media libraries. Only the kernel's devices are mocked."""

import json
import os
import re
import signal
import subprocess

import pytest

import test_sophgo_camera as camera
import test_sophgo_leftovers as leftovers
import test_sophgo_output as output
from background import running, wait_until
from emulation import NO_TEXT, OBJECTS, instructions, unpacked_archive, unpacked_size
from launching import environment, launch
from mqtt_broker import mosquitto
from page import Page, decoded, is_closed, login, write_password
from sophgo_board import SMALL
from sophgo_image import EmulatedBoard
from stand_in_board import decode

MODEL = "share/gst-npu/models/codes_cv181x.cvimodel"


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return unpacked_archive("sophgo", tmp_path_factory.mktemp("any where"))


@pytest.fixture
def board(tmp_path, archive):
    board = EmulatedBoard(tmp_path, archive)
    (tmp_path / "model.cvimodel").symlink_to(archive / MODEL)
    (tmp_path / "model.cvimodel.modelinfo").symlink_to(archive / f"{MODEL}.modelinfo")
    yield board
    board.assert_is_clean()


def the_line(board, source="npuvpsssrc"):
    return (
        f"{source} ! npudetect model={board.folder}/model.cvimodel live=true ! nputrack "
        "! npuoverlay ! npuh264enc ! h264parse ! mpegtsmux "
        f"! filesink location={board.folder}/out.ts"
    )


def need_objects(board):
    if board.has_real_runtime:
        pytest.skip("the real runtime computes nothing without a TPU")


def test_the_archive_is_small_and_has_its_licences(archive):
    size = unpacked_size(archive)
    print(f"The archive unpacks to {size / 1e6:.1f} MB")
    assert size <= 21e6
    licences = {path.name for path in (archive / "share/licences").iterdir()}
    assert {"gst-npu", "musl", "gcc", "glib2.0", "gstreamer1.0", "fonts-dejavu-core"} <= licences


def test_the_manuals_line_runs(board):
    run = board.launch("-q " + the_line(board, "npuvpsssrc num-buffers=12")).succeeded()
    assert run.stdout == "" and "The CPU takes over" not in run.stderr
    assert board.status()["scaled"] > 0
    assert len(decode(board.folder / "out.ts", 1920, 1080)) == 12


def test_the_page_and_the_clips_work(board):
    need_objects(board)
    write_password(board.folder)
    (board.folder / "a.conf").write_text(
        "[gst-npu]\nlisten = 0\npassword-file = password\n[pipeline]\nsource-timeout = 100\n"
        f"launch = npuvpsssrc ! {SMALL} ! npumotion ! npudetect model=model.cvimodel ! nputrack "
        "! npuzones location=zones.ini ! npuclips seconds-after=0 seconds-before=0 ! fakesink"
    )
    log = board.folder / "log"
    command = board.program("gst-npu"), "run", "a.conf"
    options = {"cwd": board.folder, "env": environment(board.env())}
    with log.open("w") as file, running(*command, stderr=file, **options) as process:
        wait_until(lambda: "Results are flowing" in log.read_text(), log.read_text)
        page = Page(re.search(r"127.0.0.1:(\d+)", log.read_text())[1], login())
        assert b"<canvas" in page.ask("/").body
        (picture,) = wait_until(page.pictures)
        assert len(picture["results"]["objects"]) == OBJECTS
        assert len(decoded(picture["jpeg"], board.folder, 640, 360)) == 1
        corners = [[0, 0], [640, 0], [640, 360], [0, 360]]
        assert page.add_zone("a", "all", "area", corners).status == 200
        clip = board.folder / "clips" / wait_until(page.events)[0]["clip"]
        wait_until(lambda: is_closed(clip), log.read_text)
        process.terminate()
        assert process.wait() == 0, log.read_text()
    assert len(decoded(clip, board.folder, 640, 360)) > 0


def test_boxes_and_labels_are_drawn(board):
    need_objects(board)

    def last_frame(overlay):
        line = the_line(board, f"npuvpsssrc num-buffers=4 ! {SMALL}").replace("live=true", "")
        board.launch(line.replace("npuoverlay", overlay)).succeeded()
        return decode(board.folder / "out.ts", 640, 360)[-1]

    plain, boxed, labelled = map(last_frame, ["identity", f"npuoverlay {NO_TEXT}", "npuoverlay"])
    assert (boxed != plain).any(axis=2).sum() > OBJECTS * 200
    assert (labelled != boxed).any(axis=2).sum() > OBJECTS * 200


def test_the_pipeline_takes_little_private_memory(board):
    need_objects(board)
    board.settings["fault"] = "grey-stream"
    with board.playing(the_line(board), until="encoded") as process:
        wait_until(lambda: board.status()["encoded"] > 130, pause_s=0.5)
        private = sum(size for _, _, size in board.mappings(process)) * 1024
        process.send_signal(signal.SIGINT)
        process.wait()
    print(f"The process has {private / 1e6:.1f} MB of private memory")
    assert private <= 16e6


def test_preprocessing_takes_few_instructions(board, tmp_path):
    """All that our libraries and the vendor's do for a frame, from the camera to the TPU."""
    need_objects(board)
    bars = tmp_path / "bars.jpg"
    launch(f"videotestsrc num-buffers=1 ! jpegenc ! filesink location={bars}").succeeded()
    board.seeing(bars)
    line = f"! npupreprocess ! npuinfer model={tmp_path}/model.cvimodel ! fakesink"
    with board.playing(f"npuvpsssrc {line}", until="scaled") as process:
        counted = r"lib(npu|gstnpu|sophgo-board|cvi-backend|sys|vpu|vpss)\.so"
        spans = [span for span, name, _ in board.mappings(process) if re.search(counted, name)]
        process.send_signal(signal.SIGINT)
        process.wait()

    few, many = (
        instructions(board, f"-q npuvpsssrc num-buffers={n} {line}", spans) for n in (4, 24)
    )
    each = (many - few) // 20
    print(f"A frame takes {each} instructions")
    assert 1000 < each < 200_000


def test_the_self_test_writes_its_report(board):
    report = board.folder / "report.json"
    board.run("gst-npu", "devices", "--self-test", "--report", report)
    results = {
        test["backend"]: test["result"] for test in json.loads(report.read_text())["self_test"]
    }
    assert [results[part] for part in ("camera", "h264", "h265", "jpeg")] == ["passed"] * 4


def test_rtp_and_jpeg_are_in_the_archive(board):
    board.launch(
        f"npuvpsssrc num-buffers=2 ! {SMALL} ! tee name=t ! queue ! npuh265enc ! h265parse "
        "! rtph265pay ! fakesink t. ! queue ! npujpegenc ! jpegdec ! videoconvert ! fakesink"
    ).succeeded()
    board.run("gst-inspect-1.0", "udpsink").succeeded()


def test_the_start_script_runs_the_example_and_restarts_it(board, archive, tmp_path):
    need_objects(board)
    with mosquitto(tmp_path) as broker:
        broker.start()
        broker.subscribe()
        text = (archive / "share/gst-npu/examples/sophgo.conf").read_text()
        text = re.sub(r"(?m)^model = .*", f"model = {tmp_path}/model.cvimodel", text)
        text = re.sub(r"broker = .*", f"broker = {broker.url}\ntopic = duo", text)
        (tmp_path / "camera.conf").write_text(text)
        env = environment(board.env()) | {
            "GST_NPU": str(board.program("gst-npu")),
            "GST_NPU_CONFIG": str(tmp_path / "camera.conf"),
            "GST_NPU_FOLDER": str(tmp_path / "data"),
            "GST_NPU_PID_FILE": str(tmp_path / "pid"),
        }

        def script(action):
            path = archive / "share/gst-npu/examples/S99gst-npu"
            subprocess.run(["busybox", "sh", path, action], env=env, check=True, timeout=120)

        def received():
            return broker.received("results", "duo")

        script("start")
        try:
            wait_until(received)
            assert len(received()[-1]["objects"]) == OBJECTS
            supervisor = (tmp_path / "pid").read_text().strip()
            with open(f"/proc/{supervisor}/task/{supervisor}/children") as children:
                os.kill(int(children.read()), signal.SIGKILL)
            before = board.status()["scaled"]
            wait_until(lambda: board.status()["scaled"] > before + 3)
        finally:
            script("stop")
    assert (tmp_path / "data/results.jsonl").exists() and not (tmp_path / "pid").exists()


test_twenty_kills_leave_the_camera_working = leftovers.test_twenty_kills_leave_the_camera_working
test_another_programs_blocks_are_given_back = leftovers.test_another_programs_blocks_are_given_back
test_the_sensor_gives_what_is_asked = camera.test_the_sensor_gives_what_downstream_asks_for
test_blocks_are_mapped_once = camera.test_blocks_are_mapped_once_and_invalidated_once_a_frame
test_the_vendors_chatter = camera.test_the_vendors_chatter_stays_off_standard_output
test_a_mistyped_file_gives_one_error = camera.test_a_mistyped_file_gives_one_error
test_a_missing_driver_is_named = camera.test_a_missing_driver_is_named
test_a_channel_that_runs_is_used = camera.test_a_channel_that_runs_is_used_and_left_running
test_a_busy_camera = camera.test_another_programs_camera_is_busy_but_may_be_named
test_a_second_process = camera.test_a_second_process_leaves_the_first_its_camera
test_starting_again = camera.test_the_service_starts_the_sensor_again_and_again
test_key_frames_come_at_their_interval = output.test_key_frames_come_at_their_interval
test_the_panel_shows_the_whole_picture = output.test_the_panel_shows_the_whole_picture
test_too_many_encoders_are_refused = output.test_too_many_encoders_are_refused


@pytest.mark.parametrize("megabytes", range(8, 48, 6))
def test_too_little_memory_gives_one_error_and_frees_all(board, megabytes):
    line = "npuvpsssrc buffers=12 ! npuh264enc ! fakesink"
    assert "ION memory" in board.launch(line, ion_mb=megabytes).error()
