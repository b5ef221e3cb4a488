"""Instance masks, keypoints and oriented boxes, from the model file to the JSON and the picture."""

import json

import numpy as np
import pytest

from coco_scores import mean_average_precision
from fixed_models import (
    constant_model,
    exported_model,
    mask_model,
    oriented_model,
    pose_model,
)
from launching import CODES, best_match, infer, launch, need_backend, quoted, run_example
from masks import pixels_of
from subjects import cvi_simulator

SEGMENTER = "cpu/yolov8n-seg_320_int8.onnx"
POSER = "cpu/yolo11n-pose_qdq_floathead.onnx"
# The fixed models letterbox it to half its size, 16 pixels from the top.
SOURCE_OF_128X64 = "videotestsrc num-buffers=1 pattern=black ! video/x-raw,width=128,height=64"


def only_object(model):
    run = launch(f"{SOURCE_OF_128X64} ! npudetect model={quoted(model)} ! {{publish}} ! fakesink")
    [found] = run.succeeded().frames[0]["objects"]
    return found


def scaled(model, folder):
    """The object and the drawn picture, after scaling by 2 across and by 3 down."""
    run = launch(
        f"{SOURCE_OF_128X64},format=RGB ! npudetect model={quoted(model)} "
        "! videoscale add-borders=false ! video/x-raw,width=256,height=192 "
        "! {publish} masks=true ! npuoverlay show-labels=false show-scores=false "
        f"! filesink location={quoted(folder / 'drawn.rgb')}"
    )
    [frame] = run.succeeded().frames
    [found] = frame["objects"]
    return frame, found, np.fromfile(folder / "drawn.rgb", np.uint8).reshape(192, 256, 3).any(2)


def test_a_mask_follows_a_scaler(tmp_path):
    frame, found, drawn = scaled(mask_model(tmp_path), tmp_path)
    expected = np.zeros((192, 256))
    expected[48:144, 32:128] = 1
    assert found["box"] == [32, 48, 224, 144]
    assert np.array_equal(pixels_of(found["mask"], frame), expected)
    assert np.array_equal(drawn[56:136, 40:216], expected[56:136, 40:216])


def test_keypoints_follow_a_scaler(tmp_path):
    _, found, drawn = scaled(pose_model(tmp_path), tmp_path)
    assert found["keypoints"] == [[80, 84, 0.75], [176, 120, 1]]
    assert drawn[84, 80] and drawn[120, 176] and not drawn[84, 176]


def test_corners_follow_a_scaler(tmp_path):
    _, found, drawn = scaled(oriented_model(tmp_path), tmp_path)
    assert found["corners"] == [[108, 36], [172, 108], [148, 156], [84, 84]]
    assert found["box"] == [84, 36, 172, 156]
    assert drawn[72, 140] and drawn[120, 116] and not drawn[155, 85]


def test_objects_beyond_the_limit_are_counted(tmp_path):
    line = f"{SOURCE_OF_128X64} ! npudetect model={quoted(mask_model(tmp_path, 999))}"
    # The masks of 533 cover the input 100 times.
    for limit, kept in ((300, 300), (1000, 533)):
        run = launch(f"{line} max-detections={limit} ! {{publish}} ! npuoverlay ! fakesink")
        [frame] = run.succeeded().frames
        assert len(frame["objects"]) == kept
        assert frame["stages"][0]["dropped"] == 999 - kept


def test_a_value_after_the_classes_is_no_angle_unless_the_task_says_so(tmp_path):
    found = only_object(exported_model(tmp_path, [32, 32, 20, 10, 0.9, 1.5], "class-count=1"))
    assert found["box"] == [44, 22, 84, 42] and "corners" not in found


@pytest.mark.parametrize("form", ["exported", "end to end", "joined heads"])
def test_a_pose_model_that_was_cut_down_to_its_boxes_gives_them(tmp_path, form):
    metadata = {"names": "{0: 'person'}", "stride": "32", "task": "pose", "kpt_shape": "[17, 3]"}
    if form == "exported":
        arrays = {"table": np.zeros((1, 5, 84), np.float32)}
        arrays["table"][0, :, 7] = [28, 28, 16, 16, 0.9]
    elif form == "end to end":
        arrays = {"rows": np.zeros((1, 300, 6), np.float32)}
        arrays["rows"][0, 0] = [20, 20, 36, 36, 0.9, 0]
    else:
        arrays = {f"head{n}": np.full((1, 65, n, n), -20, np.float32) for n in (8, 4, 2)}
        arrays["head8"][0, [1, 17, 33, 49, 64], 3, 3] = 20
    found = only_object(constant_model(tmp_path, arrays, "", metadata))
    assert found["box"] == [40, 8, 72, 40] and "keypoints" not in found


@pytest.mark.parametrize("unit", [1, 64])
def test_keypoints_beside_normalised_boxes_may_be_either(tmp_path, unit):
    column = [0.5, 0.5, 0.5, 0.25, 0.9, *[20 / unit, 30 / unit, 1] * 17]
    found = only_object(exported_model(tmp_path, column, "class-count=1\ncoordinates=normalized"))
    assert found["box"] == [32, 16, 96, 48]
    assert found["keypoints"] == [[40, 28, 1]] * 17


