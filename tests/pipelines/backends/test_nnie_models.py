"""Published .wk files and networks on the NNIE stand-in."""

import json
from pathlib import Path

import pytest

from launching import best_match
from nnie_board import Board
from wk_files import U8, Node, Segment, write_wk

RETINAFACE = " ".join(f"[1,{c},{side},{side}]" for c in (8, 20, 4) for side in (20, 40, 80))
SHAPES = {
    "inst_mnist_cycle": "[1,10]",
    "ENet_cityscapes": "[1,33,512,1024]",
    "mnet_640_inst": RETINAFACE,
    "two12": "[1,4,8,8]",
}


@pytest.mark.parametrize("name", SHAPES)
def test_a_real_file_loads_and_runs_with_its_shapes(data: Path, tmp_path: Path, name: str) -> None:
    """They have no twins here. A decoder that is asked for too much lists what it was given."""
    board = Board(tmp_path, mmz_kib=160 * 1024)
    run = board.infer(
        data / f"nnie/{name}.wk",
        [data / "nnie/mnist/2_104055.jpg"],
        settings="requests=1",
        decoder="npusegdecode output=99",
    )
    assert f"gives {SHAPES[name]}" in run.error()


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("sfd_simulator_func", "simulation only"),
        ("caffe_converted_chip", "early nnie_mapper"),
        ("yolo11", "compiled for NNIE 1.1"),
    ],
)
def test_a_real_file_that_cannot_run_is_refused(
    data: Path, tmp_path: Path, name: str, words: str
) -> None:
    assert (
        words in Board(tmp_path).infer(data / f"nnie/{name}.wk", [data / "images/dog.jpg"]).error()
    )


def test_enet_says_what_it_needs_of_a_small_board(data: Path, tmp_path: Path) -> None:
    board = Board(tmp_path, mmz_kib=64 * 1024)
    run = board.infer(data / "nnie/ENet_cityscapes.wk", [data / "images/dog.jpg"])
    assert "needs 156161 KiB" in run.error()


def yolo_fastest_wk(data: Path, folder: Path, is_flat: bool) -> Path:
    """Cut before its two region layers, as the mapper needs it. Grids of 10 and 20 are padded."""
    twin = {
        "prototxt_file": data / "cpu/yolo-fastest-1.1-xl.cfg",
        "caffemodel_file": data / "cpu/yolo-fastest-1.1-xl.weights",
        "RGB_order": "RGB",
        "norm_type": 3,
        "data_scale": 1 / 255,
    }
    heads = [
        Node(name, (3, 85, side * side) if is_flat else (255, side, side))
        for name, side in (("conv_120", 10), ("conv_129", 20))
    ]
    return write_wk(folder / "yolo.wk", [Segment([Node("data", (3, 320, 320), U8)], heads, twin)])


@pytest.mark.parametrize("is_flat", [False, True], ids=["grids", "reshaped"])
def test_a_real_yolo_gives_the_expected_objects(data: Path, tmp_path: Path, is_flat: bool) -> None:
    expected = json.loads((data / "cpu/expected/yolo-fastest-1.1-xl.json").read_text())["images"]
    run = Board(tmp_path).infer(
        yolo_fastest_wk(data, tmp_path, is_flat),
        [data / "images" / name for name in expected],
        settings="family=yolov3 anchors=12,18,37,49,52,132,115,73,119,199,242,238",
    )
    overlaps = [
        best_match(wanted["class_id"], wanted["xyxy"], frame)[0]
        for frame, picture in zip(run.succeeded().frames, expected.values(), strict=True)
        for wanted in picture["detections"]
        if wanted["score"] >= 0.5
    ]
    print(f"{len(overlaps)} objects, least IoU {min(overlaps):.3f}")
    assert min(overlaps) >= 0.7
    assert sum(overlap < 0.9 for overlap in overlaps) <= 2
