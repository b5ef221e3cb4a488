"""Cases in which such products often go wrong in silence, each through a whole pipeline."""

import os
import socket
import subprocess
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from launching import infer, launch, need_backend, quoted
from service import Service
from tiny_onnx import constant, node, value, write

STRIDES = (8, 16, 32)
BINS = 16


@pytest.fixture(autouse=True)
def onnxruntime():
    need_backend("onnxruntime")


def write_constant(path, size, outputs, scales=None):
    """A model that always gives `outputs`. With `scales`, they are int8 with one each."""
    nodes, constants = [], []
    for index, (name, array) in enumerate(outputs.items()):
        constants.append(constant(f"c{index}", np.float32(array)))
        if scales:
            constants += [constant(f"s{index}", np.float32(scales[index]))]
            constants += [constant(f"z{index}", np.int8(0))]
            nodes.append(node("QuantizeLinear", [f"{kind}{index}" for kind in "csz"], name))
        else:
            nodes.append(node("Identity", [f"c{index}"], name))
    dtype = "int8" if scales else "float32"
    values = [value(name, dtype, array.shape) for name, array in outputs.items()]
    return write(path, nodes, [value("x", "float32", [1, 3, size[1], size[0]])], values, constants)


def detect(model, frame="width=160,height=96", then="", env=None):
    return launch(
        f"videotestsrc num-buffers=1 ! video/x-raw,format=I420,{frame} "
        f"! npudetect model={quoted(model)} {then} ! {{publish}} ! npuoverlay ! fakesink",
        env,
    )


def objects_in(run):
    """The class, score and box of each."""
    [frame] = run.succeeded().frames
    return np.array([[one["class_id"], one["score"], *one["box"]] for one in frame["objects"]])


