"""npusegdecode, npupublish and npuoverlay together, on each backend."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from launching import Run, infer, launch, need_backend, quoted
from masks import pixels_of
from nnie_board import Board
from subjects import cvi_simulator
from wk_files import U8, Node, Segment, colour_wk, mapper_config, write_wk

Pixels = np.ndarray[Any, Any]
Truth = Callable[[str], dict[Path, Pixels]]

MASKS = {"decoder": "npusegdecode", "publish": "masks=true"}


def class_of_each_pixel(frame: dict[str, Any]) -> Pixels:
    return pixels_of(frame["segmentations"][0]["mask"], frame)


def shares(frame: dict[str, Any]) -> dict[str, float]:
    return {found["label"]: found["share"] for found in frame["segmentations"][0]["classes"]}


@pytest.fixture
def flag(tmp_path: Path) -> tuple[str, Pixels]:
    """A line that segments a picture of three colours, and the class of each of its pixels."""
    classes = np.zeros((120, 240), np.uint8)
    classes[:, 60:] = 1
    classes[80:, 120:] = 2
    (np.eye(3, dtype=np.uint8)[classes] * 160 + 40).tofile(tmp_path / "flag.bgr")
    model = colour_wk(tmp_path, 60, 60)
    Path(f"{model}.modelinfo").write_text("[modelinfo]\nnames=blue;green;red\n")
    return (
        f"filesrc location={quoted(tmp_path / 'flag.bgr')} "
        "! rawvideoparse format=bgr width=240 height=120 ! {convert} npupreprocess resize={resize} "
        f"! npuinfer model={quoted(model)} ! npusegdecode"
    ), classes


@pytest.mark.parametrize("resize", ["stretch", "letterbox", "top-left"])
def test_the_mask_lies_on_the_picture(
    tmp_path: Path, flag: tuple[str, Pixels], resize: str
) -> None:
    line, classes = flag
    line = line.format(convert="", resize=resize) + " ! {publish} masks=true ! fakesink"
    [frame] = launch(line, Board(tmp_path).env).succeeded().frames
    assert np.array_equal(class_of_each_pixel(frame), classes)
    assert shares(frame) == pytest.approx({"green": 7 / 12, "blue": 1 / 4, "red": 1 / 6}, abs=1e-5)


@pytest.mark.parametrize("form", ["NV12", "YUY2", "BGRx"])
def test_the_overlay_follows_a_scaler_and_spares_the_background(
    tmp_path: Path, flag: tuple[str, Pixels], form: str
) -> None:
    line, classes = flag
    line = line.format(convert=f"videoconvert ! video/x-raw,format={form} !", resize="letterbox")
    line += " background=1 ! videoscale method=0 ! video/x-raw,width=120,height=60 ! tee name=t"
    for name, overlay in (("plain", ""), ("drawn", "npuoverlay mask-opacity=1 !")):
        line += f" t. ! queue ! {overlay} videoconvert ! video/x-raw,format=RGB "
        line += f"! filesink location={quoted(tmp_path / name)}"
    launch(line, Board(tmp_path).env).succeeded()

    plain, drawn = (
        np.fromfile(tmp_path / name, np.uint8).reshape(60, 120, 3) for name in ("plain", "drawn")
    )
    assert tuple(plain[30, 10]) == pytest.approx((40, 40, 200), abs=6)
    assert tuple(drawn[30, 10]) == pytest.approx((0x1F, 0x63, 0xF2), abs=6)
    assert tuple(drawn[50, 100]) == pytest.approx((0xB8, 0x0A, 0x30), abs=6)
    # Converting chroma blurs each edge a little.
    assert np.mean((plain != drawn).any(axis=2) == (classes[::2, ::2] != 1)) > 0.96


@pytest.fixture(scope="module")
def truth(data: Path) -> Truth:
    """The COCO photos that a category fills a quarter of, with COCO's own masks of it."""
    from pycocotools.coco import COCO

    coco = COCO(data / "coco/instances_val2017_subset.json")

    def photos_of(category: str) -> dict[Path, Pixels]:
        masks = {}
        for photo in coco.imgs.values():
            found = coco.loadAnns(coco.getAnnIds(photo["id"], coco.getCatIds([category])))
            if sum(one["area"] for one in found) >= photo["width"] * photo["height"] / 4:
                mask = np.any([coco.annToMask(one) for one in found], axis=0)
                masks[data / "coco/val2017" / photo["file_name"]] = mask
        return masks

    return photos_of


