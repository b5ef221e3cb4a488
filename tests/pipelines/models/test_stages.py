"""Real models on objects, tiles and rectangles, and the launch lines of pipelines/stages."""

import json

import numpy as np
import pytest

import tiny_onnx
from launching import BUNDLED_MODEL, CLIP, CODES, infer, iou, launch, quoted, run_example

CELL = (640, 540)
COLUMNS, ROWS = 6, 4

DETECT_CODES = (
    f"filesrc location={quoted(CLIP)} ! decodebin ! npudetect model={quoted(BUNDLED_MODEL)}"
)

pytestmark = pytest.mark.usefixtures("cpu")


@pytest.fixture(scope="module")
def vtest_frame(vtest, tmp_path_factory):
    """A function that gives a frame, counted from 1 as in MOT's files."""
    folder = tmp_path_factory.mktemp("vtest")
    launch(
        f"filesrc location={vtest} ! decodebin ! identity eos-after=140 ! jpegenc quality=98 "
        f"! multifilesink index=1 location={quoted(folder / '%d.jpg')}"
    ).succeeded()
    return lambda number: folder / f"{number}.jpg"


@pytest.fixture
def colour_classifier(tmp_path):
    """Its classes are the three channels, and the brightest wins."""
    (tmp_path / "colour.onnx.modelinfo").write_text("[modelinfo]\nnames=red;green;blue\n")
    return tiny_onnx.write(
        tmp_path / "colour.onnx",
        [
            tiny_onnx.node("GlobalAveragePool", ["x"], "mean"),
            tiny_onnx.node("Flatten", ["mean"], "y"),
        ],
        [tiny_onnx.value("x", "float32", [1, 3, 16, 16])],
        [tiny_onnx.value("y", "float32", [1, 3])],
    )


def test_each_object_is_classified(colour_classifier):
    picture = CODES / "landscape.jpg"
    (frame,) = run_example("stages/classify-objects.sh", BUNDLED_MODEL, colour_classifier, picture)
    assert frame["objects"] and not frame.get("classes")
    for found in frame["objects"]:
        assert [kind["stage"] for kind in found["classes"]] == ["colour"]


def test_a_classified_rectangle_becomes_an_object(colour_classifier):
    # The colour bars are white, yellow, cyan, green, magenta, red and blue.
    run = launch(
        "videotestsrc num-buffers=1 ! video/x-raw,format=NV12,width=700,height=300 "
        '! npupreprocess resize=stretch rectangles="a=610,0,80,80; b=310,0,80,80; c=510,0,80,80" '
        f"! npuinfer model={quoted(colour_classifier)} ! npuclassdecode top-k=1 "
        "! {publish} ! fakesink"
    ).succeeded()
    objects = run.frames[0]["objects"]
    assert {found["label"]: found["classes"][0]["class_id"] for found in objects} == {
        "a": 2,
        "b": 1,
        "c": 0,
    }
    assert objects[0]["box"] == [610, 0, 690, 80]


def test_a_misspelt_class_is_refused(colour_classifier):
    run = launch(
        f"{DETECT_CODES} ! npupreprocess region-classes=persn "
        f"! npuinfer model={quoted(colour_classifier)} ! npuclassdecode ! fakesink"
    )
    assert 'region-classes has "persn"' in run.error()


def test_models_of_one_name_keep_their_own_tracks():
    second = f"npudetect model={quoted(BUNDLED_MODEL)} interval=2"
    line = f"{DETECT_CODES} interval=3 ! {second} ! nputrack ! {{publish}} ! fakesink num-buffers=7"
    frames = launch(line).succeeded().frames
    for number in range(7):
        objects = frames[number]["objects"]
        assert {(found["stage"], "predicted" in found) for found in objects} == {
            ("codes", number % 3 != 0),
            ("codes-2", number % 2 != 0),
        }


