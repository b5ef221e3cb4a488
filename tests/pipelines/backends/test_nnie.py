"""The NNIE backend on our stand-in. This shows its calls and layouts, not a chip's arithmetic."""

import json
import shutil
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from launching import CODES, Run, best_match, infer, launch, play_in_one_process, quoted
from nnie_board import LIBRARIES, Board
from wk_files import (
    S32,
    U8,
    YVU420,
    YVU422,
    Node,
    Segment,
    bundled_wk,
    caffe_twin,
    layer,
    pooling,
    with_crc,
    write_wk,
)

EXPECTED = json.loads((CODES / "expected.json").read_text())["pictures"]
PICTURES = [CODES / picture["file"] for picture in EXPECTED]
PICTURE = Node("data", (3, 16, 16), U8)
VECTOR = Node("out", (3, 1, 1), is_vector=True)


@pytest.fixture
def board(tmp_path: Path) -> Board:
    return Board(tmp_path)


def least_overlap(frames: list[dict[str, Any]]) -> float:
    return min(
        best_match(wanted["class_id"], wanted["box"], frame)[0]
        for frame, expected in zip(frames, EXPECTED)
        for wanted in expected["objects"]
    )


def run_on_colour(board: Board, model: Path, rgb: int, pre: str = "", settings: str = "") -> Run:
    """Publishes the model's one vector output for a plain picture."""
    line = (
        f"videotestsrc num-buffers=1 pattern=solid-color foreground-color={0xFF000000 | rgb} "
        f"! video/x-raw,format=RGB ! npupreprocess {pre} ! npuinfer model={quoted(model)} "
        f"{settings} ! npuembeddecode normalize=false ! {{publish}} ! fakesink"
    )
    return board.checked(launch(line, board.env))


def vector_for(board: Board, model: Path, rgb: int, pre: str = "") -> list[float]:
    return run_on_colour(board, model, rgb, pre).succeeded().frames[0]["embedding"]


def averaging_wk(folder: Path, channels: int, image_type: int, **config: object) -> Path:
    """Gives the mean of each plane. Its rows are narrower than their stride."""
    picture = Node("data", (channels, 10, 10), image_type)
    twin = caffe_twin(folder / "mean.prototxt", [picture], pooling("out", "data", 10)) | config
    means = Node("out", (channels, 1, 1), is_vector=True)
    return write_wk(folder / "mean.wk", [Segment([picture], [means], twin)])


@pytest.mark.parametrize(
    ("channels", "image_type", "expected", "tolerance"),
    [(3, U8, [30, 90, 200], 0.01), (3, YVU420, [30, 90, 200], 2), (1, U8, [116], 0.01)],
    ids=["planar-bgr", "nv21", "grey"],
)
def test_raw_pixels_reach_the_model(
    board: Board,
    tmp_path: Path,
    channels: int,
    image_type: int,
    expected: list[int],
    tolerance: float,
) -> None:
    model = averaging_wk(tmp_path, channels, image_type)
    assert vector_for(board, model, 0xC85A1E) == pytest.approx(expected, abs=tolerance)


def test_a_modelinfo_does_not_normalise_or_swap_again(board: Board, tmp_path: Path) -> None:
    model = averaging_wk(tmp_path, 3, U8, RGB_order="RGB", norm_type=3, data_scale=0.01)
    Path(f"{model}.modelinfo").write_text("[modelinfo]\n[data]\ncolor-order=rgb\nscale=0.01\n")
    assert vector_for(board, model, 0xC85A1E) == pytest.approx([2, 0.9, 0.3], abs=0.001)
    swapped = vector_for(board, model, 0xC85A1E, "color-order=rgb")
    assert swapped == pytest.approx([0.3, 0.9, 2], abs=0.001)
    assert "apply twice" in board.infer(model, PICTURES[:1], pre="scale=0.01").error()


def test_a_fixed_point_input_is_normalised_by_the_modelinfo(board: Board, tmp_path: Path) -> None:
    model = averaging_wk(tmp_path, 3, S32)
    Path(f"{model}.modelinfo").write_text("[data]\ncolor-order=rgb\nmean=100\nscale=0.01\n")
    assert vector_for(board, model, 0xC85A1E) == pytest.approx([1, -0.1, -0.7], abs=0.001)


def test_an_nv21_detector_finds_the_objects(board: Board, tmp_path: Path) -> None:
    frames = board.infer(bundled_wk(tmp_path, YVU420), PICTURES).succeeded().frames
    assert least_overlap(frames) >= 0.9


