"""Other makers' models, with nothing but their name. The DPU is our emulator."""

import json
import shutil

import pytest

from dpu import VEHICLES, vart
from launching import SOURCE, infer, iou, launch, need_backend, quoted
from subjects import retrained
from test_dpu_vendor_models import CARS
from toolbox import answer, gst_npu

FACES = [[923, 107, 1054, 282], [550, 250, 653, 427]]
REFINEDET = "dpu/zoo/refinedet_pruned_0_96/refinedet_pruned_0_96.xmodel"


def objects_in(model, picture, env=None, decoder="npudecode"):
    [frame] = infer(model, [picture], decoder=decoder, env=env).succeeded().frames
    return frame["objects"]


def best_overlap(label, box, objects):
    return max((iou(box, found["box"]) for found in objects if found["label"] == label), default=0)


def described(model):
    found = answer("inspect", model)["description"]
    return {key: (entry["value"], entry["origin"]) for key, entry in found.items()}


@pytest.mark.parametrize(
    ("name", "least_iou"),
    [("nanodet_m_320.onnx", 0.95), ("version-RFB-320.onnx", 0.95), ("yunet_n_320_320.onnx", 0.8)],
)
def test_other_families_give_their_makers_objects(data, name, least_iou):
    need_backend("onnxruntime")
    expected = json.loads((data / "cpu/expected/other_families.json").read_text())[name]
    objects = objects_in(data / "cpu" / name, data / "images" / expected["image"])
    for wanted, found in zip(expected["detections"], objects):
        assert found["score"] == pytest.approx(wanted["score"], abs=0.04)
    for wanted in expected["detections"]:
        assert best_overlap(wanted["label"], wanted["xyxy"], objects) > least_iou


@pytest.mark.parametrize("name", ["scrfd_500m_kps.onnx", "yunet_n_320_320.onnx"])
def test_a_faces_landmarks_are_eyes_nose_and_mouth(data, name):
    need_backend("onnxruntime")
    face = objects_in(data / "cpu" / name, data / "images/zidane.jpg")[0]
    assert iou(face["box"], FACES[0]) > 0.7
    wanted = [(960, 167), (1025, 172), (998, 204), (961, 230), (1018, 234)]
    for point, place in zip(face["keypoints"], wanted, strict=True):
        assert point[:2] == pytest.approx(place, abs=15)


def test_krias_refinedet_boxes_the_people(data):
    objects = objects_in(data / REFINEDET, data / "images/bus.jpg", vart())
    people = [[50, 398, 245, 903], [222, 405, 345, 858], [669, 395, 809, 878], [0, 552, 78, 873]]
    assert len(objects) == len(people)
    assert min(best_overlap("person", box, objects) for box in people) > 0.75


def test_the_adas_yolo_needs_only_its_vendors_files(data, tmp_path):
    shutil.copytree(data / "dpu/zoo/yolov3_adas_pruned_0_9", tmp_path, dirs_exist_ok=True)
    model = tmp_path / "yolov3_adas_pruned_0_9.xmodel"
    model.symlink_to(data / VEHICLES)
    launch(
        f"filesrc location={quoted(data / 'video/adas.avi')} ! decodebin ! identity eos-after=102 "
        f"! videoconvert ! jpegenc quality=98 ! multifilesink location={quoted(tmp_path / '%d')}"
    ).succeeded()
    objects = objects_in(model, tmp_path / "100", vart())
    for _, x, y, width, height in CARS:
        assert best_overlap("car", [x, y, x + width, y + height], objects[:4]) > 0.75


@pytest.mark.parametrize(
    ("model", "backend", "family", "names"),
    [
        ("nnie/mnet_640_inst.wk", "nnie", "retinaface", ["face"]),
        ("cvi/zoo/yolo11n_pose_cv181x_int8.cvimodel", "cvi", "yolov8", ["person"]),
        ("dpu/densebox_640_360_vck190.xmodel", "vart", "densebox", ["face"]),
        (
            "dpu/zoo/ssd_adas_pruned_0_95/ssd_adas_pruned_0_95.xmodel",
            "vart",
            "ssd",
            ["background", "car", "bicycle", "person"],
        ),
    ],
)
def test_models_are_recognised_without_a_run(data, model, backend, family, names):
    need_backend(backend)
    report = answer("inspect", data / model)
    assert report["description"]["family"]["value"] == family
    assert report["description"]["names"]["value"] == names
    assert report["warnings"] == []


def test_another_models_prototxt_is_refused_unless_a_modelinfo_stands_in(data, tmp_path):
    need_backend("vart")
    (tmp_path / "net.xmodel").symlink_to(data / VEHICLES)
    shutil.copy(data / "dpu/zoo/yolov3_voc_tf/yolov3_voc_tf.prototxt", tmp_path / "net.prototxt")
    run = gst_npu("inspect", tmp_path / "net.xmodel")
    assert run.status == 78 and "net.prototxt" in run.stderr and "layer81" in run.stderr
    (tmp_path / "net.modelinfo").write_text("[modelinfo]\nversion=1.0\n")
    assert "Until then, only" in str(answer("inspect", tmp_path / "net.xmodel")["warnings"])


def test_the_catalogue_knows_a_model_by_its_contents(data, tmp_path):
    need_backend("cvi")
    stock = data / "cvi/yolov8n_det_pet_person_035_384_640_INT8_cv181x.cvimodel"
    shutil.copy(stock, tmp_path / "renamed.cvimodel")
    names = (["cat", "dog", "person"], "the catalogue")
    assert described(tmp_path / "renamed.cvimodel")["names"] == names
    assert "names" not in described(retrained(stock, tmp_path))


def test_a_mud_is_a_model_and_a_modelinfo_wins_over_it(tmp_path):
    need_backend("cvi")
    shutil.copy(SOURCE / "pipelines/models/codes_cv181x.cvimodel", tmp_path / "net_int8.cvimodel")
    mud = tmp_path / "codes.mud"
    mud.write_text("[basic]\nmodel = net_int8.cvimodel\n[extra]\nlabels = a, b, c\n")
    assert described(mud)["names"] == (["a", "b", "c"], "the vendor's file")
    mud.write_text(mud.read_text() + "model_type = retinaface\n")
    assert "codes.mud" in gst_npu("inspect", tmp_path / "net_int8.cvimodel").output
    (tmp_path / "net_int8.modelinfo").write_text("[modelinfo]\nnames=x;y;z\n")
    assert described(mud)["names"] == (["x", "y", "z"], "the .modelinfo")


def test_a_models_own_threshold_holds_until_one_is_set(data, tmp_path):
    need_backend("onnxruntime")
    model, picture = tmp_path / "net.onnx", data / "images/bus.jpg"
    model.symlink_to(data / "cpu/nanodet_m_320.onnx")
    (tmp_path / "net.modelinfo").write_text("[modelinfo]\nscore-threshold=0.68\n")
    assert len(objects_in(model, picture)) == 1
    assert len(objects_in(model, picture, decoder="npudecode score-threshold=0.5")) == 4