def test_a_tracked_object_keeps_its_class_map_between_refreshes(tmp_path):
    model = tiny_onnx.write(
        tmp_path / "channels.onnx",
        [tiny_onnx.node("Identity", ["x"], "y")],
        [tiny_onnx.value("x", "float32", [1, 3, 16, 16])],
        [tiny_onnx.value("y", "float32", [1, 3, 16, 16])],
    )
    run = launch(
        f"{DETECT_CODES} interval=3 ! nputrack ! npupreprocess regions=objects resize=stretch "
        f"! npuinfer model={quoted(model)} ! npusegdecode ! {{publish}} masks=true "
        "! fakesink num-buffers=7"
    ).succeeded()
    assert len(run.frames) >= 7
    for frame in run.frames:
        for found, classes in zip(frame["objects"], frame["segmentations"], strict=True):
            assert classes["mask"]["box"] == pytest.approx(found["box"], abs=1.5)


def test_a_face_is_found_at_the_top_of_a_person(data, tmp_path):
    (tmp_path / "faces.onnx").symlink_to(data / "cpu/yolov8-lite-t-face.onnx")
    (tmp_path / "faces.modelinfo").write_text("[modelinfo]\nfamily=yolov8\nnames=face\n")
    models = data / "cpu/yolox_nano.onnx", tmp_path / "faces.onnx"
    (frame,) = run_example("stages/detect-in-people.sh", *models, data / "images/bus.jpg")
    faces = [(found, face) for found in frame["objects"] for face in found.get("objects", [])]
    assert len(faces) >= 2
    for person, face in faces:
        _, top, _, bottom = person["box"]
        assert (person["label"], face["stage"]) == ("person", "inner")
        assert top - 20 < face["box"][1] < face["box"][3] < top + (bottom - top) / 4


def true_people(data, number):
    """Boxes by person."""
    rows = np.loadtxt(data / "mot/PETS09-S2L1/gt.txt", delimiter=",")
    return {
        int(person): [x, y, x + width, y + height]
        for frame, person, x, y, width, height, *_ in rows
        if frame == number
    }


def osnet(data):
    return (
        "resize=stretch mean=123.675,116.28,103.53 scale=1/58.395,1/57.12,1/57.375 "
        f"! npuinfer model={quoted(data / 'cpu/osnet_x0_25_msmt17.onnx')} "
        "! npuembeddecode normalize=true ! {publish} ! fakesink"
    )


def most_alike(found, others):
    vector = np.array(found["embeddings"][0]["values"])
    return max(others, key=lambda other: vector @ other["embeddings"][0]["values"])


def test_osnet_knows_detected_people_again(data, vtest_frame):
    def objects_in(number):
        run = launch(
            f"filesrc location={quoted(vtest_frame(number))} ! jpegdec "
            f"! npudetect model={quoted(data / 'cpu/yolox_nano.onnx')} "
            f"! npupreprocess region-classes=person {osnet(data)}"
        )
        return [found for found in run.succeeded().frames[0]["objects"] if "embeddings" in found]

    before, after = objects_in(101), objects_in(131)
    later_boxes = true_people(data, 131)
    # The sixth stands behind a sign, where the detector misses him.
    matched = [
        iou(most_alike(found, after)["box"], later_boxes[person]) > 0.5
        for person, box in true_people(data, 101).items()
        for found in before
        if iou(found["box"], box) > 0.5
    ]
    assert matched == [True] * 5


def test_osnet_knows_people_again_in_given_rectangles(data, vtest_frame):
    def objects_in(number):
        rectangles = ";".join(
            f"{person}={x1:.0f},{y1:.0f},{x2 - x1:.0f},{y2 - y1:.0f}"
            for person, (x1, y1, x2, y2) in true_people(data, number).items()
        )
        run = launch(
            f"filesrc location={quoted(vtest_frame(number))} ! jpegdec "
            f"! npupreprocess rectangles={quoted(rectangles)} {osnet(data)}"
        )
        return run.succeeded().frames[0]["objects"]

    before, after = objects_in(101), objects_in(131)
    assert [most_alike(found, after)["label"] == found["label"] for found in before] == [True] * 6