def test_chained_segments_run_in_order(board: Board, tmp_path: Path) -> None:
    half, triple = Node("half", (3, 8, 8)), Node("triple", (3, 8, 8))
    tripling = layer("Power", "triple", "half", settings="power_param { scale: 3 }")
    adding = layer("Eltwise", "sum", "triple", "half") + pooling("out", "sum", 8)
    steps = [
        ([PICTURE], half, pooling("half", "data", 2)),
        ([half], triple, tripling),
        ([triple, half], VECTOR, adding),
    ]
    segments = [
        Segment(inputs, [output], caffe_twin(tmp_path / f"{output.name}.prototxt", inputs, layers))
        for inputs, output, layers in steps
    ]
    model = write_wk(tmp_path / "chain.wk", segments)
    assert vector_for(board, model, 0x030201) == pytest.approx([4, 8, 12], abs=0.001)
    assert board.figure("tasks") == 2 * 3, "A trial run, and the frame."


@pytest.mark.parametrize(
    ("chip", "minor", "cores"), [("hi3559av100", 1, [0, 1]), ("hi3516cv500", 2, [0])]
)
def test_every_core_of_the_chip_is_used(
    tmp_path: Path, chip: str, minor: int, cores: list[int]
) -> None:
    board = Board(tmp_path, chip=chip)
    assert least_overlap(board.infer(bundled_wk(tmp_path, minor=minor), PICTURES).frames) >= 0.95
    assert [core for core in (0, 1) if board.figure(f"tasks-on-core-{core}") > 0] == cores


def test_more_requests_than_the_driver_lists_task_buffers_for(board: Board, tmp_path: Path) -> None:
    model = averaging_wk(tmp_path, 3, U8)
    run = board.infer(model, PICTURES, settings="requests=40", decoder="npuembeddecode")
    assert len(run.succeeded().frames) == len(PICTURES)


def test_starts_the_media_system_if_no_camera_has(tmp_path: Path) -> None:
    board = Board(tmp_path, fault="no-camera")
    assert vector_for(board, averaging_wk(tmp_path, 1, U8), 0x505050) == [80]


def test_every_cache_flush_is_needed(tmp_path: Path) -> None:
    picture = Node("data", (1, 128, 128), U8)
    twin = caffe_twin(tmp_path / "mean.prototxt", [picture], pooling("out", "data", 128))
    mean = Node("out", (1, 1, 1), is_vector=True)
    model = write_wk(tmp_path / "mean.wk", [Segment([picture], [mean], twin)])

    def gives_the_mean(board: Board) -> bool:
        run = run_on_colour(board, model, 0x505050, settings="requests=1")
        return run.status == 0 and run.frames[0]["embedding"] == [80]

    # There is room for one request only, so each flush is of memory that the frame uses.
    sound = Board(tmp_path, mmz_kib=40)
    assert gives_the_mean(sound)
    for lost in range(1, sound.figure("flushes") + 1):
        assert not gives_the_mean(Board(tmp_path, mmz_kib=40, fault=f"lost-flush:{lost}")), lost


@pytest.mark.parametrize("requests", [1, 2])
def test_runs_without_spare_requests_where_they_do_not_fit(tmp_path: Path, requests: int) -> None:
    board = Board(tmp_path, mmz_kib=20 + 320 * requests)
    run = board.infer(bundled_wk(tmp_path), PICTURES * 3, settings=f"requests={requests}")
    assert len(run.succeeded().frames) == 3 * len(PICTURES)
    assert least_overlap(run.frames[-len(PICTURES) :]) >= 0.95
    assert board.figure("allocations") == 1 + requests


@pytest.mark.parametrize(
    ("kib", "words"), [(4, "big.wk needs 5 KiB"), (12_000, "big.wk needs 8194 KiB")]
)
def test_exhausted_media_memory_says_how_much_was_needed(
    tmp_path: Path, kib: int, words: str
) -> None:
    model = write_wk(tmp_path / "big.wk", [Segment([PICTURE], [VECTOR])], temp_size=8 << 20)
    error = Board(tmp_path, mmz_kib=kib).infer(model, PICTURES[:1]).error()
    assert "Media memory (MMZ) is exhausted" in error and words in error


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("hang:2", "core 0 is hung"),
        ("core-timeout:2", "0xa0338040): the core timed out"),
        ("bad-instructions:2", "rejected the model's instructions"),
        ("queue-full:2", "it is busy"),
        ("no-drivers", "kernel modules"),
        ("no-nnie-driver", "/dev/nnie"),
    ],
)
def test_a_failing_board_gives_one_error_and_frees_its_memory(
    tmp_path: Path, fault: str, words: str
) -> None:
    board = Board(tmp_path, fault=fault)
    if fault.startswith("hang"):
        board.env["GST_NPU_NNIE_TIMEOUT"] = "500"
    model = averaging_wk(tmp_path, 3, U8)
    run = board.infer(model, PICTURES, settings="requests=1", decoder="npuembeddecode")
    assert words in run.error()
    assert board.figure("unfinished-tasks") == 0 or fault.startswith("hang")


