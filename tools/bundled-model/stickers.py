"""Flat artwork: a code or a decoy with its quiet zone, and the thing that it is printed on."""

from dataclasses import dataclass

import cv2
import numpy as np

import symbols
from common import BARCODE, QR_CODE, Array, Box, Random, between, chance, log_uniform, pick
from paint import Color, any_color, blank, colorize, ink_and_paper, page, write_line
from textures import EMBLEMS, PATTERNS, SURFACES, any_texture, heap


@dataclass(frozen=True)
class Artwork:
    """Pixels and their place on a plane where the code is 1 wide and centred on the origin."""

    pixels: Array
    extent: Box


@dataclass(frozen=True)
class Sticker:
    artwork: Artwork
    code_height: float
    paper: Color

    @property
    def code_extent(self) -> Box:
        return -0.5, -self.code_height / 2, 0.5, self.code_height / 2


def enlarge(modules: Array, factor: int) -> Array:
    return np.repeat(np.repeat(modules * np.uint8(255), factor, 0), factor, 1)


def qr_coverage(rng: Random, seed: int) -> Array:
    modules = symbols.qr_modules(rng, seed)
    side = len(modules)
    coverage = enlarge(modules, 6)
    if chance(rng, 0.1):
        dots = np.tile(cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (6, 6)), (side, side))
        dots[:42, :42] = dots[:42, -42:] = dots[-42:, :42] = 1
        coverage *= dots
    elif chance(rng, 0.12):
        coverage = cv2.medianBlur(coverage, 7)
    return coverage


def barcode_coverage(rng: Random, seed: int) -> Array:
    bars = enlarge(symbols.barcode_modules(rng, seed)[None], 3)
    width = bars.shape[1]
    height = int(width * log_uniform(rng, 0.2, 0.8))
    coverage = np.repeat(bars[:1], height, 0)
    if chance(rng, 0.5):
        # Retail codes set their digits between longer guard bars.
        digits = min(width // 11, height // 3)
        for left in (9, width // 2 + 7):
            coverage[-digits:, left : left + width // 2 - 16] = 0
            write_line(rng, coverage, left + 3, height - digits + 2, width // 2 - 22, digits - 2)
    return coverage


def add_logo(rng: Random, picture: Array) -> None:
    centre = len(picture) // 2
    radius = int(len(picture) * rng.uniform(0.08, 0.16))
    low, high = centre - radius, centre + radius
    cv2.rectangle(picture, (low, low), (high, high), any_color(rng), cv2.FILLED)
    cv2.circle(picture, (centre, centre), radius * 2 // 3, any_color(rng), pick(rng, (-1, 4)))


def add_margin(rng: Random, code: Array, ink: Color, paper: Color) -> Sticker:
    height, width = code.shape[:2]
    side = int(width * log_uniform(rng, 0.04, 0.25))
    above = int(side * min(1, height / width * rng.uniform(0.5, 2)))
    caption = int(width * rng.uniform(0.07, 0.14)) if chance(rng, 0.3) else 0
    coverage = np.zeros((height + 2 * above + caption, width + 2 * side), np.uint8)
    write_line(rng, coverage, side, above + height + above // 2, width, caption)
    if chance(rng, 0.1):
        cv2.rectangle(coverage, (0, 0), coverage.shape[::-1], 255, max(1, side // 2))
    pixels = colorize(coverage, ink, paper)
    pixels[above : above + height, side : side + width] = code
    right, bottom = 0.5 + side / width, (height / 2 + above) / width
    extent = (-right, -bottom, right, bottom + caption / width)
    return Sticker(Artwork(pixels, extent), height / width, paper)


def code_sticker(rng: Random, seed: int, class_id: int) -> Sticker:
    ink, paper = ink_and_paper(rng)
    if class_id == QR_CODE:
        coverage = qr_coverage(rng, seed)
        if chance(rng, 0.08):
            ink, paper = paper, ink
    elif class_id == BARCODE:
        coverage = barcode_coverage(rng, seed)
    else:
        coverage = enlarge(symbols.aruco_modules(rng), 24)
    if chance(rng, 0.25):
        # Ink spreads on paper, and light spreads from a screen.
        spread = pick(rng, (cv2.MORPH_ERODE, cv2.MORPH_DILATE))
        coverage = cv2.morphologyEx(coverage, spread, np.ones((2, 2), np.uint8))
    code = colorize(coverage, ink, paper)
    if class_id == QR_CODE and chance(rng, 0.2):
        add_logo(rng, code)
    if class_id == BARCODE and chance(rng, 0.25):
        code = wrap_round_can(rng, code)
    return add_margin(rng, code, ink, paper)


def wrap_round_can(rng: Random, code: Array) -> Array:
    width, half_angle = code.shape[1], rng.uniform(0.4, 1.1)
    angles = np.arcsin(np.linspace(-1, 1, width) * np.sin(half_angle))
    columns = np.rint((angles / half_angle + 1) / 2 * (width - 1)).astype(int)
    return np.ascontiguousarray(code[:, columns])


def decoy_sticker(rng: Random, seed: int) -> Sticker:
    """Anything but a code, presented like one, so that the presentation is no clue."""
    texture = any_texture(rng, seed, (*PATTERNS, *EMBLEMS, heap))
    if chance(rng, 0.5):
        texture = texture[: between(rng, 60, 200), : between(rng, 150, 256)]
    if chance(rng, 0.4):
        grey = cv2.cvtColor(texture, cv2.COLOR_RGB2GRAY)
        stretched = cv2.normalize(grey, grey, 0, 255, cv2.NORM_MINMAX)
        texture = colorize(stretched, *ink_and_paper(rng))
    return add_margin(rng, texture, *ink_and_paper(rng))


def carrier(rng: Random, seed: int, sticker: Sticker) -> Artwork:
    """A phone, a sheet of paper or a package that reaches beyond the sticker on every side."""
    kind = pick(rng, ("phone", "sheet", "package"))
    reach = np.array([0.2, 1.0, 0.2, 1.0] if kind == "phone" else [1.0] * 4)
    growth = reach * rng.uniform(0.3, 1.1, 4) * (-1, -1, 1, 1)
    left, top, right, bottom = map(float, sticker.artwork.extent + growth)
    width, height = int((right - left) * 90), int((bottom - top) * 90)
    if kind == "package":
        pixels = any_texture(rng, seed, SURFACES + PATTERNS)
    elif chance(rng, 0.3):
        pixels = blank(width, height, sticker.paper)
    else:
        paper = sticker.paper if chance(rng, 0.7) else any_color(rng)
        pixels = colorize(page(rng, width, height, between(rng, 6, 18)), any_color(rng), paper)
    if kind == "phone":
        cv2.rectangle(pixels, (0, 0), (width, height), any_color(rng, 0, 40), between(rng, 6, 14))
    return Artwork(pixels, (left, top, right, bottom))
