"""Writes generated scenes as JPEGs, for calibrating a quantiser."""

import argparse
from pathlib import Path

from common import CALIBRATION_SEED, letterbox, write_jpeg
from scenes import make_scene


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--letterbox", action="store_true", help="fit them to the model's input")
    arguments = parser.parse_args()
    if arguments.count < 1:
        parser.error("--count must be at least 1")
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for number in range(arguments.count):
        frame = make_scene(CALIBRATION_SEED, number).frame
        pixels = letterbox(frame).pixels if arguments.letterbox else frame
        write_jpeg(arguments.folder / f"{number:04}.jpg", pixels, quality=95)
    print(f"wrote {arguments.count} scenes to {arguments.folder}")


if __name__ == "__main__":
    main()
