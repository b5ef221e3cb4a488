"""Iterating over a pipeline, and what its frames give."""

import gc
import json
import logging
import pickle
import shutil
import threading
import weakref

import numpy as np
import pytest

from binding import APPSINK, MODEL, PATIENCE_S, VIDEO, echo_model, first_frame, gst_npu, pattern
from launching import BUNDLED_MODEL, quoted


def test_results_are_those_that_are_published(tmp_path):
    zones, published = tmp_path / "zones.ini", tmp_path / "results.jsonl"
    zones.write_text("[left]\narea=0,0; 320,0; 320,360; 0,360\n")
    pipeline = gst_npu.Pipeline(
        f"{VIDEO} ! npudetect {MODEL} ! nputrack "
        f"! npuzones location={quoted(zones)} ! npupublish location={quoted(published)} ! {APPSINK}"
    )
    frames = [(frame.pts, frame.results) for frame in pipeline]

    lines = [json.loads(line) for line in published.read_text().splitlines()]
    assert len(frames) == len(lines) > 15
    for (_, results), line in zip(frames, lines):
        assert len(results.objects) == len(line["objects"])
        for found, expected in zip(results.objects, line["objects"]):
            assert (found.class_id, found.label) == (expected["class_id"], expected["label"])
            assert found.track_id == expected.get("track_id")
            assert found.score == pytest.approx(expected["score"], abs=0.001)
            assert found.box == pytest.approx(expected["box"], abs=0.1)

    pts, last = frames[15]
    assert pts == pytest.approx(15 / 30, abs=0.001)
    code = next(found for found in last.objects if found.label == "QR code")
    assert code.trail[-1] == pytest.approx([code.box.x1 + code.box.width / 2, code.box.y2], abs=2)
    assert [stay.zone for stay in code.stays] == ["left"]
    assert (last.zones[0].name, last.zones[0].kind) == ("left", "area")
    assert last.zones[0].points.tolist() == [[0, 0], [320, 0], [320, 360], [0, 360]]
    events = {(e.kind, e.zone, e.track_id) for _, results in frames for e in results.events}
    assert ("enter", "left", code.track_id) in events
    assert last.stages[0].name == "codes" and 0 < last.stages[0].infer_time < PATIENCE_S


def test_results_can_be_pickled_and_shown():
    results = first_frame(f"{VIDEO} ! npudetect {MODEL} ! npuhistogram ! {APPSINK}").results
    copy = pickle.loads(pickle.dumps(results))
    assert repr(copy) == repr(results)
    assert "label='barcode'" in repr(copy) and "track_id" not in repr(copy)
    assert copy.histograms[0].bins.sum() > 0


def test_a_frame_that_no_model_saw_says_so():
    results = first_frame(f"{pattern()} ! {APPSINK}").results
    assert not results.inferred and not results.objects


def test_a_picture_is_the_buffer_itself_and_read_only():
    frame = first_frame(f"{pattern()} ! {APPSINK}")
    assert (frame.size, frame.format, frame.image.shape) == ((64, 48), "RGB", (48, 64, 3))
    assert np.shares_memory(frame.image, frame.planes[0])
    with pytest.raises(ValueError):
        frame.image.setflags(write=True)


def test_a_picture_outlives_its_frame_and_its_pipeline():
    line = pattern(30).replace("videotestsrc", "videotestsrc pattern=snow")
    kept = [
        (frame.image[1:], frame.image[1:].copy())
        for frame in gst_npu.Pipeline(f"{line} ! {APPSINK}")
    ]
    gc.collect()
    assert len({copy.tobytes() for _, copy in kept}) == 30
    assert all(np.array_equal(view, copy) for view, copy in kept)


def test_a_planar_frame_has_planes_but_no_image():
    frame = first_frame(f"{pattern(format='NV12')} ! {APPSINK}")
    assert [plane.shape for plane in frame.planes] == [(48, 64), (24, 32, 2)]
    with pytest.raises(gst_npu.Error, match="Frame.planes"):
        _ = frame.image


def test_tensors_outlive_their_pipeline_and_do_not_stall_it(tmp_path):
    pipeline = gst_npu.Pipeline(
        "appsrc ! npupreprocess mean=0 scale=1 "
        f"! npuinfer model={quoted(echo_model(tmp_path))} ! {APPSINK}"
    )
    kept = []
    for level in range(20):
        pipeline.push(np.full((16, 16, 3), level, np.uint8), "RGB")
        kept.append(pipeline.pull(PATIENCE_S).tensors[0]["y"].array)
    del pipeline
    gc.collect()
    assert [set(array.flat) for array in kept] == [{level} for level in range(20)]
    assert not kept[0].flags.writeable


