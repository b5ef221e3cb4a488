"""Backgrounds: stand-ins for natural surfaces, and the man-made patterns that resemble codes."""

import functools
from collections.abc import Callable

import cv2
import numpy as np

from common import Array, Random, between, chance, log_uniform, pick
from paint import FONTS, SIGNS, any_color, blank, colorize, lettering, page, two_colors, words

SIZE = 256
TEXTURES_PER_SEED = 5000


def noise_field(rng: Random, stretch: float = 1.0) -> Array:
    """Fractal noise with zero mean and unit deviation."""
    field = np.zeros((SIZE, SIZE), np.float32)
    falloff = rng.uniform(-0.2, 1.2)
    cells = between(rng, 2, 8)
    finest = pick(rng, (16, 32, 64, 128, 256))
    while cells <= finest:
        octave = rng.standard_normal((max(2, int(cells / stretch)), cells), np.float32)
        field += cv2.resize(octave, (SIZE, SIZE), interpolation=cv2.INTER_CUBIC) / cells**falloff
        cells *= 2
    return np.asarray((field - field.mean()) / field.std())


def to_coverage(field: Array) -> Array:
    return np.asarray(np.clip(field * 127 + 128, 0, 255).astype(np.uint8))


def plain(rng: Random) -> Array:
    return colorize(to_coverage(noise_field(rng) * 0.08 - 0.7), *two_colors(rng))


def clouds(rng: Random) -> Array:
    """Stone, foliage, fur or wood, by its stretch and contrast."""
    field = noise_field(rng, pick(rng, (1, 1, 1, 3, 8, 20)))
    coverage = to_coverage((field + rng.uniform(-1, 1)) * log_uniform(rng, 0.2, 4))
    return colorize(coverage, *two_colors(rng))


def animal_stripes(rng: Random) -> Array:
    bend = cv2.resize(rng.standard_normal((5, 5)), (SIZE, SIZE), interpolation=cv2.INTER_CUBIC)
    phase = (np.arange(SIZE) + bend * rng.uniform(4, 25)) / log_uniform(rng, 1, 5)
    wave = np.sin(phase + noise_field(rng) * rng.uniform(0, 1.2))
    return colorize(to_coverage(wave * rng.uniform(1, 5)), *two_colors(rng))


def heap(rng: Random) -> Array:
    """Overlapping shapes of all sizes, whose statistics are close to those of photos."""
    picture = blank(SIZE, SIZE, any_color(rng))
    palette = [*two_colors(rng), *(any_color(rng) for _ in range(between(rng, 1, 12)))]
    count, boxy = int(log_uniform(rng, 20, 500)), pick(rng, (0.0, 0.5, 1.0))
    for radius in sorted(np.minimum(2.5 / rng.random(count) ** 0.7, 70), reverse=True):
        x, y = between(rng, 0, SIZE), between(rng, 0, SIZE)
        across, down = int(radius * rng.uniform(0.3, 2)) + 1, int(radius * rng.uniform(0.3, 2)) + 1
        color = pick(rng, palette)
        if chance(rng, boxy):
            outline = pick(rng, (cv2.FILLED, cv2.FILLED, cv2.FILLED, 1, 3))
            cv2.rectangle(picture, (x - across, y - down), (x + across, y + down), color, outline)
        else:
            angle = rng.uniform(0, 180)
            cv2.ellipse(picture, (x, y), (across, down), angle, 0, 360, color, -1, cv2.LINE_AA)
    return picture


def strokes(rng: Random) -> Array:
    """Branches, cables, spokes or grass."""
    picture = clouds(rng) if chance(rng, 0.5) else plain(rng)
    colors, spread = two_colors(rng), pick(rng, (0.03, 0.2, 3.0))
    for _ in range(int(log_uniform(rng, 8, 200))):
        angles = rng.normal(0, spread) + np.cumsum(rng.normal(0, min(spread, 0.4), 4))
        steps = np.stack([np.sin(angles), np.cos(angles)], 1) * log_uniform(rng, 4, 60)
        points = (rng.uniform(-30, SIZE, 2) + np.cumsum(steps, 0)).astype(np.int32)
        cv2.polylines(picture, [points], False, pick(rng, colors), between(rng, 1, 4), cv2.LINE_AA)
    return picture


