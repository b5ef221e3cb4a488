"""The bundled detector, as a user runs it."""

import json

from launching import BUNDLED_MODEL, CODES, SOURCE, best_match, infer, launch, quoted


def test_finds_the_codes_in_the_clip(cpu):
    truth = json.loads((CODES / "clip.json").read_text())["frames"]
    frames = (
        launch(
            f"filesrc location={quoted(SOURCE / 'pipelines/media/codes.webm')} ! decodebin "
            f"! npudetect model={quoted(BUNDLED_MODEL)} ! {{publish}} ! npuoverlay ! fakesink"
        )
        .succeeded()
        .frames
    )
    overlaps = [
        best_match(code["class_id"], code["box"], frame)[0]
        for frame, codes in zip(frames, truth, strict=True)
        for code in codes
    ]
    found = sum(overlap >= 0.5 for overlap in overlaps)
    assert found >= 0.95 * len(overlaps)
    assert sum(len(frame["objects"]) for frame in frames) <= 1.05 * found


def test_sees_few_codes_in_everyday_photos(data, cpu):
    photos = sorted((data / "coco/val2017").glob("*.jpg"))
    frames = infer(BUNDLED_MODEL, photos).succeeded().frames
    false_boxes = sum(len(frame["objects"]) for frame in frames)
    print(f"{false_boxes} false boxes in {len(frames)} photos")
    assert len(frames) == len(photos) and false_boxes < 10