def test_set_takes_paths_numbers_and_lists(tmp_path):
    model = tmp_path / 'a "b" ! c.onnx'
    shutil.copy(BUNDLED_MODEL, model)
    shutil.copy(f"{BUNDLED_MODEL}.modelinfo", f"{model}.modelinfo")
    with gst_npu.Pipeline(f"{VIDEO} ! npudetect name=detector ! appsink name=out") as pipeline:
        pipeline.set("detector", "model", model)
        pipeline.set("detector", "classes", ["barcode", 0])
        pipeline.set("detector", "score-threshold", np.float32(0.5))
        pipeline.set("out", "sync", False)
        assert {found.label for found in pipeline.pull().results.objects} == {"barcode", "QR code"}


def test_pull_gives_up_at_its_timeout_but_a_loop_waits():
    with gst_npu.Pipeline(f"appsrc ! {APPSINK}") as pipeline:
        assert pipeline.pull(0.06) is None and not pipeline.wait(0)

        def feed():
            pipeline.push(np.zeros((4, 4), np.uint8))
            pipeline.end()

        feeder = threading.Timer(0.2, feed)
        feeder.start()
        assert len(list(pipeline)) == 1
        feeder.join()
        assert pipeline.wait(0) and not pipeline.push(np.zeros((4, 4), np.uint8))


def test_each_appsink_has_its_own_frames():
    line = f"{pattern(2)} ! {APPSINK} name=a {pattern(1, 'GRAY8')} ! {APPSINK} name=b"
    with gst_npu.Pipeline(line) as pipeline:
        assert [frame.format for frame in pipeline.frames("b")] == ["GRAY8"]
        assert [frame.format for frame in pipeline.frames("a")] == ["RGB", "RGB"]


@pytest.mark.parametrize(
    ("line", "kind", "text"),
    [
        ("videotestsrc ! nothing", "SETTINGS", "launch line is wrong"),
        ("videotestsrc ! fakesink", "SETTINGS", "no appsink"),
        ("videotestsrc ! npudetect model=absent.onnx ! appsink", "NOT_FOUND", "absent.onnx"),
    ],
)
def test_errors_have_their_kind(line, kind, text):
    with pytest.raises(gst_npu.Error, match=text) as raised:
        list(gst_npu.Pipeline(line))
    assert pickle.loads(pickle.dumps(raised.value)).kind is gst_npu.ErrorKind[kind]


def test_what_was_assumed_is_logged(tmp_path, caplog):
    caplog.set_level(logging.INFO, "gst_npu")
    model = quoted(echo_model(tmp_path))
    list(gst_npu.Pipeline(f"{pattern(1)} ! npupreprocess ! npuinfer model={model} ! {APPSINK}"))
    assert "echo.onnx" in caplog.text


def test_a_callback_gets_each_frame():
    pipeline = gst_npu.Pipeline(f"{pattern(5)} ! npudetect {MODEL} ! fakesink")
    frames = []
    pipeline.on_frame(frames.append)
    assert pipeline.wait()
    assert [frame.results.inferred for frame in frames] == [True] * 5


def failing(frame):
    raise LookupError("from the callback")


def test_a_callbacks_exception_stops_the_pipeline_and_keeps_its_traceback():
    with gst_npu.Pipeline(f"{pattern()} ! {APPSINK}") as pipeline:
        pipeline.on_frame(failing)
        with pytest.raises(LookupError, match="from the callback") as raised:
            pipeline.wait()
        assert raised.traceback[-1].name == "failing"
        with pytest.raises(gst_npu.Error, match="LookupError: from the callback"):
            pipeline.wait()


def test_a_with_block_raises_what_nobody_has_seen():
    called = threading.Event()
    with pytest.raises(LookupError), gst_npu.Pipeline(f"appsrc ! {APPSINK}") as pipeline:
        pipeline.on_frame(lambda frame: called.set() or failing(frame))
        pipeline.push(np.zeros((4, 4), np.uint8))
        assert called.wait(PATIENCE_S)


def test_a_callback_may_stop_its_pipeline_but_not_wait_for_it():
    pipeline = gst_npu.Pipeline(f"{pattern()} ! {APPSINK}")
    pipeline.on_frame(lambda _: pipeline.stop())
    assert pipeline.wait(PATIENCE_S)

    pipeline = gst_npu.Pipeline(f"{pattern()} ! {APPSINK}")
    pipeline.on_frame(lambda _: pipeline.wait())
    with pytest.raises(gst_npu.Error, match="cannot wait for its own"):
        pipeline.wait(PATIENCE_S)


def test_a_pipeline_that_its_callback_refers_to_is_collected():
    def make():
        pipeline = gst_npu.Pipeline(f"appsrc ! {APPSINK}")
        pipeline.on_frame(lambda _: pipeline.end())
        pipeline.start()
        return weakref.ref(pipeline)

    reference = make()
    gc.collect()
    assert reference() is None