@pytest.mark.parametrize("shape", ["2", "2 X 3", "[2, 3]"])
def test_the_keypoints_key_is_read_as_people_type_it(tmp_path, shape):
    _, found, _ = scaled(pose_model(tmp_path, f"keypoints={shape}"), tmp_path)
    assert len(found["keypoints"]) == 2


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("", "no keypoints"),
        ("keypoints=2x4", "such as 17x3"),
        ("keypoints=3x3", "keypoints=3x3"),
        ("task=boxes", "obb"),
    ],
)
def test_wrong_keys_are_named(tmp_path, keys, words):
    model = pose_model(tmp_path, keys)
    assert words in launch(f"{SOURCE_OF_128X64} ! npudetect model={model} ! fakesink").error()


@pytest.mark.parametrize(
    ("script", "model", "key"),
    [
        ("masks.sh", mask_model, "mask"),
        ("poses.sh", pose_model, "keypoints"),
        ("oriented.sh", oriented_model, "corners"),
    ],
)
def test_each_task_has_a_launch_line(tmp_path, script, model, key):
    [frame] = run_example(f"tasks/{script}", model(tmp_path), CODES / "wide.jpg")
    assert key in frame["objects"][0]


def pairs_on_photos(data, model):
    """Each sure object that an independent decoder found, with ours and its frame."""
    need_backend("onnxruntime")
    name = (data / model).stem
    expected = json.loads((data / f"cpu/expected/{name}.json").read_text())["images"]
    photos = ["bus.jpg", "zidane.jpg"]
    run = infer(data / model, [data / "images" / photo for photo in photos], publish="masks=true")
    pairs = [
        (wanted, best_match(wanted["class_id"], wanted["xyxy"], frame)[1], frame)
        for photo, frame in zip(photos, run.succeeded().frames, strict=True)
        for wanted in expected[photo]["detections"]
        if wanted["score"] >= 0.6
    ]
    assert len(pairs) >= 5
    return pairs


def test_masks_have_the_expected_areas(data):
    for wanted, found, frame in pairs_on_photos(data, SEGMENTER):
        area = pixels_of(found["mask"], frame).sum()
        assert area == pytest.approx(wanted["mask_area_px"], rel=0.1)


def test_keypoints_lie_where_expected(data):
    for wanted, found, _ in pairs_on_photos(data, POSER):
        theirs, ours = np.array(wanted["keypoints"]), np.array(found["keypoints"])
        distances = np.hypot(*(theirs - ours)[theirs[:, 2] > 0.5, :2].T)
        assert np.median(distances) < 0.03 * (found["box"][3] - found["box"][1])


def test_five_landmarks_lie_on_each_face(data, cpu):
    """Its heads join boxes, one class and keypoints into 80 channels, as its metadata tells."""
    model = data / "cpu/yolov8-lite-t-face.onnx"
    [frame] = infer(model, [data / "images/zidane.jpg"]).succeeded().frames
    assert len(frame["objects"]) == 2
    for face in frame["objects"]:
        x1, y1, x2, y2 = face["box"]
        assert y2 < frame["height"] * 0.7
        assert all(x1 < x < x2 and y1 < y < y2 for x, y, _ in face["keypoints"])
        eye, other_eye, nose, lip, other_lip = (y for _, y, _ in face["keypoints"])
        assert max(eye, other_eye) < nose < min(lip, other_lip)


@pytest.mark.long
@pytest.mark.parametrize(
    ("model", "kind", "reference"), [(SEGMENTER, "segm", 23.0), (POSER, "keypoints", 33.5)]
)
def test_shapes_reach_their_map_on_coco(data, model, kind, reference):
    need_backend("onnxruntime")
    # The reference was measured with exact JPEG decoding, which is not jpegdec's default.
    score = mean_average_precision(data, data / model, kind, jpeg="idct-method=islow")
    print(f"mAP {score:.2f}")
    assert score >= reference - 1.5


def pairs_across_backends(data, cvimodel, onnx, photo):
    """What raw heads give on Sophgo's simulator, beside what another network's export gives."""
    need_backend("cvi")
    need_backend("onnxruntime")
    raw, exported = (
        infer(data / model, [data / photo], publish="masks=true", env=env).succeeded().frames[0]
        for model, env in ((cvimodel, cvi_simulator()), (onnx, None))
    )
    sure = [found for found in exported["objects"] if found["score"] >= 0.6]
    assert len(sure) >= 2
    return raw, [(best_match(found["class_id"], found["box"], raw)[1], found) for found in sure]


@pytest.mark.long
def test_raw_masks_on_the_cvi_simulator(data):
    cvimodel = "cvi/yolov8n_seg_coco80_640_640_INT8_cv181x.cvimodel"
    frame, pairs = pairs_across_backends(data, cvimodel, SEGMENTER, "images/bus.jpg")
    for pair in pairs:
        a, b = (pixels_of(found["mask"], frame) for found in pair)
        print(f"mask IoU {(a & b).sum() / (a | b).sum():.2f}")
        assert (a & b).sum() / (a | b).sum() > 0.7


@pytest.mark.long
def test_raw_keypoints_on_the_cvi_simulator(data):
    cvimodel = "cvi/keypoint_yolov8pose_person17_384_640_INT8_cv181x.cvimodel"
    _, pairs = pairs_across_backends(data, cvimodel, POSER, "images/pose_demo_2.jpg")
    for raw, exported in pairs:
        offsets = np.subtract(raw["keypoints"], exported["keypoints"])[:, :2]
        share = np.median(np.hypot(*offsets.T)) / (raw["box"][3] - raw["box"][1])
        print(f"median distance {share:.1%} of the height")
        assert share < 0.05
