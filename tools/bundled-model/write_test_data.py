"""Writes the test pictures with the bundled model's answers, and the demo clip with its labels."""

import argparse
import json
from pathlib import Path
from typing import Any

import clip
from common import BUNDLED_MODEL, CLASS_NAMES, FIXTURE_SEED, REPOSITORY, read_picture, write_jpeg
from detector import Detection, Detector, suppress
from metrics import Outcome
from scenes import make_scene

SIZES = {
    "landscape.jpg": (640, 480),
    "wide.jpg": (640, 360),
    "portrait.jpg": (360, 480),
    "unpadded.jpg": (480, 384),
}
LARGEST_PICTURE, LARGEST_CLIP = 60_000, 300_000
SCENES_PER_PICTURE = 1000
# No score may lie between these, so that a quantised model finds the same objects.
FAINT_SCORE, CLEAR_SCORE = 0.08, 0.75


def is_clear_cut(outcome: Outcome, candidates: list[Detection]) -> bool:
    """Whether the answer is right, and stays so when either threshold moves a little."""
    return outcome.above(CLEAR_SCORE).is_perfect(0.85) and all(
        len(suppress(candidates, nms)) == len(outcome.truth) for nms in (0.3, 0.6)
    )


def write_picture(detector: Detector, path: Path, size: tuple[int, int], first: int) -> Outcome:
    """Keeps the first scene that holds every class and has a clear-cut answer."""
    trial = path.with_suffix(".part")
    for number in range(first, first + SCENES_PER_PICTURE):
        scene = make_scene(FIXTURE_SEED, number, size)
        if len({label.class_id for label in scene.labels}) < len(CLASS_NAMES):
            continue
        write_jpeg(trial, scene.frame, quality=80)
        candidates = detector.candidates(read_picture(trial), FAINT_SCORE)
        outcome = Outcome(scene.labels, suppress(candidates))
        if trial.stat().st_size <= LARGEST_PICTURE and is_clear_cut(outcome, candidates):
            trial.replace(path)
            return outcome
    trial.unlink(missing_ok=True)
    raise SystemExit(f"the model has no clear-cut answer for any scene tried for {path.name}")


def write_list(path: Path, key: str, entries: list[Any]) -> None:
    """JSON with one entry a line."""
    lines = ",\n".join(json.dumps(entry) for entry in entries)
    path.write_text(f'{{"{key}": [\n{lines}\n]}}\n')


def write_pictures(folder: Path) -> None:
    detector = Detector(BUNDLED_MODEL)
    pictures = []
    for index, (name, size) in enumerate(SIZES.items()):
        outcome = write_picture(detector, folder / name, size, index * SCENES_PER_PICTURE)
        pictures.append(
            {
                "file": name,
                "width": size[0],
                "height": size[1],
                "truth": [label.to_json() for label in outcome.truth],
                "objects": [detection.to_json() for detection in outcome.found],
            }
        )
    write_list(folder / "expected.json", "pictures", pictures)


def write_clip(video: Path, labels: Path) -> None:
    scenes = clip.render()
    video.parent.mkdir(parents=True, exist_ok=True)
    clip.write_webm(video, scenes)
    write_list(labels, "frames", [[label.to_json() for label in each.labels] for each in scenes])
    if video.stat().st_size > LARGEST_CLIP:
        raise SystemExit(f"{video} is over {LARGEST_CLIP} bytes: lower the bit rate in clip.py")


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    folder, video = REPOSITORY / "tests/data/codes", REPOSITORY / "pipelines/media/codes.webm"
    folder.mkdir(parents=True, exist_ok=True)
    write_pictures(folder)
    write_clip(video, folder / "clip.json")
    print(f"wrote {folder} and {video}")


if __name__ == "__main__":
    main()
