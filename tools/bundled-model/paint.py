"""Colours and lettering. Pictures are 8-bit RGB throughout."""

import functools
import string

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from common import Array, Random, between, chance, pick

Color = tuple[int, int, int]

FONTS = tuple(
    f"DejaVu{family}{weight}.ttf"
    for family in ("Sans", "SansMono", "Serif")
    for weight in ("", "-Bold")
)
# Box-drawing characters, dingbats and other signs, many of them square and code-like.
SIGNS = [chr(point) for point in (*range(0x2550, 0x256D), *range(0x25A0, 0x2690))]


def any_color(rng: Random, darkest: float = 0, lightest: float = 255) -> Color:
    """Mostly muted, as the colours in photos are."""
    tint = rng.normal(0, pick(rng, (3, 12, 25, 60)), 3)
    red, green, blue = np.clip(rng.uniform(darkest, lightest) + tint - tint.mean(), 0, 255)
    return int(red), int(green), int(blue)


def ink_and_paper(rng: Random) -> tuple[Color, Color]:
    if chance(rng, 0.6):
        ink, paper = between(rng, 0, 50), between(rng, 205, 255)
        return (ink, ink, ink), (paper, paper, paper)
    return any_color(rng, 0, 70), any_color(rng, 170, 255)


def two_colors(rng: Random) -> tuple[Color, Color]:
    first, second = ink_and_paper(rng) if chance(rng, 0.55) else (any_color(rng), any_color(rng))
    return (first, second) if chance(rng, 0.6) else (second, first)


def blank(width: int, height: int, color: Color) -> Array:
    picture = np.empty((height, width, 3), np.uint8)
    cv2.rectangle(picture, (0, 0), (width, height), color, cv2.FILLED)
    return picture


def colorize(coverage: Array, ink: Color, paper: Color) -> Array:
    """Turns ink coverage (0 to 255) into a picture."""
    ramp = np.linspace(paper, ink, 256).astype(np.uint8).reshape(256, 1, 3)
    return np.asarray(cv2.applyColorMap(coverage, ramp))


@functools.cache
def load_font(name: str, size: int) -> ImageFont.FreeTypeFont:
    try:
        return ImageFont.truetype(name, size, layout_engine=ImageFont.Layout.BASIC)
    except OSError as error:
        raise OSError(f"cannot load {name}: install the DejaVu fonts") from error


def lettering(text: str, font_name: str, size: int) -> Array:
    """The ink coverage of one line, cropped to its ink."""
    font = load_font(font_name, size)
    left, top, right, bottom = font.getbbox(text)
    image = Image.new("L", (max(1, int(right - left)), max(1, int(bottom - top))))
    ImageDraw.Draw(image).text((-left, -top), text, fill=255, font=font)
    return np.array(image)


def words(rng: Random, length: int) -> str:
    letters = pick(rng, (string.ascii_lowercase, string.ascii_uppercase, string.digits + "Il1|"))
    return "".join(" " if chance(rng, 0.15) else pick(rng, letters) for _ in range(length))


@functools.cache
def text_line(number: int) -> Array:
    """One of a stock of long lines; setting type anew for every picture is too slow."""
    rng = np.random.default_rng(number)
    return lettering("M" + words(rng, 90), pick(rng, FONTS), 28)


def write_line(rng: Random, coverage: Array, left: int, top: int, width: int, height: int) -> None:
    """Fills a rectangle of a coverage picture with one line of text."""
    target = coverage[top : top + height, left : left + width]
    if target.size == 0:
        return
    line = text_line(between(rng, 0, 299))
    wanted = line.shape[0] * target.shape[1] / height * rng.uniform(0.8, 1.8)
    span = int(np.clip(wanted, 1, line.shape[1]))
    start = between(rng, 0, line.shape[1] - span)
    piece = line[:, start : start + span]
    target[:] = cv2.resize(piece, target.shape[::-1], interpolation=cv2.INTER_AREA)


def page(rng: Random, width: int, height: int, line_height: int) -> Array:
    """The ink coverage of a page of text with a few headings."""
    coverage = np.zeros((height, width), np.uint8)
    leading = rng.uniform(1.0, 1.7)
    top = between(rng, 0, line_height)
    while top < height:
        size = line_height * (between(rng, 2, 3) if chance(rng, 0.1) else 1)
        write_line(rng, coverage, width // 30, top, int(width * rng.uniform(0.6, 0.95)), size)
        top += int(size * leading) + 1
    return coverage
