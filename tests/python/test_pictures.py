"""Arrays that go into a pipeline or a Network."""

import sys
import threading

import numpy as np
import pytest

from binding import APPSINK, MODEL, VIDEO, clip_picture, echo_model, first_frame, gst_npu, noise
from launching import BUNDLED_MODEL


def round_trip(picture, format=None, through="identity", **options):
    with gst_npu.Pipeline(f"appsrc ! {through} ! {APPSINK}") as pipeline:
        assert pipeline.push(picture, format, **options)
        return pipeline.pull()


@pytest.mark.parametrize(
    "picture",
    [
        noise(9, 7, 3),
        noise(20, 20, 3)[2:9, 3:12],
        noise(9, 7, 3)[::-1],
        noise(9, 7, 3)[..., ::-1],
        noise(9, 14, 3)[:, ::2],
        noise(3, 9, 7).transpose(1, 2, 0),
        np.broadcast_to(noise(7, 3), (9, 7, 3)),
        noise(9, 1, 3),
        noise(1, 1, 3),
    ],
    ids="dense crop flipped swapped thinned planar repeated column pixel".split(),
)
def test_any_strides_arrive_right(picture):
    assert np.array_equal(round_trip(picture, "RGB").image, picture)


@pytest.mark.parametrize(
    ("format", "planes"),
    [
        ("GRAY8", [noise(5, 7)]),
        ("BGRA", [noise(5, 7, 4)]),
        ("YUY2", [noise(5, 6, 2)]),
        ("NV12", [noise(5, 7), noise(3, 4, 2)]),
        ("Y42B", [noise(4, 6), noise(4, 3), noise(4, 3) // 2]),
        ("P010_10LE", [noise(4, 6, dtype=np.uint16) << 8, noise(2, 3, 2, dtype=np.uint16) << 6]),
    ],
)
def test_planes_come_out_as_they_went_in(format, planes):
    frame = round_trip(planes, format, pts=1.5)
    assert (frame.format, frame.pts) == (format, 1.5)
    assert [plane.tolist() for plane in frame.planes] == [plane.tolist() for plane in planes]


@pytest.mark.parametrize(
    ("format", "chroma"),
    [
        ("NV12", [90, 240] * 8),
        ("NV21", [240, 90] * 8),
        ("I420", [90] * 8 + [240] * 8),
        ("YV12", [240] * 8 + [90] * 8),
    ],
)
def test_stacked_planes_keep_their_colour(format, chroma):
    red = np.array([81] * 32 + chroma, np.uint8).reshape(6, 8)
    frame = round_trip(red, format, "videoconvert ! video/x-raw,format=RGB")
    assert np.abs(frame.image - np.array([255, 0, 0])).max() < 6 and frame.size == (8, 4)


@pytest.mark.parametrize(
    ("picture", "format", "kind", "text"),
    [
        (noise(4, 4, 3), None, ValueError, "Give the format"),
        (noise(4, 4, 3), "rgb24", ValueError, "Use one of NV12"),
        (np.zeros((4, 4, 3)), "RGB", TypeError, "float64, but RGB needs uint8"),
        (noise(3, 8, 8), "RGB", ValueError, "transpose"),
        (noise(4, 4, 4), "RGB", ValueError, r"needs \(4, 4, 3\)"),
        (noise(1, 4, 4, 3), "RGB", ValueError, "rows, columns"),
        (noise(0, 4, 3), "RGB", ValueError, "empty"),
        (noise(5, 4), "NV12", ValueError, "both sides even"),
        ([noise(4, 4), noise(1, 2, 2)], "NV12", ValueError, r"and \(2, 2, 2\)"),
        (noise(4, 5, 2), "YUY2", ValueError, "rows of 12 bytes"),
        (None, "RGB", ValueError, "is no array"),
    ],
)
def test_a_wrong_picture_is_refused(picture, format, kind, text):
    with pytest.raises(kind, match=text):
        round_trip(picture, format)


def summary(results):
    return [(found.label, found.score, found.box) for found in results.objects]


def test_a_network_finds_what_the_elements_find():
    frame = first_frame(f"{VIDEO} ! npudetect {MODEL} ! {APPSINK}")
    network = gst_npu.Network(BUNDLED_MODEL, threads=1)
    assert len(frame.results.objects) == 3
    assert summary(network.run(frame)) == summary(frame.results)


def test_a_network_takes_settings_and_either_colour_order():
    picture = clip_picture()
    network = gst_npu.Network(BUNDLED_MODEL, classes=["barcode"], score_threshold=0.5, mean=None)
    found = network.run(picture, "RGB")
    assert [code.label for code in found.objects] == ["barcode"]
    assert summary(network.run(picture[..., ::-1], "BGR")) == summary(found)
    with pytest.raises(gst_npu.Error, match="score-treshold"):
        gst_npu.Network(BUNDLED_MODEL, score_treshold=0.5)


def test_raw_outputs_are_the_models_own(tmp_path):
    picture = noise(16, 16, 3)
    outputs = gst_npu.Network(echo_model(tmp_path), mean=0, scale=1).infer(picture, "RGB")
    (tensor,) = outputs
    assert (tensor.name, tensor.array.dtype, tensor.type) == ("y", np.float32, "float32")
    assert np.shares_memory(tensor.values, tensor.array)
    assert np.array_equal(tensor.values.reshape(3, 16, 16), picture.transpose(2, 0, 1))
    with pytest.raises(KeyError, match="Use one of y"):
        outputs["z"]


def test_stored_values_become_real_ones():
    assert gst_npu.Tensor("", "int8", np.int8([-128, 127]), 0.5, -3).values.tolist() == [-62.5, 65]
    assert gst_npu.Tensor("", "bfloat16", np.uint16([0x3FC0, 0xC000])).values.tolist() == [1.5, -2]


def test_to_frame_undoes_the_letterbox(tmp_path):
    network = gst_npu.Network(echo_model(tmp_path), resize="letterbox")
    outputs = network.infer(noise(32, 64))
    assert outputs.region == (0, 0, 64, 32) and outputs.input_size == (16, 16)
    assert outputs.to_frame((8, 8)).tolist() == [32, 16]
    assert outputs.to_frame([[0, 4, 16, 12]]).tolist() == [[0, 0, 64, 32]]


def test_other_threads_run_during_inference():
    network, picture = gst_npu.Network(BUNDLED_MODEL, threads=1), noise(360, 640)
    may_run, has_run = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: may_run.wait() and has_run.set())
    other.start()
    interval = sys.getswitchinterval()
    # Now the GIL changes hands only where it is released.
    sys.setswitchinterval(1000)
    try:
        may_run.set()
        assert any(network.run(picture) and has_run.is_set() for _ in range(1000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_settings_take_pythons_own_forms():
    thresholds = {"barcode": 0.9999}
    network = gst_npu.Network(BUNDLED_MODEL, input_size=(320, 256), class_thresholds=thresholds)
    found = network.run(clip_picture(), "RGB").objects
    assert {each.label for each in found} == {"QR code", "ArUco marker"}
    outputs = network.infer(clip_picture(), "RGB")
    assert "scores8" in outputs and "scores9" not in outputs


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"classes": []}, "classes is empty"),
        ({"labels": ["a", "b"]}, "Give a file"),
        ({"regions": "tiles"}, "need a pipeline"),
    ],
)
def test_a_setting_that_would_be_misread_is_refused(settings, words):
    with pytest.raises((TypeError, ValueError, gst_npu.Error), match=words):
        gst_npu.Network(BUNDLED_MODEL, **settings)
