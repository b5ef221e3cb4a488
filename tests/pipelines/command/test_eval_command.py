"""gst-npu eval, with pycocotools as the judge."""

import json
import random
import shutil

import pytest

from launching import BUNDLED_MODEL, CODES
from toolbox import answer, gst_npu, refusal, with_orientation

pytestmark = pytest.mark.usefixtures("cpu")

NAMES = ["QR code", "barcode", "ArUco marker"]
PICTURES = json.loads((CODES / "expected.json").read_text())["pictures"]
# Where each measure stands in COCOeval.stats.
STATS = {"ap": 0, "ap50": 1, "ap75": 2, "ap_small": 3, "ap_medium": 4, "ap_large": 5, "recall": 8}


def coco_labels(ids=(1, 2, 3)):
    images, annotations = [], []
    for number, picture in enumerate(PICTURES):
        size = {"width": picture["width"], "height": picture["height"]}
        images.append({"id": number, "file_name": picture["file"], **size})
        for truth in picture["truth"]:
            x1, y1, x2, y2 = truth["box"]
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": number,
                    "category_id": ids[truth["class_id"]],
                    "bbox": [x1, y1, x2 - x1, y2 - y1],
                    "area": (x2 - x1) * (y2 - y1),
                    "iscrowd": 0,
                }
            )
    categories = [{"id": id, "name": name} for id, name in zip(ids, NAMES, strict=True)]
    return {"images": images, "annotations": annotations, "categories": categories}


def coco_line(folder, labels):
    path = folder / "labels.json"
    path.write_text(labels if isinstance(labels, str) else json.dumps(labels))
    return ["eval", BUNDLED_MODEL, path, "--images", CODES]


def write_yolo(folder, row="{} {} {} {} {}\n".format):
    for part in ("images", "labels"):
        (folder / part / "val").mkdir(parents=True)
    for picture in PICTURES:
        shutil.copy(CODES / picture["file"], folder / "images/val")
        text = ""
        for truth in picture["truth"]:
            sides = [picture["width"], picture["height"]] * 2
            x1, y1, x2, y2 = (at / side for at, side in zip(truth["box"], sides, strict=True))
            text += row(truth["class_id"], (x1 + x2) / 2, (y1 + y2) / 2, x2 - x1, y2 - y1)
        (folder / "labels/val" / picture["file"]).with_suffix(".txt").write_text(text)
    return folder


def assert_agrees_with_pycocotools(result, labels, detections):
    coco = pytest.importorskip("pycocotools.coco")
    truth = coco.COCO(labels)
    judge = pytest.importorskip("pycocotools.cocoeval").COCOeval
    scorer = judge(truth, truth.loadRes(str(detections)), "bbox")
    scorer.evaluate()
    scorer.accumulate()
    scorer.summarize()
    for key, place in STATS.items():
        assert result[key] == pytest.approx(100 * scorer.stats[place], abs=0.01), key


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    result = answer(*coco_line(tmp_path_factory.mktemp("clean"), coco_labels()))
    assert result["ap50"] > 90 and 50 < result["ap"] < 100
    return result


def test_crowds_sizes_and_rival_labels_count_as_in_pycocotools(tmp_path):
    labels, chance = coco_labels(), random.Random(1)
    labels["annotations"] = [
        {
            **annotation,
            "id": 3 * annotation["id"] + copy,
            "bbox": [side * chance.uniform(0.9, 1.1) for side in annotation["bbox"]],
            "area": chance.choice([500, 32 * 32, 5000, 96 * 96, 20000]),
            "iscrowd": int(chance.random() < 0.2),
        }
        for annotation in labels["annotations"]
        for copy in range(3)
    ]
    found = tmp_path / "found.json"
    result = answer(*coco_line(tmp_path, labels), "--detections", found, "--iou-threshold", 0.9)
    assert 10 < result["ap"] < 90
    assert_agrees_with_pycocotools(result, tmp_path / "labels.json", found)


def test_yolox_on_coco_agrees_with_pycocotools(data, tmp_path):
    labels, found = data / "coco/instances_val2017_subset.json", tmp_path / "found.json"
    result = answer("eval", data / "cpu/yolox_nano.onnx", data / "coco", "--detections", found)
    assert result["pictures"] == 158 and result["ap"] == pytest.approx(28.5, abs=0.5)
    assert_agrees_with_pycocotools(result, labels, found)


def test_classes_are_paired_by_name(tmp_path, clean):
    result = answer(*coco_line(tmp_path, coco_labels(ids=(90, 7, 0))))
    assert result["ap"] == pytest.approx(clean["ap"])
    assert [entry["name"] for entry in result["classes"]] == NAMES[::-1]


def test_a_folder_laid_out_as_cocos_is_enough(tmp_path, clean):
    shutil.copytree(CODES, tmp_path / "val")
    (tmp_path / "annotations").mkdir()
    (tmp_path / "annotations/instances_val.json").write_text(json.dumps(coco_labels()))
    assert answer("eval", BUNDLED_MODEL, tmp_path) == clean
    (tmp_path / "annotations/instances_train.json").write_text("{}")
    assert "Name one of them" in refusal("eval", BUNDLED_MODEL, tmp_path)


