"""Sophgo's and Seeed's public models on Sophgo's simulator, with nothing but their name.

Those of the test data run, and those in the folders that GST_NPU_CVI_ZOO lists between colons.
"""

import configparser
import json
import os
from pathlib import Path

import pytest
from PIL import Image

import plates
from launching import SOURCE, need_backend
from subjects import cvi_simulator
from toolbox import answer, gst_npu

CATALOGUE = configparser.ConfigParser()
CATALOGUE.read(SOURCE / "lib/model/stock/catalogue.ini", encoding="utf-8")

# Each is a photo, and the part of it.
PICTURES = {
    "bus": ("images/bus.jpg", None),
    "men": ("images/zidane.jpg", None),
    "dog": ("images/dog.jpg", None),
    "eagle": ("images/eagle.jpg", None),
    "street": ("coco/val2017/000000454661.jpg", None),
    "face": ("images/zidane.jpg", (900, 90, 1070, 290)),
    "hand": ("images/zidane.jpg", (1000, 330, 1200, 530)),
    "walker": ("images/bus.jpg", (30, 380, 260, 920)),
}

# By a part of the model's name: a picture that fits it, and words that its results must have.
CHECKS = {
    "attribute_gender_age_glass_emotion": ("face", "glasses=no", "emotion=anger"),
    "attribute_gender_age_glass_mask": ("face", "gender=male", "glasses=no", "mask=no"),
    "keypoint_face": ("face", "face"),
    "keypoint_hand_128": ("hand", "hand"),
    "keypoint_license": ("plate", "license plate"),
    "simcc": ("walker", "person"),
    "recognition": ("plate", "text=京A72K58"),
    "scrfd": ("men", "face"),
    "pose": ("bus", "person"),
    "mbv2_det": ("bus", "person"),
    "topformer": ("bus", "person", "vehicle"),
    "coco80": ("dog", "dog", "bicycle"),
    "yolo11n_detection": ("dog", "dog", "bicycle"),
    "yolo11n_segment": ("dog", "dog", "bicycle"),
    "yolo26n_": ("dog", "dog", "bicycle"),
    "classify": ("eagle", "bald eagle"),
    "-cls": ("eagle", "bald eagle"),
    "bicycle": ("dog", "bicycle"),
    "face_head_person_pet": ("men", "face", "head", "person"),
    "hand_face_person": ("men", "face", "person"),
    "det_hand": ("men", "hand"),
    "hardhat": ("bus", "head"),
    "head_person": ("bus", "head", "person"),
    "head_shoulder": ("bus", "head shoulder"),
    "det_license": ("car", "license plate"),
    "monitor_person": ("bus", "person"),
    "person_vehicle": ("street", "car"),
    "pet_person": ("dog", "dog"),
    "traffic_light": ("street", "red"),
}


@pytest.fixture
def model(request, data):
    need_backend("cvi")
    folders = [data / "cvi", *filter(None, os.environ.get("GST_NPU_CVI_ZOO", "").split(":"))]
    for folder in folders:
        for path in Path(folder).rglob(f"*{request.param}.cvimodel"):
            return path
    return pytest.skip("neither the test data nor GST_NPU_CVI_ZOO has this model")


def each_model(takes_pictures):
    names = [name for name in CATALOGUE.sections() if "int8" in name.lower() or "MIX" in name]
    chosen = [name for name in names if ("takes" not in CATALOGUE[name]) == takes_pictures]
    return pytest.mark.parametrize("model", chosen, indirect=True)


def picture_of(name, data):
    if name in PICTURES:
        photo, part = PICTURES[name]
        return Image.open(data / photo).crop(part)
    car = plates.photo("京A72K58")
    return car if name == "car" else car.crop((526, 396, 754, 474))


def words_in(frame):
    maps = [entry for found in frame.get("segmentations", []) for entry in found["classes"]]
    words = {found["label"] for found in [*frame["objects"], *frame.get("classes", []), *maps]}
    return words | {f"{one['name']}={one['value']}" for one in frame.get("attributes", [])}


@pytest.mark.long
@each_model(takes_pictures=True)
def test_a_stock_model_gives_named_results(model, data, tmp_path):
    picture, *words = next((c for part, c in CHECKS.items() if part in model.name), ["face"])
    picture_of(picture, data).save(tmp_path / "picture.png")
    arguments = ["--json", model, tmp_path / "picture.png", "--output", tmp_path / "drawn"]
    frame = json.loads(gst_npu("detect", *arguments, env=cvi_simulator()).succeeded().stdout)
    assert set(words) <= words_in(frame)
    if not words and not frame.get("embedding"):
        assert answer("inspect", model)["description"]["names"]["origin"] == "the catalogue"


@pytest.mark.long
@each_model(takes_pictures=False)
def test_a_model_that_takes_no_picture_is_refused_as_that(model):
    run = gst_npu("inspect", model)
    assert run.status == 65 and "not a picture" in run.stderr