def test_a_tracked_person_keeps_one_vector_between_refreshes(data, vtest, tmp_path):
    clip = tmp_path / "clip.mkv"
    launch(
        f"filesrc location={vtest} ! decodebin ! identity eos-after=7 ! jpegenc ! matroskamux "
        f"! filesink location={quoted(clip)}"
    ).succeeded()
    models = data / "cpu/yolox_nano.onnx", data / "cpu/osnet_x0_25_msmt17.onnx"
    vectors = {}
    # A much later frame may slip past eos-after.
    for frame in run_example("stages/embed-people.sh", *models, clip)[:6]:
        for found in frame["objects"]:
            if "track_id" in found and "embeddings" in found:
                vectors.setdefault(found["track_id"], []).append(found["embeddings"][0]["values"])
    assert sum(len(history) >= 4 for history in vectors.values()) >= 3
    assert all(history.count(history[0]) == len(history) for history in vectors.values())


def mosaics(data, folder, count):
    """4K pictures of photos at their own size, each with its (label, box) pairs."""
    coco = json.loads((data / "coco/instances_val2017_subset.json").read_text())
    crowds = {note["image_id"] for note in coco["annotations"] if note["iscrowd"]}
    ids = sorted(category["id"] for category in coco["categories"])
    photos = [p for p in coco["images"] if p["height"] <= CELL[1] and p["id"] not in crowds]
    for number in range(count):
        places, sources, truth = [], [], []
        for cell, photo in enumerate(photos[number * COLUMNS * ROWS :][: COLUMNS * ROWS]):
            left, top = cell % COLUMNS * CELL[0], cell // COLUMNS * CELL[1]
            places.append(f"sink_{cell}::xpos={left} sink_{cell}::ypos={top}")
            path = data / "coco/val2017" / photo["file_name"]
            sources.append(
                f"filesrc location={quoted(path)} ! jpegdec ! videoconvert ! m.sink_{cell}"
            )
            for note in coco["annotations"]:
                x, y, width, height = note["bbox"]
                if note["image_id"] == photo["id"]:
                    box = [left + x, top + y, left + x + width, top + y + height]
                    truth.append((ids.index(note["category_id"]), box))
        picture = folder / f"{number}.jpg"
        launch(
            f"compositor name=m background=black {' '.join(places)} "
            "! video/x-raw,format=I420,width=3840,height=2160 ! jpegenc quality=95 snapshot=true "
            f"! filesink location={quoted(picture)} {' '.join(sources)}"
        ).succeeded()
        yield picture, truth


def count_true_and_all(frame, truth):
    unmatched = list(truth)
    for found in frame["objects"]:
        rivals = [true for true in unmatched if true[0] == found["class_id"]]
        best = max(rivals, key=lambda true: iou(true[1], found["box"]), default=None)
        if best and iou(best[1], found["box"]) >= 0.5:
            unmatched.remove(best)
    return np.array([len(truth) - len(unmatched), len(frame["objects"])])


def test_tiles_find_twice_the_objects_of_4k_mosaics(data, tmp_path):
    model = data / "cpu/yolox_nano.onnx"
    whole = tiled = objects = 0
    for picture, truth in mosaics(data, tmp_path, count=4):
        objects += len(truth)
        whole += count_true_and_all(infer(model, [picture]).succeeded().frames[0], truth)
        tiled += count_true_and_all(run_example("stages/tiles.sh", model, picture)[0], truth)
    print(f"{objects} objects; true and all found: whole {whole}, tiled {tiled}")
    assert tiled[0] >= 2 * whole[0] > 0
    assert tiled[0] / tiled[1] >= whole[0] / whole[1] - 0.1
