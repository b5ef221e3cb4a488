"""Published models on the CPU backends, with no sidecar file, against independent results."""

import json
import math

import pytest

from coco_scores import mean_average_precision
from launching import best_match, infer, launch, need_backend, quoted

DETECTORS = [
    ("onnxruntime", "yolox_nano.onnx"),
    ("onnxruntime", "yolov5n_fp16.onnx"),
    ("onnxruntime", "yolov8n_int8.onnx"),
    ("onnxruntime", "yolov10n_int8.onnx"),
    ("onnxruntime", "yolov8n-seg_320_int8.onnx"),
    ("onnxruntime", "yolo11n-pose_qdq_floathead.onnx"),
    ("opencv", "yolox_nano.onnx"),
    ("opencv", "yolo-fastest-1.1-xl.weights"),
]


@pytest.mark.parametrize(("backend", "name"), DETECTORS)
def test_finds_the_expected_objects(data, backend, name):
    need_backend(backend)
    model = data / "cpu" / name
    expected = json.loads((data / f"cpu/expected/{model.stem}.json").read_text())["images"]
    pictures = [data / "images" / picture for picture in expected]
    frames = infer(model, pictures, settings=f"backend={backend}").succeeded().frames

    overlaps = [
        best_match(wanted["class_id"], wanted["xyxy"], frame)[0]
        for frame, picture in zip(frames, expected.values(), strict=True)
        for wanted in picture["detections"]
        if wanted["score"] >= 0.5
    ]
    print(f"{len(overlaps)} objects, least IoU {min(overlaps):.3f}")
    assert min(overlaps) >= 0.7
    assert sum(overlap < 0.9 for overlap in overlaps) <= 2


def test_the_whole_line_runs_on_a_video(data, cpu):
    run = launch(
        f"filesrc location={quoted(data / 'video/bottle-detection.mp4')} ! decodebin "
        f"! identity eos-after=21 ! npupreprocess "
        f"! npuinfer model={quoted(data / 'cpu/yolox_nano.onnx')} "
        "! npuyolodecode ! {publish} ! npuoverlay ! videoconvert ! fakesink"
    ).succeeded()
    assert [frame["frame"] for frame in run.frames[:20]] == list(range(20))
    assert all("bottle" in [found["label"] for found in frame["objects"]] for frame in run.frames)
    assert "color-order=bgr mean=0 scale=1 resize=top-left" in run.stdout


def test_yolox_reaches_its_map_on_coco(data, cpu):
    score = mean_average_precision(data, data / "cpu/yolox_nano.onnx", "bbox")
    assert score == pytest.approx(28.5, abs=0.5)


def test_scores_lost_to_quantisation_get_a_warning(data):
    need_backend("onnxruntime")
    run = infer(data / "cpu/yolo11n-pose_qdq_zero_scores.onnx", [data / "images/bus.jpg"])
    assert "WARNING" in run.succeeded().output and "share a quantiser with boxes" in run.output


@pytest.mark.parametrize("name", ["yolov5n_fp16", "yolov8n_int8", "yolo11n-pose_qdq_floathead"])
def test_opencv_refuses_what_it_cannot_run(data, name):
    need_backend("opencv")
    run = infer(data / f"cpu/{name}.onnx", [data / "images/dog.jpg"], settings="backend=opencv")
    if run.status == 0:
        pytest.skip("this OpenCV runs the model")
    assert "use backend=onnxruntime" in run.error()


def test_opencv_stands_in_for_a_missing_onnx_runtime(data):
    need_backend("opencv")
    env = {"GST_NPU_ONNXRUNTIME": "/nonexistent.so"}
    run = infer(data / "cpu/yolox_nano.onnx", [data / "images/dog.jpg"], env=env).succeeded()
    assert "Using the opencv backend" in run.output
    assert run.frames[0]["objects"][0]["label"] == "dog"


def test_a_wrong_family_is_refused_with_both_shapes(data):
    need_backend("onnxruntime")
    run = infer(
        data / "cpu/yolov8n_int8.onnx", [data / "images/dog.jpg"], settings="family=yolov10"
    )
    assert "[1,N,6]" in run.error() and "[1,84,8400]" in run.error()


@pytest.mark.parametrize("family", ["yolov5", "yolov6", "yolov8", "yolov10", "yolov3", "darknet"])
def test_yolox_is_never_decoded_as_another_family(data, cpu, family):
    model = data / "cpu/yolox_nano.onnx"
    assert "family" in infer(model, [data / "images/dog.jpg"], settings=f"family={family}").error()


def test_darknet_weights_are_held_against_their_cfg(data, tmp_path):
    need_backend("opencv")
    weights = (data / "cpu/yolo-fastest-1.1-xl.weights").read_bytes()
    pictures = [data / "images/dog.jpg"]
    (tmp_path / "net.weights").write_bytes(weights[:-4000])
    assert "net.cfg" in infer(tmp_path / "net.weights", pictures).error()

    cfg = (data / "cpu/yolo-fastest-1.1-xl.cfg").read_text()
    (tmp_path / "net.cfg").write_bytes(b"\xef\xbb\xbf" + cfg.replace("\n", "\r\n").encode())
    assert f"needs {len(weights)}" in infer(tmp_path / "net.weights", pictures).error()

    (tmp_path / "net.weights").write_bytes(weights)
    run = infer(tmp_path / "net.weights", pictures, decoder="npuyolodecode score-threshold=0.01")
    scores = [found["score"] for found in run.succeeded().frames[0]["objects"]]
    assert max(scores) > 0.9 and min(scores) < 0.1


def test_embeddings_tell_pictures_apart(data, cpu):
    pictures = [data / "images" / name for name in ("person.jpg", "person.jpg", "eagle.jpg")]
    model = data / "cpu/osnet_x0_25_msmt17.onnx"
    frames = infer(model, pictures, decoder="npuembeddecode normalize=true").succeeded().frames
    first, again, other = (frame["embedding"] for frame in frames)
    assert len(first) == 512 and math.hypot(*first) == pytest.approx(1, abs=1e-4)
    assert first == again
    assert sum(a * b for a, b in zip(first, other, strict=True)) < 0.9