def test_roboflows_coco_export_is_enough(tmp_path, clean):
    shutil.copytree(CODES, tmp_path / "valid")
    (tmp_path / "valid/_annotations.coco.json").write_text(json.dumps(coco_labels()))
    assert answer("eval", BUNDLED_MODEL, tmp_path) == clean


def test_the_labelled_size_tells_whether_exif_was_applied(tmp_path, clean):
    for picture in PICTURES:
        photo = with_orientation((CODES / picture["file"]).read_bytes(), 6)
        (tmp_path / picture["file"]).write_bytes(photo)
    labels = coco_labels()
    assert answer(*coco_line(tmp_path, labels)[:3]) == clean

    for annotation in labels["annotations"]:
        x, y, width, height = annotation["bbox"]
        bottom = PICTURES[annotation["image_id"]]["height"]
        annotation["bbox"] = [bottom - y - height, x, height, width]
    for image in labels["images"]:
        image["width"], image["height"] = image["height"], image["width"]
    assert answer(*coco_line(tmp_path, labels)[:3])["ap50"] > 80


def test_chosen_classes_are_scored_alone(tmp_path, clean):
    result = answer(*coco_line(tmp_path, coco_labels()), "--classes", "barcode")
    assert result["classes"] == clean["classes"][1:2]


def polygon(class_id, x, y, width, height):
    left, right, top, bottom = x - width / 2, x + width / 2, y - height / 2, y + height / 2
    return f"{class_id} {x} {top} {right} {y} {x} {bottom} {left} {y}\n"


ROWS = {
    "plain": "{} {} {} {} {}\n".format,
    "windows": "{}\t{}\t{}\t{}\t{} \r\n\r\n".format,
    "commas": "{},{},{},{},{}\n".format,
    "decimal commas": lambda *values: " ".join(map(str, values)).replace(".", ",") + "\n",
    "keypoints": "{} {} {} {} {} 0.1 0.2 2 0 0 0\n".format,
    "polygon": polygon,
}


@pytest.mark.parametrize("form", ROWS)
def test_yolo_labels_score_as_coco_labels(tmp_path, clean, form):
    result = answer("eval", BUNDLED_MODEL, write_yolo(tmp_path, ROWS[form]))
    assert result["ap"] == pytest.approx(clean["ap"], abs=0.01)
    assert result["objects"] == clean["objects"]


@pytest.mark.parametrize("place", ["labels/val", "labels", "."])
def test_classes_txt_names_the_numbers(tmp_path, clean, place):
    write_yolo(tmp_path, lambda class_id, *box: ROWS["plain"](2 - class_id, *box))
    (tmp_path / place / "classes.txt").write_text("\ufeff" + "\r\n".join(NAMES[::-1]))
    assert answer("eval", BUNDLED_MODEL, tmp_path)["ap"] == pytest.approx(clean["ap"], abs=0.01)


# Where the file lies, and how it leads to set/images/val.
DATA_YAMLS = {
    "plain": ("set", "train: images/train\nval: images/val # 4 pictures"),
    "beside the set": (".", "path: set\nval:\n  - images/val"),
    "from another machine": ("set", "path: C:\\Users\\me\\set\nval: 'images\\val'"),
    "roboflow": ("set", "val: ../images/val"),
}


@pytest.mark.parametrize("form", DATA_YAMLS)
def test_data_yaml_gives_the_pictures_and_the_names(tmp_path, clean, form):
    write_yolo(tmp_path / "set", lambda class_id, *box: ROWS["plain"](2 - class_id, *box))
    place, text = DATA_YAMLS[form]
    path = tmp_path / place / "data.yaml"
    path.write_text(f"{text}\n\nnc: 3\nnames: {NAMES[::-1]}\n", newline="\r\n")
    assert answer("eval", BUNDLED_MODEL, path)["ap"] == pytest.approx(clean["ap"], abs=0.01)


def test_a_data_yaml_that_is_wrong_or_unread_is_named(tmp_path):
    path = write_yolo(tmp_path) / "data.yaml"
    for text, words in (
        ("train: images/val", "names no pictures"),
        ("val: images/test", f"{tmp_path}/images/test, which does not exist"),
        ("val: images/val\nnames: [a]", f"{path} names only 1"),
    ):
        path.write_text(text)
        assert words in gst_npu("eval", BUNDLED_MODEL, path).stderr
    assert f"give {path}" in gst_npu("eval", BUNDLED_MODEL, tmp_path).succeeded().stderr


def test_a_subfolder_may_be_named_images_too(tmp_path, clean):
    write_yolo(tmp_path)
    for part in ("images", "labels"):
        (tmp_path / part / "val").rename(tmp_path / part / "Images")
    result = answer("eval", BUNDLED_MODEL, tmp_path / "images/Images")
    assert result["ap"] == pytest.approx(clean["ap"], abs=0.01)


