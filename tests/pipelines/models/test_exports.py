"""Other people's exports: each is read right, or refused."""

import json
import random
import re

import numpy as np
import pytest

import tiny_onnx
from launching import BUNDLED_MODEL, CODES, best_match, infer, launch, need_backend, quoted
from layouts import Cells, Layout, logits, record, write_model
from subjects import cvi_simulator, retrained
from toolbox import answer, gst_npu, refusal

FORMS = [
    "deepstream_v5_2class",
    "deepstream_v8",
    "divides_inside",
    "named_columns",
    "names_out_of_order",
    "nas_flat_1class",
    "nas_tables",
    "rockchip_1class",
    "rockchip_v6",
    "rtdetr_2class",
    "rtdetr_class_column",
    "world_scores_first",
]
FAMILIES = ["yolov3", "yolov5", "yolov6", "yolov8", "yolov10", "yolo26", "yolox", "rtdetr"]


@pytest.fixture(autouse=True)
def runtime():
    need_backend("onnxruntime")


@pytest.fixture(scope="module")
def simulator():
    need_backend("cvi")
    return cvi_simulator()


@pytest.fixture(scope="module")
def dark(tmp_path_factory):
    path = tmp_path_factory.mktemp("pictures") / "dark.jpg"
    launch(
        "videotestsrc num-buffers=1 pattern=snow ! video/x-raw,width=32,height=32 "
        f"! videobalance contrast=0.3 ! jpegenc ! filesink location={quoted(path)}"
    ).succeeded()
    return path


def are_the_objects(frame, wanted, least_iou=0.9):
    """`wanted` has a class and a box for each."""
    matches = [best_match(class_id, box, frame)[0] for class_id, box in wanted]
    return len(frame["objects"]) == len(wanted) and min(matches) > least_iou


def objects_of_form(data, form):
    expected = json.loads((data / "forms/expected.json").read_text())[f"{form}.onnx"]
    return expected, [(each["class_id"], each["xyxy"]) for each in expected]


@pytest.mark.parametrize("form", FORMS)
def test_each_form_needs_no_settings(data, form):
    expected, wanted = objects_of_form(data, form)
    run = infer(data / f"forms/{form}.onnx", [data / "images/bus.jpg"], decoder="npudecode")
    [frame] = run.succeeded().frames
    # The expected boxes are of a letterboxed picture, and RT-DETR gets a stretched one.
    assert are_the_objects(frame, wanted, 0.7 if "rtdetr" in form else 0.9)
    names = {each["class_id"]: each["is"] for each in expected}
    for found in frame["objects"]:
        assert found["label"] in (names[found["class_id"]], f"class {found['class_id']}")


def test_fastestdet_needs_no_settings(data):
    expected = json.loads((data / "cpu/expected/other_families.json").read_text())[
        "FastestDet.onnx"
    ]
    frame = answer("detect", data / "cpu/FastestDet.onnx", data / "images" / expected["image"])
    # The list leaves out the weakest, a person at the left edge.
    assert [each["label"] for each in frame["objects"][3:]] in ([], ["person"])
    for found, known in zip(frame["objects"][:3], expected["detections"], strict=True):
        assert found["label"] == known["label"]
        assert found["box"] == pytest.approx(known["xyxy"], abs=3)
        assert found["score"] == pytest.approx(known["score"], abs=0.03)


def endings(model, picture, options=(), depth=2):
    """The frame that detect gives, or else those that each piece of its advice leads to."""
    run = gst_npu("detect", model, picture, "--json", *options)
    if run.status == 0:
        return [(options, json.loads(run.stdout))]
    assert run.status in (65, 78), run.output
    frames = []
    for advice in re.findall(r'"(family=[^"]+)"', run.stderr) if depth else []:
        more = [f"--{setting}" for setting in advice.split()]
        frames += endings(model, picture, [*options, *more], depth - 1)
    return frames


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("form", ["rockchip_v6", "world_scores_first", "deepstream_v8"])
def test_a_wrong_family_and_its_advice_never_give_garbage(data, form, family):
    _, wanted = objects_of_form(data, form)
    model, photo = data / f"forms/{form}.onnx", data / "images/bus.jpg"
    for options, frame in endings(model, photo, [f"--family={family}"]):
        assert are_the_objects(frame, wanted, 0.6), options


@pytest.mark.parametrize("family", FAMILIES)
def test_fastestdet_is_no_yolo_whatever_is_set(data, family):
    arguments = (data / "cpu/FastestDet.onnx", data / "images/bus.jpg")
    assert endings(*arguments, [f"--family={family}"]) == []


