"""The VPSS of our stand-in writes the input of Sophgo's real TPU simulator."""

import json

import pytest

from launching import BUNDLED_MODEL, CODES, SOURCE, best_match, launch
from sophgo_board import MODEL, SMALL
from stand_in_board import decode

FIXTURES = SOURCE / "tests/data/cvi"
WARNING = "The CPU takes over"


@pytest.fixture
def board(board):
    return board.with_tpu().seeing(CODES / "landscape.jpg")


def codes_in_frame(width, height):
    """The photo is 640x480, in the middle of the frame."""
    wanted = json.loads((CODES / "expected.json").read_text())["pictures"][0]["objects"]
    zoom = height / 480
    shifts = [(width - 640 * zoom) / 2, 0] * 2
    return [(o["class_id"], [v * zoom + s for v, s in zip(o["box"], shifts)]) for o in wanted]


def codes_found(frame):
    """At 16:9 the model sees the photo small, and may miss the smallest."""
    codes = codes_in_frame(frame["width"], frame["height"])
    found = [box for class_id, box in codes if best_match(class_id, box, frame)[0] > 0.8]
    assert len(found) == len(frame["objects"]) >= 2
    return found


def detect(board, settings="", source="npuvpsssrc num-buffers=1", **stand_in):
    line = f"{source} ! npudetect model={MODEL} {settings} ! npupublish location=- ! fakesink"
    return board.launch(line, **stand_in)


def test_the_manuals_line_gives_a_stream_with_boxes_in_it(board, tmp_path):
    run = board.launch(
        f"npuvpsssrc num-buffers=60 ! npudetect model={MODEL} live=true ! nputrack ! npuoverlay "
        f"! npuh264enc ! h264parse ! mpegtsmux ! filesink location={tmp_path}/out.ts"
    ).succeeded()
    assert "WARNING" not in run.output
    frames = decode(tmp_path / "out.ts", 1920, 1080)
    drawn = abs(frames[-1] - frames[0]).sum(axis=2) > 40
    assert len(frames) == 60 and drawn.mean() < 0.05
    status = board.status()
    for box in codes_found(detect(board).frames[0]):
        left, top, right, bottom = map(round, box)
        middle, near = (top + bottom) // 2, (right - left) // 8
        assert drawn[middle, left - near : left + near].any()
        assert drawn[middle, right - near : right + near].any()
        assert not drawn[middle + 20, left + near : right - near].any()
    # Two blocks take turns, and nothing was copied into a third.
    assert status["scaled"] > 1 and status["mappings"] <= 3 and status["flushes"] <= 60 + 5


@pytest.mark.parametrize(
    "settings",
    ["", "resize=stretch", "resize=crop", "rectangles=200,0,1480,1080", "tile-size=1500x1080"],
)
def test_hardware_and_cpu_find_the_same_objects(board, settings):
    (by_cpu,) = detect(board, f"{settings} scaler=cpu").succeeded().frames
    assert board.status()["scaled"] == 0
    (by_hardware,) = detect(board, f"{settings} scaler=hardware").succeeded().frames
    assert len(by_hardware["objects"]) == len(by_cpu["objects"]) > 0
    for found in by_cpu["objects"]:
        assert best_match(found["class_id"], found["box"], by_hardware)[0] > 0.9


@pytest.mark.parametrize(
    ("settings", "by_hardware"),
    [("", 1), ("color-order=bgr mean=5,15,25 scale=0.0036,0.0039,0.0042", 1), ("mean=-9", 0)],
)
def test_a_real_int8_model_is_normalised_by_the_hardware(board, data, settings, by_hardware):
    model = data / "cvi/yolov8n_det_monitor_person_256_448_INT8_cv181x.cvimodel"
    board.seeing(data / "images/pose_demo_2.jpg")
    line = (
        f"npuvpsssrc num-buffers=1 ! npudetect model={model} {settings} scaler={{}} "
        "! npupublish location=- ! fakesink"
    )
    by_cpu, chosen = (board.launch(line.format(each)).succeeded() for each in ("cpu", "auto"))
    assert board.status()["scaled"] == by_hardware and WARNING not in chosen.output
    sure = [found for found in by_cpu.frames[0]["objects"] if found["score"] > 0.4]
    assert sure
    for found in sure:
        assert best_match(found["class_id"], found["box"], chosen.frames[0])[0] > 0.85


def test_the_hardware_crops_for_a_second_stage(board):
    second = f"npudetect name=inner model={MODEL} regions=objects margin=0.5 scaler={{}}"
    frames = [
        detect(board, f"! {second.format(scaler)}").succeeded().frames[0]
        for scaler in ("cpu", "hardware")
    ]
    assert board.status()["scaled"] == 1 + 1 + 2
    for by_cpu, by_hardware in zip(*(frame["objects"] for frame in frames), strict=True):
        inner = max(by_cpu["objects"], key=lambda found: found["score"])
        assert best_match(inner["class_id"], inner["box"], by_hardware)[0] > 0.85


