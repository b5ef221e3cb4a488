"""Decoders written in Python."""

import numpy as np
import pytest

from binding import APPSINK, echo_model, gst_npu, noise, pattern
from launching import quoted

Object, Box = gst_npu.Object, gst_npu.Box
BOX = Box(10, 10, 30, 30)


@pytest.fixture
def model(tmp_path):
    return echo_model(tmp_path)


def detecting(model, decode, **options):
    gst_npu.register_decoder("mine", decode, **options)
    return f"npudetect model={quoted(model)} family=mine"


def network_with(model, decode, **options):
    gst_npu.register_decoder("mine", decode, **options)
    return gst_npu.Network(model, family="mine")


def find_light(outputs, options):
    rows, columns = np.nonzero(outputs[0].values.reshape(3, 16, 16)[0] > 0.5)
    box = columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
    yield Object(np.int64(1), np.float32(0.9), outputs.to_frame(box))


def test_objects_go_on_to_the_tracker_and_the_overlay(model):
    detector = detecting(model, find_light, labels=["shade", "light"], mean=0, scale=1 / 255)
    picture = np.zeros((160, 320, 3), np.uint8)
    picture[60:120, 100:200] = 255
    with gst_npu.Pipeline(f"appsrc ! {detector} ! nputrack ! npuoverlay ! {APPSINK}") as pipeline:
        for index in range(4):
            pipeline.push(picture, "RGB", pts=index / 25)
        pipeline.end()
        *_, last = pipeline
    (found,) = last.results.objects
    assert (found.label, found.track_id) == ("light", 1)
    assert found.box == pytest.approx((100, 60, 200, 120), abs=1)
    assert (last.image[90, 97:104] != picture[90, 97:104]).any()


def test_objects_are_selected_for_it(model):
    seen = []

    def decode(outputs, options):
        seen.append(options)
        far = Box(40, 0, 900, 20)
        return [Object(0, 0.6, BOX), Object(0, 0.7, BOX), Object(0, 0.4, far), Object(2, 0.9, far)]

    gst_npu.register_decoder("mine", decode)
    network = gst_npu.Network(model, family="mine", score_threshold=0.5, classes=[0, 2])
    found = [(round(o.score, 2), o.box) for o in network.run(noise(48, 64)).objects]
    assert found == [(0.9, (40, 0, 64, 20)), (0.7, BOX)]
    assert (seen[0].least_score, seen[0].classes) == (0.5, (0, 2))


def test_every_kind_of_result_gets_through(model):
    ids = np.eye(3, 4, dtype=bool)
    corners = [[20, 10], [30, 20], [20, 30], [10, 20]]
    attributes = [gst_npu.Attribute(*pair) for pair in [("a", "é"), ("b", 4), ("c", [1, 2])]]
    given = gst_npu.Results(
        objects=[
            Object(
                0,
                1,
                BOX,
                "thing",
                corners=corners,
                keypoints=[[12, 14]],
                mask=gst_npu.Segmentation(ids, BOX),
                objects=[Object(3, 0.5, (11, 11, 15, 15), "part")],
                attributes=attributes,
            )
        ],
        classes=[gst_npu.Classification(7, 0.25, "day")],
        embeddings=[gst_npu.Embedding(np.float64([0.5, -1]))],
        segmentations=[gst_npu.Segmentation(ids * 2, BOX, ["x", "y", "z"], background=0)],
    )
    results = network_with(model, lambda *_: given).run(noise(48, 64))

    (found,) = results.objects
    assert (found.corners.tolist(), found.keypoints.tolist()) == (corners, [[12, 14, 1]])
    assert np.array_equal(found.mask.ids, ids) and found.mask.box == BOX
    assert found.mask.background == 0
    assert [(inner.label, inner.box) for inner in found.objects] == [("part", (11, 11, 15, 15))]
    assert [np.asarray(a.value).tolist() for a in found.attributes] == ["é", 4, [1, 2]]
    assert [(c.class_id, c.score, c.label) for c in results.classes] == [(7, 0.25, "day")]
    assert results.embeddings[0].values.tolist() == [0.5, -1]
    (whole,) = results.segmentations
    assert (whole.ids.max(), whole.labels, whole.background) == (2, ("x", "y", "z"), 0)


def broken(outputs, options):
    return 1 / 0