@pytest.mark.parametrize("source", ["bundled", "yolov8n"])
def test_permuted_outputs_end_right_or_refused(source, request, dark, tmp_path):
    model, photo, cases = BUNDLED_MODEL, CODES / "landscape.jpg", 120
    if source == "yolov8n":
        data = request.getfixturevalue("data")
        model, photo, cases = data / "cpu/yolov8n_int8.onnx", data / "images/bus.jpg", 40
    seen, unseen = record(model, photo, tmp_path / "a"), record(model, dark, tmp_path / "b")
    frame = answer("detect", model, photo, "--resize=stretch")
    wanted = [(each["class_id"], each["box"]) for each in frame["objects"]]

    chance, read = random.Random(1), 0
    for _ in range(cases):
        layout = Layout.pick(chance)
        permuted = layout.write(tmp_path / "permuted.onnx", seen, unseen)
        ends = endings(permuted, photo, ["--resize=stretch"])
        right = [are_the_objects(frame, wanted) for _, frame in ends]
        # Where readings tie, the error lists them all, and the user picks.
        assert not ends or (any(right) if len(ends) > 1 else right[0]), (layout, ends)
        assert all(len(frame["objects"]) < 50 for _, frame in ends), layout
        read += any(right)
    print(f"{read} of {cases} layouts were read, and the others refused")
    assert read >= 0.8 * cases


def decoded(table, first):
    at, stride = np.split(Cells((416, 416), None, None).centres(), [2], axis=1)
    box = [at + (table[:, :2] - 0.5) * stride, np.exp(table[:, 2:4]) * stride]
    scores = [table[:, 4:5], table[:, 5:]]
    return [np.hstack(box + (scores if first == "objectness" else scores[::-1]))[None]]


def raw(table):
    parts = table[:, :4], logits(table[:, 4:5]), logits(table[:, 5:])
    grids = list(Cells((416, 416), None, None).grids())
    return [part[rows].T.reshape(1, -1, *shape) for _, rows, shape in grids for part in parts]


@pytest.mark.parametrize("classes", [1, 2, 4])
@pytest.mark.parametrize("form", ["objectness", "classes", "raw"])
def test_an_objectness_is_told_from_a_few_classes(data, dark, tmp_path, form, classes):
    model, photo, outputs = data / "cpu/yolox_nano.onnx", data / "images/bus.jpg", []
    for picture, scale in ((photo, "1"), (dark, "1/255")):
        folder = tmp_path / picture.stem
        answer("dump", model, picture, "--outputs-only", "--scale", scale, "-o", folder)
        table = np.load(max(folder.glob("*.npy")))[0, :, : 5 + classes]
        parts = raw(table) if form == "raw" else decoded(table, form)
        outputs.append([np.ascontiguousarray(part, np.float32) for part in parts])
    objects = answer("detect", model, photo, "--classes=0")["objects"]
    ends = endings(write_model(tmp_path / "m.onnx", (416, 416), *outputs), photo)
    assert ends
    for options, frame in ends:
        assert are_the_objects(frame, [(0, each["box"]) for each in objects]), options


@pytest.mark.parametrize(("weight", "scale"), [(0.01, 1), (2, 1 / 255)])
def test_the_first_weights_tell_the_range_of_the_pixels(tmp_path, weight, scale):
    values = {"w": np.full((6, 3, 1, 1), weight, np.float32), "b": np.zeros(6, np.float32)}
    nodes = [tiny_onnx.node("Conv", ["x", *values], "z"), tiny_onnx.node("Identity", ["rows"], "y")]
    values["rows"] = np.zeros((1, 300, 6), np.float32)
    ends = [
        tiny_onnx.value(n, "float32", s) for n, s in [("x", (1, 3, 64, 64)), ("y", (1, 300, 6))]
    ]
    constants = map(tiny_onnx.constant, values, values.values())
    model = tiny_onnx.write(tmp_path / "m.onnx", nodes, ends[:1], ends[1:], constants)
    assert answer("inspect", model)["description"]["scale"]["value"] == [pytest.approx(scale)]


def test_a_score_output_must_exist():
    error = refusal("detect", BUNDLED_MODEL, CODES / "wide.jpg", "--score-outputs=2,4,6")
    assert "outputs are 0 to 5" in error


