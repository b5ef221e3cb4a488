"""The VGS and the IVE of our stand-in write the input of its NNIE."""

import json

import pytest

from hisilicon_board import HiSiliconBoard
from launching import CODES, best_match, launch
from test_sophgo_scaler import WARNING, codes_found
from wk_files import S32, U8, YVU420, Node, Segment, write_wk


@pytest.fixture
def board(tmp_path):
    board = HiSiliconBoard(tmp_path).seeing(CODES / "landscape.jpg")
    yield board
    board.assert_is_clean()


def detect(board, settings="", frames=1, image_type=U8, **stand_in):
    model = board.codes_model(image_type)
    line = f"npuvpsssrc num-buffers={frames} ! npudetect model={model} {settings}"
    return board.launch(f"{line} ! npupublish location=- ! fakesink", **stand_in)


def seeing_bars(board):
    bars = board.folder / "bars.jpg"
    # In YUV, some of the bars have colours that no sensor gives.
    source = "videotestsrc num-buffers=1 ! video/x-raw,format=RGB"
    launch(f"{source} ! jpegenc ! filesink location={bars}").succeeded()
    return board.seeing(bars)


def blank_model(board, shape, image_type=U8):
    segment = Segment([Node("data", shape, image_type)], [Node("out", (1, 1, 4))])
    minor = 1 if board.settings.get("chip") == "hi3559av100" else 2
    return write_wk(board.folder / "blank.wk", [segment], minor=minor)


def prepare(board, model, settings, **stand_in):
    line = f"npuvpsssrc num-buffers=2 ! npupreprocess {settings} ! npuinfer model={model}"
    return board.launch(f"{line} ! fakesink", **stand_in)


@pytest.mark.parametrize(
    ("settings", "image_type"),
    [
        ("", U8),
        ("", YVU420),
        ("resize=stretch", U8),
        ("resize=crop", U8),
        ("rectangles=161,1,957,719", U8),
        ("tile-size=1000x720", U8),
    ],
)
def test_hardware_and_cpu_find_the_same_objects(board, settings, image_type):
    (by_cpu,) = detect(board, f"{settings} scaler=cpu", 1, image_type).succeeded().frames
    assert board.status()["converted"] == 0
    (by_hardware,) = detect(board, f"{settings} scaler=hardware", 1, image_type).succeeded().frames
    assert board.status()["converted"] > 1
    assert len(by_hardware["objects"]) == len(by_cpu["objects"]) > 0
    for found in by_cpu["objects"]:
        assert best_match(found["class_id"], found["box"], by_hardware)[0] > 0.9


@pytest.mark.parametrize("planes", ["rgb", "bgr"])
@pytest.mark.parametrize(
    ("shape", "image_type"),
    [
        ((3, 416, 416), U8),  # The picture starts on an odd row.
        ((3, 300, 300), U8),  # It has an odd height.
        ((3, 130, 500), U8),  # It starts in an odd column.
        ((3, 256, 320), YVU420),
        ((1, 128, 128), U8),
    ],
)
def test_every_form_of_input_passes_the_comparison(board, shape, image_type, planes):
    model = blank_model(seeing_bars(board), shape, image_type)
    prepare(board, model, "scaler=hardware", planes=planes).succeeded()
    assert board.status()["converted"] >= 3


@pytest.mark.parametrize("colors", ["bt601", "bt709", "1:4:0:0"])
def test_the_hardware_follows_colours_that_the_caps_state(board, colors):
    seeing_bars(board)
    model = blank_model(board, (3, 720, 1280))

    def planes(scaler, caps):
        line = f"npuvpsssrc num-buffers=1 ! {caps} ! npupreprocess scaler={scaler} ! npuinfer"
        board.launch(f"{line} model={model} ! fakesink").succeeded()
        return board.last_input(3, 720, 1280)

    stated = f"video/x-raw,colorimetry={colors}"
    wanted = planes("cpu", stated)
    error = abs(planes("hardware", stated) - wanted).mean()
    assert error < 2 and abs(planes("hardware", "video/x-raw") - wanted).mean() > 2 * error


def test_a_second_stage_gets_the_same_crops(board):
    second = f"npudetect name=inner model={board.codes_model()} regions=objects margin=0.5"
    by_cpu, chosen = (
        detect(board, f"! {second} scaler={scaler}").succeeded() for scaler in ("cpu", "auto")
    )
    assert WARNING not in chosen.output
    for one, other in zip(by_cpu.frames[0]["objects"], chosen.frames[0]["objects"], strict=True):
        inner = max(one["objects"], key=lambda found: found["score"])
        assert best_match(inner["class_id"], inner["box"], other)[0] > 0.9


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("vgs-misscales", "another picture than the CPU"),
        ("ive-stalls", "IVE does not finish"),
        ("no-ive-driver", "Load the SDK's ive kernel module"),
    ],
)
def test_a_broken_scaler_falls_back_with_one_warning(board, fault, words):
    run = detect(board, frames=3, fault=fault).succeeded()
    assert run.output.count(WARNING) == 1 and words in run.output and len(run.frames) == 3
    for frame in run.frames:
        codes_found(frame)


@pytest.mark.parametrize(
    ("shape", "image_type", "words"),
    [((1, 28, 28), U8, "even sizes from 64x64"), ((3, 64, 64), S32, "8-bit planes")],
)
def test_what_the_rules_exclude_is_left_to_the_cpu(board, shape, image_type, words):
    model = blank_model(board, shape, image_type)
    assert WARNING not in prepare(board, model, "scaler=auto").succeeded().output
    assert words in prepare(board, model, "scaler=hardware").error()
    assert board.status()["converted"] == 0


def test_the_self_test_tries_every_part(board):
    report = board.folder / "report.json"
    board.run(
        "gst-npu", "devices", "--self-test", "--report", report, board.codes_model()
    ).succeeded()
    results = {t["backend"]: t["result"] for t in json.loads(report.read_text())["self_test"]}
    assert {results[part] for part in ("camera", "scaler", "h264", "h265", "jpeg")} == {"passed"}