class Head:
    """YOLOv8's outputs for a 160x96 input, with objects of the first and the last class."""

    SIZE = (160, 96)

    def __init__(self, classes):
        grids = [(96 // stride, 160 // stride) for stride in STRIDES]
        self.boxes = [np.full((1, 4 * BINS, *grid), -7.0) for grid in grids]
        self.scores = [np.full((1, classes, *grid), -7.0) for grid in grids]
        self.objects = []
        self.put(0, (17, 9), (2, 1, 1, 2), classes - 1, 2)
        self.put(2, (1, 1), (1, 1, 2, 1), 0, 1)

    def put(self, level, cell, sides, class_id, logit):
        column, row = cell
        for side, distance in enumerate(sides):
            self.boxes[level][0, side * BINS + distance, row, column] = 7
        self.scores[level][0, class_id, row, column] = logit
        box = (np.array([*cell, *cell]) + 0.5 + np.multiply(sides, [-1, -1, 1, 1])) * STRIDES[level]
        self.objects.append([class_id, 1 / (1 + np.exp(-logit)), *box])

    def decoded(self):
        """As Ultralytics exports it."""
        levels = []
        for stride, boxes, scores in zip(STRIDES, self.boxes, self.scores):
            weights = np.exp(boxes.reshape(4, BINS, -1))
            sides = np.arange(BINS) @ weights / weights.sum(axis=1)
            cells = np.indices(boxes.shape[2:])[::-1].reshape(2, -1) + 0.5
            centres, sizes = cells + (sides[2:] - sides[:2]) / 2, sides[:2] + sides[2:]
            odds = np.exp(scores.reshape(scores.shape[1], -1))
            levels.append(np.vstack([centres * stride, sizes * stride, odds / (1 + odds)]))
        return np.hstack(levels)[None]

    def cut(self, count):
        sums = [scores.max(axis=1, keepdims=True) for scores in self.scores]
        return {
            1: [self.decoded()],
            3: [np.concatenate(level, axis=1) for level in zip(self.boxes, self.scores)],
            6: self.boxes + self.scores,
            9: self.boxes + self.scores + sums,
        }[count]

    def write(self, folder, count):
        outputs = {f"output{index}": array for index, array in enumerate(self.cut(count))}
        return write_constant(folder / "net.onnx", self.SIZE, outputs)

    def expected(self):
        return pytest.approx(np.array(self.objects), abs=0.01)


@pytest.mark.parametrize("outputs", [1, 3, 6, 9])
def test_each_cut_of_one_head_gives_the_same_objects(tmp_path, outputs):
    head = Head(80)
    assert objects_in(detect(head.write(tmp_path, outputs))) == head.expected()


def test_outputs_are_told_apart_by_neither_name_nor_order(tmp_path):
    head = Head(80)
    names = ["scores_32", "cls_8", "scores_16", "boxes_16", "box_32", "boxes_8"]
    outputs = {names[index]: head.cut(6)[index] for index in (4, 2, 5, 0, 3, 1)}
    scales = [1 / steps for steps in (1, 2, 4, 8, 12, 16)]
    model = write_constant(tmp_path / "net.onnx", Head.SIZE, outputs, scales)
    assert objects_in(detect(model)) == head.expected()


@pytest.mark.parametrize("classes", [1, 3, 4, 64])
@pytest.mark.parametrize("outputs", [1, 6])
def test_other_counts_of_classes_are_right_or_ask_for_a_key(tmp_path, outputs, classes):
    head = Head(classes)
    run = detect(head.write(tmp_path, outputs))
    if outputs == 6 and classes in (4, 64):
        assert {4: "class-count", 64: "score-outputs"}[classes] in run.error()
    else:
        assert objects_in(run) == head.expected()


def test_a_box_that_ends_just_inside_the_padding_is_clipped(tmp_path):
    # The picture lies in rows 140 to 500.
    rows = np.zeros((1, 300, 6))
    rows[0, :2] = [100, 139.6, 200, 240, 0.9, 0], [300, 400, 400, 500.4, 0.8, 0]
    model = write_constant(tmp_path / "net.onnx", (640, 640), {"y": rows})
    boxes = objects_in(detect(model, "width=1920,height=1080"))[:, 2:]
    assert boxes.tolist() == [[300, 0, 600, 300], [900, 780, 1200, 1080]]


def test_the_service_idles_while_its_rtsp_server_is_away(tmp_path):
    def cpu_seconds():
        fields = Path(f"/proc/{service.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    with socket.socket() as refusing, closing(Service(tmp_path)) as service:
        refusing.bind(("127.0.0.1", 0))
        service.start(
            f"[pipeline]\nlaunch = rtspsrc location=rtsp://127.0.0.1:{refusing.getsockname()[1]}/ "
            f"! decodebin ! npudetect model={quoted(Head(1).write(tmp_path, 1))} ! fakesink\n"
        )
        service.wait_for_log("Trying again in 2 s.")
        before = cpu_seconds()
        service.wait_for_log("Trying again in 4 s.")
        assert cpu_seconds() - before < 0.3


@pytest.fixture(scope="module")
def german(tmp_path_factory):
    """Few systems have this locale installed, but most can compile it."""
    folder = tmp_path_factory.mktemp("locales")
    env = {"LOCPATH": str(folder), "LC_ALL": "de_DE.UTF-8"}
    command = 'localedef -i de_DE -f UTF-8 "$LOCPATH/$LC_ALL"; locale decimal_point'
    if (
        subprocess.run(command, shell=True, env=os.environ | env, capture_output=True).stdout
        != b",\n"
    ):
        pytest.skip("localedef cannot make de_DE")
    return env


def test_a_decimal_comma_changes_neither_what_is_read_nor_what_is_written(tmp_path, german):
    heads = {f"y{stride}": np.full((1, 6, 96 // stride, 160 // stride), -7.0) for stride in STRIDES}
    heads["y16"][0, :, 2, 4] = 0, 0, 0, 0, 7, 1
    model = write_constant(tmp_path / "net.onnx", Head.SIZE, heads)
    model.with_suffix(".modelinfo").write_text(
        "[modelinfo]\nfamily=yolov3\nnames=Tür\nanchors=1,1, 20.6,10.2, 3,3\n"
    )
    zones = tmp_path / "zones.ini"
    zones.write_text("[hof]\narea=0.5,1.5; 150.5,1.5; 80.5,90.5\n")
    then = f"score-threshold=0.5 ! nputrack ! npuzones location={quoted(zones)}"
    run = detect(model, then=then, env=german)
    assert objects_in(run)[0, 2:].tolist() == [61.7, 34.9, 82.3, 45.1]
    assert run.frames[0]["zones"][0]["points"] == [[0.5, 1.5], [150.5, 1.5], [80.5, 90.5]]
    [plain] = detect(model, then=then).frames
    plain["events"][0]["id"] = run.frames[0]["events"][0]["id"]
    assert run.frames == [plain]


@pytest.mark.parametrize(
    ("backend", "name"),
    [("onnxruntime", "yolox_nano.onnx"), ("opencv", "yolo-fastest-1.1-xl.weights")],
)
def test_a_decimal_comma_does_not_reach_the_runtimes(data, german, backend, name):
    need_backend(backend)
    german_frames, frames = (
        infer(data / "cpu" / name, [data / "images/dog.jpg"], env=env).succeeded().frames
        for env in (german, None)
    )
    assert german_frames == frames and frames[0]["objects"]