def test_seeeds_pose_model_needs_only_its_name(data, simulator):
    expected = json.loads((data / "cvi/expected/yolov8n_pose/result.json").read_text())
    model, photo = (
        data / "cvi/zoo/yolo11n_pose_cv181x_int8.cvimodel",
        data / "images/pose_demo_2.jpg",
    )
    [frame] = infer(model, [photo], decoder="npudecode", env=simulator).succeeded().frames
    assert are_the_objects(frame, [(0, each["xyxy"]) for each in expected["detections"]], 0.7)
    for person in frame["objects"]:
        (x1, y1, x2, y2), (nose_x, nose_y, _) = person["box"], person["keypoints"][0]
        assert len(person["keypoints"]) == 17 and x1 < nose_x < x2 and y1 < nose_y < (y1 + y2) / 2


@pytest.mark.parametrize("pattern", ["cvi/zoo/recognition_*", "cvi/zoo/keypoint_hand_*"])
def test_other_kinds_of_head_are_called_unsupported(data, simulator, pattern, tmp_path):
    model = retrained(*data.glob(pattern), tmp_path)
    error = refusal("detect", model, data / "images/bus.jpg", status=65, env=simulator)
    assert "not supported" in error and "yolo" not in error.lower()


def test_outputs_that_sum_to_one_are_classes(data, simulator):
    model = data / "cvi/yolo26n-cls_cv181x_int8.cvimodel"
    frame = answer("detect", model, data / "images/cat.jpg", env=simulator)
    assert frame["classes"][0]["class_id"] == 278 and "embeddings" not in frame


def constant_model(path, output, **metadata):
    """It gives `output` for any picture of 64x64."""
    output = np.asarray(output, np.float32)
    return tiny_onnx.write(
        path,
        [tiny_onnx.node("Identity", ["values"], "y")],
        [tiny_onnx.value("x", "float32", (1, 3, 64, 64))],
        [tiny_onnx.value("y", "float32", output.shape)],
        [tiny_onnx.constant("values", output)],
        metadata,
    )


def test_a_depth_map_is_no_segmentation(tmp_path):
    metres = np.linspace(0.6, 30, 64 * 64).reshape(1, 1, 64, 64)
    for metadata in ({"task": "depth"}, {}):
        model = constant_model(tmp_path / "depth.onnx", metres, **metadata)
        assert "not supported" in refusal("detect", model, CODES / "wide.jpg", status=65)


def test_a_yolov5_classifier_gets_imagenets_normalisation(tmp_path):
    model = constant_model(tmp_path / "m.onnx", [[1, 3]], stride="32", names="{0: 'a', 1: 'b'}")
    report = answer("inspect", model)
    assert report["decoder"] == "npuclassdecode"
    assert report["description"]["mean"]["value"] == pytest.approx([123.675, 116.28, 103.53])


def test_a_threshold_below_the_exports_own_is_warned_of(tmp_path):
    rows = np.zeros((1, 300, 6), np.float32)
    model = tmp_path / "m.onnx"
    nodes = [
        tiny_onnx.node("NonMaxSuppression", ["boxes", "scores", "most", "iou", "least"], "kept"),
        tiny_onnx.node("Identity", ["rows"], "y"),
    ]
    values = {"boxes": rows[..., :4], "scores": rows[None, ..., 4], "rows": rows}
    values |= {"most": np.int64([300]), "iou": np.float32([0.7]), "least": np.float32([0.4])}
    ends = [tiny_onnx.value(n, "float32", s) for n, s in [("x", (1, 3, 64, 64)), ("y", rows.shape)]]
    tiny_onnx.write(
        model, nodes, ends[:1], ends[1:], map(tiny_onnx.constant, values, values.values())
    )

    photo, words = CODES / "wide.jpg", "itself drops all that scores below 0.4"
    assert gst_npu("detect", model, photo).succeeded().stderr.count(words) == 1
    assert infer(model, [photo] * 3).succeeded().output.count(words) == 1
    assert words not in gst_npu("detect", model, photo, "--score-threshold=0.4").stderr


def test_assumptions_are_told_once_and_not_what_is_set(data):
    model, photos = data / "cpu/yolox_nano.onnx", [data / "images/dog.jpg"] * 3
    outputs = (
        gst_npu("detect", model, *photos, "--resize=stretch").stderr,
        infer(model, photos, pre="resize=stretch").succeeded().output,
    )
    for output in outputs:
        [told] = re.findall("Assumed for.*", output)
        assert "color-order=bgr" in told and "resize" not in told
