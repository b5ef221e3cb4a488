"""Frames without a code, full of the small, busy patches that are most easily taken for one."""

import cv2
import numpy as np

from camera import photograph
from common import Array, Random, between, chance, log_uniform, pick
from paint import FONTS, colorize, lettering, two_colors, words
from scenes import any_roll, background, silhouette, surface
from textures import noise_field, to_coverage

FRAME_SIZES = ((480, 384), (480, 360), (480, 320), (360, 480))


def speckle(rng: Random, width: int, height: int) -> Array:
    """Foliage, gravel, crowds or fur: as fine as a distant code, but without its order."""
    grain = log_uniform(rng, 1.5, 6)
    stretch = pick(rng, (1, 1, 1, 2, 4, 8))
    coarse = rng.standard_normal((int(height / grain / stretch) + 2, int(width / grain) + 2))
    field: Array = cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
    field += cv2.resize(noise_field(rng), (width, height)) * rng.uniform(0.2, 0.9)
    return colorize(to_coverage(field * log_uniform(rng, 0.4, 2)), *two_colors(rng))


def brand(rng: Random, width: int, height: int) -> Array:
    """Tall, narrow letters, whose stems resemble bars."""
    glyphs = lettering("N" + words(rng, between(rng, 4, 12)), pick(rng, FONTS), 24)
    return colorize(cv2.resize(glyphs, (width, height)), *two_colors(rng))


def busy_patch(rng: Random, seed: int, width: int, height: int) -> Array:
    if chance(rng, 0.55):
        return surface(rng, seed, width, height, log_uniform(rng, 0.2, 0.8))
    patch = brand(rng, width, height) if chance(rng, 0.25) else speckle(rng, width, height)
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), np.degrees(any_roll(rng)), 1)
    return np.asarray(cv2.warpAffine(patch, turn, (width, height), borderMode=cv2.BORDER_REFLECT))


def make_clutter(seed: int, number: int) -> Array:
    rng = np.random.default_rng([seed, number])
    width, height = pick(rng, FRAME_SIZES)
    frame = background(rng, seed, width, height)
    for _ in range(between(rng, 8, 24)):
        side = log_uniform(rng, 32, 130)
        across, down = (int(side * log_uniform(rng, 0.7, 1.4)) for _ in range(2))
        left, top = between(rng, 0, width - across), between(rng, 0, height - down)
        region = frame[top : top + down, left : left + across]
        cv2.copyTo(busy_patch(rng, seed, across, down), silhouette(rng, across, down), region)
    return photograph(rng, frame)