def even_bars(rng: Random) -> Array:
    period = log_uniform(rng, 4, 40)
    wave = np.sin(np.arange(SIZE) * 2 * np.pi / period) + rng.uniform(-0.8, 0.8)
    return np.tile(to_coverage(wave * log_uniform(rng, 1, 8)), (SIZE, 1))


def stripes(rng: Random) -> Array:
    """Blinds, radiators and shirts: unlike a barcode's, these bars are evenly spaced."""
    return colorize(even_bars(rng), *two_colors(rng))


def fence(rng: Random) -> Array:
    bars = even_bars(rng)
    if chance(rng, 0.5):
        bars = np.maximum(bars, even_bars(rng).T)
    behind = pick(rng, (clouds, heap))(rng)
    cover = bars[..., None] / np.float32(255)
    return np.asarray((behind * (1 - cover) + cover * any_color(rng)).astype(np.uint8))


def weave(rng: Random) -> Array:
    """Grids, chessboards, dots and plaid."""
    columns = even_bars(rng)
    rows = np.ascontiguousarray((columns if chance(rng, 0.7) else even_bars(rng)).T)
    blends = (np.maximum(columns, rows), cv2.absdiff(columns, rows), columns // 2 + rows // 2)
    return colorize(pick(rng, blends), *two_colors(rng))


def tiles(rng: Random) -> Array:
    """Windows, keyboards and brick walls."""
    tile_color, joint_color = two_colors(rng)
    picture = blank(SIZE, SIZE, joint_color)
    width = int(log_uniform(rng, 7, 60))
    height = max(6, int(width * log_uniform(rng, 0.4, 2)))
    across, down = int(width * rng.uniform(0.45, 0.9)), int(height * rng.uniform(0.45, 0.9))
    stagger, variety = pick(rng, (0, 0, width // 2, width // 3)), pick(rng, (0, 0.2, 0.6))
    has_legends = width > 11 and chance(rng, 0.5)
    for row, top in enumerate(range(0, SIZE, height)):
        for left in range(-(row * stagger % width), SIZE, width):
            color = any_color(rng) if chance(rng, variety) else tile_color
            cv2.rectangle(picture, (left, top), (left + across, top + down), color, cv2.FILLED)
            if has_legends:
                origin = (left + across // 4, top + down * 3 // 4)
                size = min(across, down) / 45
                cv2.putText(picture, words(rng, 1), origin, 0, size, joint_color, 1, cv2.LINE_AA)
    return picture


def shelves(rng: Random) -> Array:
    """Book spines, planks and curtain folds: uneven bars, but in more than two tones."""
    picture = blank(SIZE, SIZE, any_color(rng, 0, 120))
    shelf_height, widest = pick(rng, (50, 85, 128, SIZE)), between(rng, 5, 24)
    raggedness = rng.uniform(0.05, 0.5)
    for bottom in range(shelf_height, SIZE + shelf_height, shelf_height):
        left = 0
        while left < SIZE:
            right = left + between(rng, 2, widest)
            top = bottom - int(shelf_height * (0.95 - raggedness * rng.random()))
            cv2.rectangle(picture, (left, top), (right, bottom), any_color(rng), cv2.FILLED)
            if chance(rng, 0.4):
                title = between(rng, top, bottom)
                cv2.rectangle(
                    picture, (left + 1, title), (right - 1, title + 9), any_color(rng), -1
                )
            left = right + between(rng, 1, 3)
    return picture


def text(rng: Random) -> Array:
    coverage = page(rng, SIZE, SIZE, int(log_uniform(rng, 6, 50)))
    if chance(rng, 0.3):
        coverage[:: between(rng, 12, 60)] = 255
        coverage[:, :: between(rng, 20, 120)] = 255
    return colorize(coverage, *two_colors(rng))


def sign(rng: Random) -> Array:
    """A few large characters, often light on a dark square like an ArUco marker."""
    legend = pick(rng, SIGNS) if chance(rng, 0.5) else words(rng, between(rng, 1, 4))
    inner = between(rng, 130, 240)
    coverage = np.zeros((SIZE, SIZE), np.uint8)
    start = (SIZE - inner) // 2
    glyphs = lettering(legend, pick(rng, FONTS[:2]), 96)
    coverage[start : start + inner, start : start + inner] = cv2.resize(glyphs, (inner, inner))
    return colorize(coverage, *two_colors(rng))


def framed(rng: Random) -> Array:
    """Pictures, screens and windows in a dark frame."""
    picture = pick(rng, (clouds, heap, plain, text, strokes))(rng)
    frame = any_color(rng, 0, 60)
    cv2.rectangle(picture, (0, 0), (SIZE, SIZE), frame, between(rng, 15, 90))
    if chance(rng, 0.4):
        across, down, thickness = between(rng, 1, 3), between(rng, 1, 3), between(rng, 4, 20)
        picture[:, np.arange(SIZE) % (SIZE // across) < thickness] = frame
        picture[np.arange(SIZE) % (SIZE // down) < thickness] = frame
    return picture


def chessboard(rng: Random) -> Array:
    """Calibration targets and tiled floors, with squares as large as a marker's modules."""
    across = between(rng, 3, 14)
    down = max(2, across + between(rng, -2, 2))
    squares = (np.indices((down, across)).sum(0) % 2 * 255).astype(np.uint8)
    coverage = cv2.resize(squares, (SIZE, SIZE), interpolation=cv2.INTER_NEAREST)
    return colorize(coverage, *two_colors(rng))


def cutouts(rng: Random) -> Array:
    """A few bold shapes in two tones: logos, pictograms, and furniture against a window."""
    coverage = np.zeros((SIZE, SIZE), np.uint8)
    if chance(rng, 0.25):
        coarse = rng.standard_normal((between(rng, 3, 10), between(rng, 3, 10)))
        coverage = to_coverage(cv2.resize(coarse, (SIZE, SIZE), interpolation=cv2.INTER_CUBIC) * 30)
    slant = pick(rng, (3, 60))
    for _ in range(between(rng, 2, 12)):
        sides = (log_uniform(rng, 12, 150), log_uniform(rng, 12, 150))
        shape = (rng.uniform(40, SIZE - 40, 2).tolist(), sides, rng.normal(0, slant))
        tone = pick(rng, (255, 255, 255, 0, between(rng, 0, 255)))
        if chance(rng, 0.4):
            cv2.ellipse(coverage, shape, tone, pick(rng, (cv2.FILLED, cv2.FILLED, 14)))
        else:
            outline = cv2.boxPoints(shape) + rng.normal(0, pick(rng, (0, 12)), (4, 2))
            cv2.fillPoly(coverage, [outline.astype(np.int32)], tone)
    return colorize(coverage, *two_colors(rng))


def weather(rng: Random, picture: Array) -> Array:
    """Bends and stains a pattern, since few real ones are perfect."""
    if chance(rng, 0.3):
        bend = rng.normal(0, rng.uniform(1, 8), (5, 5, 2))
        shift = cv2.resize(bend, (SIZE, SIZE), interpolation=cv2.INTER_CUBIC)
        x, y = (np.indices((SIZE, SIZE))[::-1] + shift.transpose(2, 0, 1)).astype(np.float32)
        picture = cv2.remap(picture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    if chance(rng, 0.5):
        stain = noise_field(rng)[..., None] * rng.uniform(3, 28)
        picture = np.clip(picture + stain, 0, 255).astype(np.uint8)
    return picture


Painter = Callable[[Random], Array]
SURFACES: tuple[Painter, ...] = (plain, plain, clouds, clouds, clouds, heap, heap, heap, strokes)
PATTERNS: tuple[Painter, ...] = (animal_stripes, stripes, fence, weave, tiles, tiles, shelves, text)
EMBLEMS: tuple[Painter, ...] = (sign, sign, framed, framed, chessboard, cutouts, cutouts)
PAINTERS = SURFACES + PATTERNS + EMBLEMS


@functools.lru_cache(maxsize=TEXTURES_PER_SEED)
def numbered_texture(seed: int, number: int) -> Array:
    rng = np.random.default_rng([seed, number, SIZE])
    return weather(rng, PAINTERS[number % len(PAINTERS)](rng))


def any_texture(rng: Random, seed: int, kinds: tuple[Painter, ...] = PAINTERS) -> Array:
    """One of the seed's stock of textures. It is shared, so callers must not draw on it."""
    variant = int(rng.integers(TEXTURES_PER_SEED // len(PAINTERS)))
    return numbered_texture(seed, variant * len(PAINTERS) + PAINTERS.index(pick(rng, kinds)))