def median_iou(run: Run, masks: Iterable[Pixels], classes: Sequence[int] = (1,)) -> float:
    ours = [np.isin(class_of_each_pixel(frame), classes) for frame in run.succeeded().frames]
    scores = [(a & b).sum() / (a | b).sum() for a, b in zip(ours, masks)]
    print(f"{len(scores)} photos, median IoU {np.median(scores):.3f}")
    return float(np.median(scores))


def test_sinet_finds_people_on_onnx_runtime_and_alike_on_nnie(
    data: Path, truth: Truth, tmp_path: Path
) -> None:
    need_backend("onnxruntime")
    people = truth("person")
    twin = data / "cpu/sinet_portrait.onnx"
    mean, scale = ("102.89", "111.25", "126.91"), 1 / (64 * 255)
    pre = f"color-order=bgr mean={','.join(mean)} scale={scale}"
    floats = infer(twin, list(people), pre=pre, **MASKS)
    assert median_iou(floats, people.values()) > 0.5

    mean_file = tmp_path / "mean.txt"
    mean_file.write_text("\n".join(mean))
    config = {"caffemodel_file": twin, "norm_type": 5, "mean_file": mean_file, "data_scale": scale}
    segment = Segment([Node("data", (3, 320, 320), U8)], [Node("Softmax/1", (2, 320, 320))], config)
    fixed = Board(tmp_path).infer(write_wk(tmp_path / "m.wk", [segment]), list(people)[:4], **MASKS)
    assert median_iou(fixed, (class_of_each_pixel(frame) == 1 for frame in floats.frames)) > 0.98


def test_a_one_channel_mask_finds_people(data: Path, truth: Truth) -> None:
    need_backend("onnxruntime")
    people = truth("person")
    model = data / "cpu/selfie_segmentation.onnx"
    run = infer(model, list(people), pre="mean=0 scale=1/255", **MASKS)
    assert median_iou(run, people.values()) > 0.5


@pytest.mark.parametrize("photos", [2, pytest.param(8, marks=pytest.mark.long)])
def test_a_ready_class_map_finds_people_on_the_cvi_simulator(
    data: Path, truth: Truth, photos: int
) -> None:
    need_backend("cvi")
    people = truth("person")
    model = data / "cvi/topformer_seg_person_face_vehicle_384_640_INT8_cv181x.cvimodel"
    run = infer(model, list(people)[:photos], pre="resize=letterbox", env=cvi_simulator(), **MASKS)
    body, face = 1, 2
    assert median_iou(run, people.values(), (body, face)) > 0.5


def test_enet_finds_cars_on_nnie(data: Path, truth: Truth, tmp_path: Path) -> None:
    """The real .wk, with the numbers of the Caffe network that it was compiled from."""
    config = {
        "prototxt_file": data / "nnie/enet/bn_conv_merged_model.prototxt",
        "caffemodel_file": data / "nnie/enet/bn_conv_merged_weights.caffemodel",
    }
    (tmp_path / "enet.cfg").write_text(mapper_config(config))
    board = Board(tmp_path, twin=tmp_path / "enet.cfg", mmz_kib=160 * 1024)
    cars = truth("car")
    run = board.infer(data / "nnie/ENet_cityscapes.wk", list(cars), settings="requests=1", **MASKS)
    cityscapes_car = 26
    assert median_iou(run, cars.values(), [cityscapes_car]) > 0.7
