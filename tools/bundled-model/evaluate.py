"""Measures a model on generated scenes that training never sees, and on photos without codes."""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from common import BUNDLED_MODEL, CLASS_NAMES, TEST_SEED, VALIDATION_SEED, read_picture
from detector import SCORE_THRESHOLD, Detector
from metrics import Outcome, average_precision
from quantize import quantize
from scenes import make_scene

LOWEST_SCORE = 0.01


def report_scenes(detector: Detector, seed: int, count: int) -> None:
    scenes = (make_scene(seed, number) for number in range(count))
    outcomes = [Outcome(each.labels, detector.detect(each.frame, LOWEST_SCORE)) for each in scenes]
    codes = sum(len(outcome.truth) for outcome in outcomes)
    print(f"{count} generated scenes with {codes} codes (seed {seed})")
    table = np.array(
        [
            [average_precision(outcomes, class_id, percent / 100) for percent in range(50, 100, 5)]
            for class_id in range(len(CLASS_NAMES))
        ]
    )
    for name, row in zip((*CLASS_NAMES, "mean"), (*table, table.mean(0)), strict=True):
        print(f"  {name:13} AP50 {row[0]:.3f}  AP50-95 {row.mean():.3f}")
    hits = [hit for outcome in outcomes for hit in outcome.above(SCORE_THRESHOLD).hits(0.5)]
    precision, recall = sum(hits) / max(1, len(hits)), sum(hits) / max(1, codes)
    print(f"  at score {SCORE_THRESHOLD}: precision {precision:.3f}, recall {recall:.3f}")


def report_photos(detector: Detector, photos: list[Path]) -> None:
    boxes = [(path, each) for path in photos for each in detector.detect(read_picture(path))]
    print(f"{len(boxes)} boxes at score {SCORE_THRESHOLD} in {len(photos)} photos")
    for path, found in boxes:
        corners = ",".join(f"{value:.0f}" for value in found.box)
        print(f"  {path.name}: {CLASS_NAMES[found.class_id]} {found.score:.2f} at {corners}")


def load(model: Path, as_int8: bool) -> Detector:
    if not model.is_file():
        raise SystemExit(f"there is no model at {model}")
    if not as_int8:
        return Detector(model)
    with tempfile.TemporaryDirectory() as folder:
        quantized = Path(folder) / model.name
        quantize(model, quantized)
        return Detector(quantized)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, default=BUNDLED_MODEL)
    parser.add_argument("--scenes", type=int, default=2000, help="how many; 0 for none")
    parser.add_argument("--photos", type=Path, help="a folder of JPEGs or PNGs without codes")
    parser.add_argument("--int8", action="store_true", help="quantise the model first")
    parser.add_argument("--validation", action="store_true", help="use the scenes meant for tuning")
    arguments = parser.parse_args()
    detector = load(arguments.model, arguments.int8)
    if arguments.photos:
        files = sorted(arguments.photos.glob("*"))
        photos = [path for path in files if path.suffix.lower() in (".jpg", ".jpeg", ".png")]
        if not photos:
            parser.error(f"{arguments.photos} holds no JPEG or PNG file")
        report_photos(detector, photos)
    if arguments.scenes > 0:
        seed = VALIDATION_SEED if arguments.validation else TEST_SEED
        report_scenes(detector, seed, arguments.scenes)


if __name__ == "__main__":
    main()