def test_a_signal_during_a_query_is_no_fault(tmp_path: Path) -> None:
    board = Board(tmp_path, fault="signal")
    assert vector_for(board, averaging_wk(tmp_path, 1, U8), 0x505050) == [80]


def test_memory_comes_back_between_pipelines(tmp_path: Path) -> None:
    board = Board(tmp_path, mmz_kib=400, fault="bad-instructions:1")
    line = (
        f"filesrc location={quoted(PICTURES[0])} ! jpegdec "
        f"! npudetect model={quoted(bundled_wk(tmp_path))} requests=1 ! npupublish ! fakesink"
    )
    failed, *later = play_in_one_process([line] * 3, board.env)
    assert len(failed["errors"]) == 1
    assert all(least_overlap(report["frames"]) >= 0.95 for report in later)


@pytest.mark.parametrize(
    ("chip", "minor", "mapper"),
    [("hi3516cv500", 1, "nnie_mapper_12"), ("hi3559av100", 2, "nnie_mapper_11")],
)
def test_a_model_for_the_other_version_names_the_mapper(
    tmp_path: Path, chip: str, minor: int, mapper: str
) -> None:
    error = Board(tmp_path, chip=chip).infer(bundled_wk(tmp_path, minor=minor), PICTURES).error()
    assert f"compiled for NNIE 1.{minor}" in error and mapper in error


def patched(content: bytes, offset: int, form: str, value: int) -> bytes:
    changed = bytearray(content)
    struct.pack_into(f"<{form}", changed, offset, value)
    return with_crc(bytes(changed))


DAMAGE: dict[str, Callable[[bytes], bytes]] = {
    "CRC does not match": lambda wk: wk[:900] + b"!" + wk[901:],
    "is truncated": lambda wk: wk[:-1],
    "record at offset 2147483632": lambda wk: patched(wk, 8, "I", 0x7FFFFFF0),
    "instructions at offset 4294967295": lambda wk: patched(wk, 200, "I", 0xFFFFFFFF),
    "layer table": lambda wk: patched(wk, 176, "I", 1 << 30),
    "claims 9 segments": lambda wk: patched(wk, 49, "B", 9),
    "17 outputs": lambda wk: patched(wk, 194, "B", 17),
    "shape 3x5000x320": lambda wk: patched(wk, 208, "I", 5000),
    "simulation only": lambda wk: patched(wk, 48, "B", 1),
    "NNIE 1.3": lambda wk: patched(wk, 19, "B", 3),
    "an ROI segment": lambda wk: patched(wk, 192, "B", 1),
    "a recurrent segment": lambda wk: patched(wk, 192, "B", 2),
}


@pytest.mark.parametrize("words", DAMAGE)
def test_a_bad_file_is_refused_before_the_sdk_sees_it(
    board: Board, tmp_path: Path, words: str
) -> None:
    model = bundled_wk(tmp_path)
    model.write_bytes(DAMAGE[words](model.read_bytes()))
    error = board.infer(model, PICTURES[:1]).error()
    assert words in error and str(model) in error
    assert board.figure("allocations") == 0


MID = Node("mid", (3, 8, 8))
UNFIT = {
    "2 inputs": [Segment([PICTURE, MID], [VECTOR])],
    "takes a vector": [Segment([VECTOR], [MID])],
    "YVU422SP": [Segment([Node("data", (3, 16, 16), YVU422)], [VECTOR])],
    "needs the CPU": [Segment([PICTURE], [MID]), Segment([Node("other", MID.shape)], [VECTOR])],
    "2 tensors have that name": [Segment([PICTURE], [MID, MID]), Segment([MID], [VECTOR])],
}


@pytest.mark.parametrize("words", UNFIT)
def test_a_network_that_cannot_run_alone_is_refused(
    board: Board, tmp_path: Path, words: str
) -> None:
    assert words in board.infer(write_wk(tmp_path / "m.wk", UNFIT[words]), PICTURES[:1]).error()


def test_a_missing_prerequisite_is_named_by_its_symbol(board: Board, tmp_path: Path) -> None:
    for library in set(LIBRARIES.glob("*.so")) - {LIBRARIES / "libupvqe.so"}:
        shutil.copy(library, tmp_path)
    error = infer(bundled_wk(tmp_path), PICTURES, env={"LD_LIBRARY_PATH": str(tmp_path)}).error()
    assert "libmpi.so" in error and "upvqe" in error
