"""pipelines/privacy.sh and npuoverlay's pixelate, judged by what can still be seen."""

import json

import numpy as np
import pytest

from fixed_models import fixed_model
from launching import (
    BUNDLED_MODEL,
    CODES,
    SOURCE,
    Run,
    infer,
    launch,
    quoted,
    run_example,
    run_launcher,
)


def hide(classes, picture, output):
    sink = ["jpegenc", "quality=98", "!", "filesink", f"location={output}"]
    return Run(
        *run_launcher([SOURCE / "pipelines/privacy.sh", BUNDLED_MODEL, classes, picture, *sink]), []
    )


def test_only_the_chosen_class_is_no_longer_recognised(cpu, tmp_path):
    picture, hidden = CODES / "landscape.jpg", tmp_path / "hidden.jpg"
    assert hide("qr code", picture, hidden).status == 0
    before, after = (
        {found["label"] for found in frame["objects"]}
        for frame in infer(BUNDLED_MODEL, [picture, hidden]).succeeded().frames
    )
    assert "QR code" in before and len(before) > 1
    assert after == before - {"QR code"}


def test_a_misspelt_class_writes_nothing(cpu, tmp_path):
    done = hide("qr-codes", CODES / "landscape.jpg", tmp_path / "hidden.jpg")
    assert done.status != 0 and "such as QR code,barcode" in done.stderr
    assert (tmp_path / "hidden.jpg").stat().st_size == 0


@pytest.mark.parametrize("name", ["QR code", "0"])
def test_a_class_that_the_decoder_leaves_out_is_refused(cpu, name):
    def run(classes):
        return launch(
            f"videotestsrc num-buffers=2 ! npudetect model={quoted(BUNDLED_MODEL)} interval=2 "
            f"classes={quoted(classes)} ! npuoverlay pixelate={quoted(name)} ! fakesink"
        )

    assert "such as barcode, and do not leave them out" in run("barcode").error()
    run("barcode,qr code").succeeded()


def test_imported_objects_are_refused_with_the_reason():
    run = launch("videotestsrc num-buffers=1 ! npuimport ! npuoverlay pixelate=face ! fakesink")
    assert "npuimport cannot tell" in run.error()


def is_blocks(patch):
    """Whether it changes no more often than blocks of 8 pixels do, along both axes."""
    return all(
        np.diff(patch, axis=axis).any(axis=1 - axis).sum() <= patch.shape[axis] // 8 + 2
        for axis in (0, 1)
    )


WEAK = [[8, 8, 24, 24, 0.15, 0], [40, 8, 56, 24, 0.15, 1], [8, 40, 24, 56, 0.05, 0]]
STRONG = [[40, 40, 56, 56, 0.9, 1]]


def noise_through(line, folder, frames=1):
    """The results and the last picture, for noise of 256x256."""
    run = launch(
        f"videotestsrc pattern=snow num-buffers={frames} {'is-live=true' * ('live' in line)} "
        f"! video/x-raw,format=GRAY8,width=256,height=256 ! {line} "
        f"! filesink location={quoted(folder / 'out')}"
    )
    last = run.succeeded().frames[-1]
    pictures = np.fromfile(folder / "out", np.uint8).reshape(frames, last["height"], -1)
    return run.frames, pictures[-1]


def hidden_of(rows, picture):
    """For rows of a model whose 64x64 input is the whole picture."""
    boxes = np.array(rows)[:, :4].astype(int) * len(picture) // 64
    return [is_blocks(picture[top:bottom, left:right]) for left, top, right, bottom in boxes]


@pytest.mark.parametrize(
    ("rest", "frames"),
    [
        ("", 1),
        ("! nputrack", 2),
        ("interval=3", 2),
        ("interval=3 ! nputrack", 2),
        ("live=true ! nputrack", 30),
        ("rectangles=0,0,256,256;0,0,256,256", 1),
        ("! videoscale ! video/x-raw,width=512,height=512", 1),
        ("score-threshold=0.12 ! nputrack", 2),  # They are objects, but start no track.
    ],
)
def test_weak_candidates_are_hidden_but_not_published_or_boxed(tmp_path, rest, frames):
    model = quoted(fixed_model(tmp_path, WEAK + STRONG))
    line = f"npudetect model={model} {rest} ! {{publish}} ! npuoverlay pixelate=0"
    results, picture = noise_through(line, tmp_path, frames)
    assert hidden_of(WEAK, picture) == [True, False, False]
    assert {found["score"] for frame in results for found in frame["objects"]} == {0.9}