def test_an_exception_stops_the_pipeline_and_keeps_its_traceback(model):
    pipeline = gst_npu.Pipeline(f"{pattern()} ! {detecting(model, broken)} ! {APPSINK}")
    with pytest.raises(ZeroDivisionError) as raised:
        list(pipeline)
    assert raised.traceback[-1].name == "broken"
    with pytest.raises(gst_npu.Error, match="mine .in Python. failed: ZeroDivisionError"):
        pipeline.wait()


def test_each_pipeline_gets_its_own_exception(model):
    def decode(outputs, options):
        error = ValueError("the same text")
        error.classes = options.classes
        raise error

    line = f"{pattern()} ! {detecting(model, decode)} classes={{}} ! fakesink"
    pipelines = [gst_npu.Pipeline(line.format(index)) for index in range(3)]
    raised = {}
    while len(raised) < 3:
        for index in {0, 1, 2} - set(raised):
            try:
                assert not pipelines[index].wait(0.01)
            except ValueError as error:
                raised[index] = error.classes
    assert raised == {0: (0,), 1: (1,), 2: (2,)}


def test_a_network_goes_on_though_tracebacks_hold_its_tensors(model):
    network, kept = network_with(model, broken, mean=0, scale=1), []
    for level in range(10):
        with pytest.raises(ZeroDivisionError) as raised:
            network.run(np.full((16, 16), level, np.uint8))
        kept.append(raised.traceback[-1].locals["outputs"][0].array)
    del network, raised
    assert [set(array.flat) for array in kept] == [{level} for level in range(10)]


@pytest.mark.parametrize(
    ("given", "kind", "text"),
    [
        (None, TypeError, "gave None"),
        ([(0, 0.5, BOX)], TypeError, "Give a gst_npu.Object"),
        ([Object(0.5, 0.5, BOX)], TypeError, "as a class_id"),
        ([Object(2**40, 0.5, BOX)], TypeError, "as a class_id"),
        ([Object(0, "high", BOX)], TypeError, "as a score"),
        ([Object(0, 0.5, (1, 2, 3))], ValueError, "as a box"),
        ([Object(0, 0.5, BOX, keypoints=[1, 2])], ValueError, "as keypoints"),
        ([Object(0, 0.5, BOX, mask=gst_npu.Segmentation([[256]], BOX))], ValueError, "0 to 255"),
        ([Object(0, 0.5, BOX, mask=gst_npu.Segmentation([[0.7]], BOX))], ValueError, "whole"),
        ([Object(0, 1.5, BOX)], gst_npu.Error, "not from 0 to 1"),
        ([Object(0, 0.5, (0, 0, np.nan, 1))], gst_npu.Error, "NaN"),
    ],
)
def test_wrong_results_are_refused(model, given, kind, text):
    with pytest.raises(kind, match=text):
        network_with(model, lambda *_: given).run(noise(48, 64))


def test_objects_that_contain_themselves_are_refused(model):
    loop = []
    loop.append(Object(0, 0.5, BOX, objects=loop))
    with pytest.raises(ValueError, match="contains itself"):
        network_with(model, lambda *_: loop).run(noise(48, 64))


def test_only_its_family_chooses_it(model):
    gst_npu.register_decoder("mine", broken)
    assert not gst_npu.Network(model).run(noise(16, 16)).objects


def test_a_wrong_registration_leaves_no_trace(model):
    with pytest.raises(gst_npu.Error, match="built-in"):
        gst_npu.register_decoder("yolov8", broken)
    with pytest.raises(gst_npu.Error, match="resize"):
        gst_npu.register_decoder("other", broken, resize="squash")
    with pytest.raises(gst_npu.Error, match='family is "other"'):
        gst_npu.Network(model, family="other")


def test_labels_may_be_numbered_as_ultralytics_does(model):
    network = network_with(model, lambda *_: [Object(1, 0.9, BOX)], labels={1: "b", 0: "a"})
    assert network.run(noise(48, 64)).objects[0].label == "b"
    with pytest.raises(ValueError, match="no gap"):
        network_with(model, find_light, labels={1: "b"})


def test_a_box_with_a_width_for_its_right_edge_is_reported_once(model, caplog):
    network = network_with(model, lambda *_: [Object(0, 0.9, Box(30, 30, 10, 10))])
    assert not network.run(noise(48, 64)).objects and not network.run(noise(48, 64)).objects
    assert caplog.text.count("not a width and a height") == 1