@pytest.mark.parametrize("fault", ["scaler-shifts", "scaler-stalls"])
def test_a_broken_scaler_falls_back_with_one_warning(board, fault):
    run = detect(board, source="npuvpsssrc num-buffers=3", fault=fault).succeeded()
    assert run.output.count(WARNING) == 1 and len(run.frames) == 3
    for frame in run.frames:
        codes_found(frame)
    assert "Set scaler to auto or cpu" in detect(board, "scaler=hardware", fault=fault).error()


def test_swapped_colours_are_noticed(board, tmp_path):
    bars = tmp_path / "bars.jpg"
    launch(f"videotestsrc num-buffers=1 ! jpegenc ! filesink location={bars}").succeeded()
    board.seeing(bars)
    assert WARNING not in detect(board).succeeded().output
    assert WARNING in detect(board, fault="scaler-swaps").succeeded().output


@pytest.mark.parametrize("model", ["rgb_planar_aligned", "rgb_packed_aligned", "batch2"])
def test_aligned_inputs_pass_the_comparison(board, tmp_path, model):
    bars = tmp_path / "bars.jpg"
    launch(f"videotestsrc num-buffers=1 ! jpegenc ! filesink location={bars}").succeeded()
    board.seeing(bars).launch(
        f"npuvpsssrc num-buffers=2 ! {SMALL} ! npupreprocess scaler=hardware "
        f"! npuinfer model={FIXTURES / model}.cvimodel ! fakesink"
    ).succeeded()


@pytest.mark.parametrize(
    ("line", "model", "words"),
    [
        ("npuvpsssrc ! npupreprocess", FIXTURES / "fp32.cvimodel", "8-bit RGB or BGR"),
        ("npuvpsssrc ! npupreprocess", FIXTURES / "nv12.cvimodel", "8-bit RGB or BGR"),
        ("npuvpsssrc ! npupreprocess", FIXTURES / "bgr_planar.cvimodel", "with aligned input"),
        ("npuvpsssrc ! npupreprocess", BUNDLED_MODEL, "input is not in the board's memory"),
        ("videotestsrc ! npupreprocess", MODEL, "frames are not in a board's memory"),
    ],
)
def test_what_the_rules_exclude_is_left_to_the_cpu(board, line, model, words):
    line = (
        line.replace("src", "src num-buffers=1")
        + f" scaler={{}} ! npuinfer model={model} ! fakesink"
    )
    assert WARNING not in board.launch(line.format("auto")).succeeded().output
    assert words in board.launch(line.format("hardware")).error()
    assert board.status()["scaled"] == 0


def test_another_programs_frames_are_scaled_but_not_drawn_on(board):
    board.seeing(CODES / "landscape.jpg", (1280, 720)).running_a_program()
    run = detect(board, "scaler=hardware ! npuoverlay").succeeded()
    codes_found(run.frames[0])
    assert board.status()["flushes"] == 1  # That of the model's input.


def test_colours_that_the_caps_overrule_are_left_to_the_cpu(board):
    source = "npuvpsssrc num-buffers=1 ! video/x-raw,colorimetry=bt709"
    board.running_a_program()
    assert "caps state other colours" in detect(board, "scaler=hardware", source).error()


def test_a_vpss_that_is_tied_to_the_sensor_falls_back(board):
    board.seeing(CODES / "landscape.jpg", (1280, 720)).running_a_program(fault="online")
    run = detect(board).succeeded()
    assert "tied its VPSS to the sensor" in run.output
    codes_found(run.frames[0])


def test_the_runtime_prints_nothing_among_the_results(board):
    run = detect(board, source="-q npuvpsssrc num-buffers=2").succeeded()
    assert len(run.stdout.splitlines()) == len(run.frames) == 2


def self_test(board, **settings):
    report = board.folder / "report.json"
    run = board.run("gst-npu", "devices", "--self-test", "--report", report, **settings)
    written = json.loads(report.read_text())
    assert "libsys.so" in written["files"]["/proc/self/maps"]
    return run.status, {test["backend"]: test["result"] for test in written["self_test"]}


def test_the_self_test_tries_every_part(board):
    status, results = self_test(board)
    assert status == 0
    assert [results[part] for part in ("camera", "scaler", "h264", "h265", "jpeg")] == [
        "passed"
    ] * 5


@pytest.mark.parametrize(("fault", "part"), [("scaler-shifts", "scaler"), ("no-frames", "camera")])
def test_the_self_test_names_what_is_broken(board, fault, part):
    status, results = self_test(board, fault=fault)
    assert status == 1 and [name for name in results if results[name] == "failed"] == [part]


def test_the_service_encodes_and_demands_the_scaler(board, service, tmp_path):
    service.start(
        f"[pipeline]\nlaunch = npuvpsssrc ! {SMALL} ! npudetect model={MODEL} scaler=hardware "
        f"live=true ! npuoverlay ! npuh265enc ! filesink location={tmp_path}/out.h265\n",
        **board.env(),
    ).wait_until(lambda: board.status()["encoded"] > 3 and board.status()["scaled"] > 1)
    service.process.terminate()
    assert service.process.wait() == 0, service.log()