def test_pixelate_threshold_leaves_weaker_candidates_visible(tmp_path):
    model = quoted(fixed_model(tmp_path, WEAK + STRONG))
    line = f"npudetect model={model} ! {{publish}} ! npuoverlay pixelate=0,1 show-boxes=false"
    _, picture = noise_through(f"{line} pixelate-threshold=0.95", tmp_path)
    assert hidden_of(WEAK + STRONG, picture) == [False, False, False, True]


@pytest.mark.parametrize("between", ["", "! nputrack"])
def test_the_weak_candidates_of_a_second_stage_are_hidden(tmp_path, between):
    (tmp_path / "outer").mkdir()
    outer = quoted(fixed_model(tmp_path / "outer", [[32, 32, 64, 64, 0.9, 5]]))
    line = (
        f"npudetect model={outer} {between} "
        f"! npudetect regions=objects model={quoted(fixed_model(tmp_path, WEAK))} "
        "! {publish} ! npuoverlay pixelate=0 show-boxes=false"
    )
    results, picture = noise_through(line, tmp_path, 3)
    assert hidden_of(WEAK, picture[128:, 128:]) == [True, False, False]
    assert not results[-1]["objects"][0].get("objects")


def test_a_weak_candidate_is_hidden_where_it_lies_in_a_turned_frame(tmp_path):
    line = (
        "taginject tags=image-orientation=rotate-90 "
        f"! npudetect model={quoted(fixed_model(tmp_path, WEAK))} "
        "! {publish} ! npuoverlay pixelate=0"
    )
    _, picture = noise_through(line, tmp_path)
    assert hidden_of(WEAK, np.rot90(picture, -1)) == [True, False, False]


def faces_in(data):
    """For each COCO photo, a small box around each nose that is labelled as visible."""
    truth = json.loads((data / "coco/person_keypoints_val2017_subset.json").read_text())
    names = {image["id"]: image["file_name"] for image in truth["images"]}
    faces = {}
    for person in truth["annotations"]:
        x, y, visibility = person["keypoints"][:3]
        if visibility == 2:
            box = [max(x - 4, 0), max(y - 4, 0), x + 4, y + 4]
            faces.setdefault(data / "coco/val2017" / names[person["image_id"]], []).append(box)
    return faces


def count_visible(faces, model, folder, detector="", overlay=""):
    visible = 0
    for photo, boxes in faces.items():
        run = launch(
            f"filesrc location={quoted(photo)} ! jpegdec ! videoconvert ! video/x-raw,format=RGBx "
            f"! npudetect model={quoted(model)} {detector} ! {{publish}} "
            f"! npuoverlay pixelate=person show-boxes=false {overlay} "
            f"! filesink location={quoted(folder / 'out')}"
        )
        [frame] = run.succeeded().frames
        green = np.fromfile(folder / "out", np.uint8).reshape(frame["height"], -1, 4)[..., 1]
        visible += sum(not is_blocks(green[y1:y2, x1:x2]) for x1, y1, x2, y2 in boxes)
    return visible


@pytest.mark.long
def test_the_defaults_hide_as_many_true_faces_as_a_low_threshold(cpu, data, tmp_path):
    faces = faces_in(data)
    setup = faces, data / "cpu/yolox_nano.onnx", tmp_path
    by_default = count_visible(*setup)
    only_objects = count_visible(*setup, overlay="pixelate-threshold=1")
    low = count_visible(*setup, detector="score-threshold=0.1")
    print(
        f"Of {sum(map(len, faces.values()))} faces, {by_default} stay visible; {only_objects} "
        f"without candidates, and {low} with score-threshold=0.1"
    )
    assert by_default <= low < only_objects


@pytest.mark.long
def test_the_true_heads_in_a_street_are_hidden(cpu, data, vtest, tmp_path):
    raw = tmp_path / "hidden.i420"
    sink = f"video/x-raw,format=I420 ! filesink location={raw}"
    run_example("privacy.sh", data / "cpu/yolox_nano.onnx", "person", vtest, sink=sink)
    luma = np.fromfile(raw, np.uint8).reshape(795, -1, 768)[:, :576]
    raw.unlink()

    hidden = []
    for frame, _, x, y, width, height in np.loadtxt(
        data / "mot/PETS09-S2L1/gt.txt", delimiter=",", usecols=range(6)
    ):
        edges = np.maximum([x + width / 4, x + width * 3 / 4, y, y + height / 5], 0)
        left, right, top, bottom = edges.astype(int)
        head = luma[int(frame) - 1, top:bottom, left:right]
        if head.size:
            hidden.append(is_blocks(head))
    print(f"{sum(hidden)} of {len(hidden)} heads are hidden")
    assert np.mean(hidden) > 0.95
    assert not is_blocks(luma[0, 500:516, 300:316]), "the grass stays"