def test_a_set_from_windows_or_macos_scores_the_same(tmp_path, clean):
    write_yolo(tmp_path, lambda class_id, *box: ROWS["plain"](2 - class_id, *box))
    (tmp_path / "labels/Classes.txt").write_text("\n".join(NAMES[::-1]))
    (tmp_path / "images/val/._wide.jpg").write_bytes(b"\0\5\x16\7")
    for name in ("images/val/wide.jpg", "labels/val/wide.txt"):
        (tmp_path / name).rename((tmp_path / name).with_suffix(name[-4:].upper()))
    for name in ("images/val", "labels/val", "images", "labels"):
        (tmp_path / name).rename((tmp_path / name).with_name(name.split("/")[-1].title()))
    names = [f".\\Images\\Val\\{path.name}" for path in (tmp_path / "Images/Val").iterdir()]
    (tmp_path / "list.txt").write_text("\r\n".join(names))
    for dataset in (tmp_path, tmp_path / "list.txt"):
        assert answer("eval", BUNDLED_MODEL, dataset)["ap"] == pytest.approx(clean["ap"], abs=0.01)


@pytest.mark.parametrize(
    ("key", "start"), [("file_name", "C:\\Users\\me\\"), ("coco_url", "http://example.org/val/")]
)
def test_pictures_are_found_by_foreign_paths_and_by_lvis_addresses(tmp_path, clean, key, start):
    shutil.copytree(CODES, tmp_path / "val")
    (tmp_path / "annotations").mkdir()
    labels = coco_labels()
    for image in labels["images"]:
        image[key] = start + image.pop("file_name")
    labels["categories"][0]["name"] += " "
    text = "\ufeff// Exported\r\n" + json.dumps(labels)
    assert answer(*coco_line(tmp_path / "annotations", text)[:3]) == clean


def test_keypoints_without_visibility_are_no_polygon(data, tmp_path):
    shutil.copy(data / "images/zidane.jpg", tmp_path)
    (tmp_path / "zidane.txt").write_text("0 0.74 0.52 0.31 0.93" + " 0.7 0.3" * 17)
    assert answer("eval", data / "cpu/yolo11n-pose_qdq_floathead.onnx", tmp_path)["ap50"] > 40


def test_a_list_names_the_pictures(tmp_path):
    (write_yolo(tmp_path) / "val.txt").write_text("./images/val/wide.jpg\n")
    assert answer("eval", BUNDLED_MODEL, tmp_path / "val.txt")["pictures"] == 1


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("0 320 240 50 50", "fractions"),
        ("0 0.5 0.5 0.1", "4 values"),
        ("0 0.5 0.5 0.1 0.1 0.9", "6 values"),
        ("cat 0.5 0.5 0.1 0.1", "cat"),
        ("-1 0.5 0.5 0.1 0.1", "class number"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, words):
    path = write_yolo(tmp_path) / "labels/val/wide.txt"
    path.write_text(f"0 0.5 0.5 0.1 0.1\n\n{row}\n")
    error = refusal("eval", BUNDLED_MODEL, tmp_path)
    assert f"Line 3 of {path}" in error and words in error


@pytest.mark.parametrize(
    ("entries", "change", "words"),
    [
        ("annotations", {"bbox": [1, 2, 3]}, 'Entry 2 of "annotations"'),
        ("annotations", {"bbox": [1, 2, -3, 4]}, "negative"),
        ("annotations", {"image_id": 99}, 'not among the "images"'),
        ("images", {"id": 0}, "have the id 0"),
        ("images", {"width": 17}, "was labelled as 17x"),
    ],
)
def test_a_bad_entry_is_named(tmp_path, entries, change, words):
    labels = coco_labels()
    labels[entries][1] |= change
    assert words in refusal(*coco_line(tmp_path, labels))


def test_broken_json_is_named(tmp_path):
    assert "ends after 90 bytes" in refusal(*coco_line(tmp_path, json.dumps(coco_labels())[:90]))
    assert "line 2" in refusal(*coco_line(tmp_path, '{"images":\n[oops]}'))
    assert "unexpected '}'" in refusal(*coco_line(tmp_path, '{"images":[],}'))


def test_min_map_sets_the_exit_status(tmp_path, clean):
    line = coco_line(tmp_path, coco_labels())
    assert gst_npu(*line, "--min-map", clean["ap"] - 1).status == 0
    assert gst_npu(*line, "--min-map", clean["ap"] + 1).status == 1


def test_detections_never_replace_the_labels(tmp_path):
    line = coco_line(tmp_path, coco_labels())
    refusal(*line, "--detections", line[2], "--force", status=73)
    assert json.loads(line[2].read_text()) == coco_labels()

    rows = write_yolo(tmp_path) / "labels/val/wide.txt"
    refusal("eval", BUNDLED_MODEL, tmp_path, "--detections", rows, "--force", status=73)
