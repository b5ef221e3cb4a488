"""Composes labelled scenes. A scene depends on nothing but its seed and its number."""

from dataclasses import dataclass

import cv2
import numpy as np

from camera import photograph
from common import (
    BARCODE,
    CLASS_NAMES,
    Array,
    Label,
    Random,
    area,
    between,
    chance,
    log_uniform,
    pick,
)
from paint import any_color
from projection import bounds, clip_box, corners, paste, pose
from stickers import Sticker, carrier, code_sticker, decoy_sticker
from textures import any_texture

# The model's input is 320 wide, so these are shrunk by 1 to 4 and alias as camera frames do.
FRAME_SIZES = (
    *[(640, 480)] * 4,
    *[(480, 384)] * 3,
    *[(400, 320)] * 2,
    *[(640, 360)] * 2,
    (320, 240),
    (360, 480),
    (440, 440),
    (800, 600),
    (1280, 720),
)
MOST_CODES = 5


@dataclass(frozen=True)
class Scene:
    frame: Array
    labels: list[Label]


@dataclass(frozen=True)
class Placement:
    sticker: Sticker
    homography: Array
    class_id: int | None

    @property
    def outline(self) -> Array:
        return corners(self.homography, self.sticker.artwork.extent)


def any_roll(rng: Random) -> float:
    """Any angle, but often nearly square to the frame."""
    if chance(rng, 0.5):
        return float(rng.uniform(0, 2 * np.pi))
    return float(pick(rng, (0, 0, 0, 1, 2, 3)) * np.pi / 2 + rng.normal(0, 0.08))


def surface(rng: Random, seed: int, width: int, height: int, zoom: float) -> Array:
    """A texture repeated over a rectangle."""
    transform: Array = cv2.getRotationMatrix2D((128, 128), np.degrees(any_roll(rng)), zoom)
    transform[0] *= log_uniform(rng, 0.7, 1.4)
    transform[:, 2] += (width / 2 - 128, height / 2 - 128)
    transform[1, 0] += rng.normal(0, 0.15) * zoom
    texture = any_texture(rng, seed)
    return np.asarray(
        cv2.warpAffine(texture, transform, (width, height), borderMode=cv2.BORDER_REFLECT)
    )


def silhouette(rng: Random, width: int, height: int) -> Array:
    mask = np.zeros((height, width), np.uint8)
    if chance(rng, 0.35):
        axes = (width // 2, height // 2)
        cv2.ellipse(mask, axes, axes, 0, 0, 360, 255, cv2.FILLED)
    else:
        inset = rng.uniform(0, pick(rng, (0.02, 0.2, 0.5)), (4, 2))
        outline = np.abs(np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) - inset) * (width, height)
        cv2.fillPoly(mask, [outline.astype(np.int32)], 255)
    return mask


def background(rng: Random, seed: int, width: int, height: int) -> Array:
    unit = max(width, height) / 640
    frame = surface(rng, seed, width, height, log_uniform(rng, 1, 5) * unit)
    shares = [log_uniform(rng, 0.07, 0.7) for _ in range(between(rng, 0, 18))]
    for share in sorted(shares, reverse=True):
        across = min(width, int(width * share * log_uniform(rng, 0.6, 1.6)))
        down = min(height, int(height * share * log_uniform(rng, 0.6, 1.6)))
        left, top = between(rng, 0, width - across), between(rng, 0, height - down)
        patch = surface(rng, seed, across, down, log_uniform(rng, 0.5, 2.5) * unit)
        region = frame[top : top + down, left : left + across]
        cv2.copyTo(patch, silhouette(rng, across, down), region)
    return frame


def find_place(
    rng: Random,
    sticker: Sticker,
    class_id: int | None,
    size: tuple[int, int],
    taken: list[Placement],
) -> Placement | None:
    """A pose that shows most of the code and covers no other sticker."""
    width, height = size
    smallest = max(size) * (0.12 if class_id == BARCODE else 0.09)
    largest = 0.95 * (max(size) if class_id == BARCODE else min(size))
    code_width = log_uniform(rng, smallest, largest)
    if not taken and chance(rng, 0.25):
        code_width = rng.uniform(0.5, 1) * largest
    for _ in range(7):
        inset = min(code_width, min(size)) * 0.42
        centre = (rng.uniform(inset, width - inset), rng.uniform(inset, height - inset))
        tilt = np.clip(rng.normal(0, pick(rng, (0.1, 0.4)), 2), -0.75, 0.75)
        place = Placement(sticker, pose(centre, code_width, any_roll(rng), tilt), class_id)
        box = bounds(corners(place.homography, sticker.code_extent))
        outline = place.outline
        if area(clip_box(box, width, height)) > 0.85 * area(box) and not any(
            cv2.intersectConvexConvex(outline, other.outline)[0] > 0 for other in taken
        ):
            return place
        code_width = max(smallest, code_width * 0.9)
    return None


def add_thumb(rng: Random, frame: Array, place: Placement) -> None:
    outline = place.outline
    corner = between(rng, 0, 3)
    tip = outline[corner] + (outline[corner - 1] - outline[corner]) * rng.random()
    radius = np.linalg.norm(outline[[1, 3]] - outline[0], axis=1).min() * rng.uniform(0.08, 0.18)
    skin = (np.array([230, 175, 145]) * rng.uniform(0.3, 1.05)).tolist()
    color = skin if chance(rng, 0.8) else any_color(rng)
    axes = (int(radius * 1.8), int(radius))
    cv2.ellipse(frame, (int(tip[0]), int(tip[1])), axes, rng.uniform(0, 180), 0, 360, color, -1)


def label_of(place: Placement, class_id: int, width: int, height: int) -> Label:
    box = bounds(corners(place.homography, place.sticker.code_extent))
    return Label(class_id, clip_box(box, width, height))


def make_scene(seed: int, number: int, size: tuple[int, int] | None = None) -> Scene:
    rng = np.random.default_rng([seed, number])
    size = size or pick(rng, FRAME_SIZES)
    code_count = 0 if chance(rng, 0.15) else between(rng, 1, MOST_CODES)
    wanted: list[int | None] = [int(rng.integers(len(CLASS_NAMES))) for _ in range(code_count)]
    wanted += [None] * between(rng, 0, 3)
    if chance(rng, 0.25):
        # The first sticker has the most room, and size must be no clue.
        wanted.insert(0, None)
    places: list[Placement] = []
    for class_id in wanted:
        sticker = (
            decoy_sticker(rng, seed) if class_id is None else code_sticker(rng, seed, class_id)
        )
        if place := find_place(rng, sticker, class_id, size, places):
            places.append(place)

    frame = background(rng, seed, *size)
    # Carriers go first, so that none of them hides a code.
    for place in places:
        if chance(rng, 0.4):
            paste(frame, carrier(rng, seed, place.sticker), place.homography)
    for place in places:
        paste(frame, place.sticker.artwork, place.homography)
        if chance(rng, 0.12):
            add_thumb(rng, frame, place)
    labels = [
        label_of(place, place.class_id, *size) for place in places if place.class_id is not None
    ]
    return Scene(photograph(rng, frame), labels)
