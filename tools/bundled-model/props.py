"""The desk of the demo clip, and the three things that move over it."""

from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image, ImageDraw

from common import ARUCO_MARKER, BARCODE, CLIP_SEED, QR_CODE, Array, Box
from paint import Color, load_font
from symbols import encode
from textures import noise_field

INK, PAPER = (24, 26, 32), (248, 247, 242)


@dataclass(frozen=True)
class Prop:
    """RGBA artwork, and where its code lies in it."""

    pixels: Array
    class_id: int
    code: Box


class Card:
    def __init__(self, width: int, height: int, radius: int, color: Color) -> None:
        self.image = Image.new("RGBA", (width, height), (*color, 0))
        self.draw = ImageDraw.Draw(self.image)
        self.draw.rounded_rectangle((0, 0, width - 1, height - 1), radius, color)

    def caption(self, text: str, middle: int, size: int, color: Color) -> None:
        font = load_font("DejaVuSans-Bold.ttf", size)
        self.draw.text((self.image.width / 2, middle), text, color, font, anchor="mm")

    def with_code(self, class_id: int, modules: Array, top: int, size: tuple[int, int]) -> Prop:
        mask = Image.fromarray(modules * np.uint8(255)).resize(size, Image.Resampling.NEAREST)
        left = (self.image.width - size[0]) // 2
        self.draw.bitmap((left, top), mask, INK)
        return Prop(np.array(self.image), class_id, (left, top, left + size[0], top + size[1]))


def phone() -> Prop:
    card = Card(300, 580, 44, (22, 23, 28))
    card.draw.rounded_rectangle((12, 12, 287, 567), 34, (36, 99, 214))
    card.draw.rounded_rectangle((112, 24, 188, 44), 10, (22, 23, 28))
    card.caption("Your ticket", 100, 32, PAPER)
    card.draw.rounded_rectangle((26, 160, 273, 407), 16, PAPER)
    card.caption("Row 7, seat 12", 455, 22, PAPER)
    card.draw.rounded_rectangle((100, 548, 200, 553), 3, PAPER)
    return card.with_code(QR_CODE, encode("QRCode", "gst-npu", version=2), 184, (200, 200))


def packet() -> Prop:
    card = Card(380, 460, 12, (214, 72, 48))
    card.draw.ellipse((150, 26, 230, 106), (250, 196, 70))
    card.caption("OAT FLAKES", 144, 44, PAPER)
    card.caption("wholegrain, 500 g", 188, 22, (255, 222, 170))
    card.draw.rounded_rectangle((22, 226, 357, 438), 10, PAPER)
    # The prefix 20 is for use inside a shop, so this number is no real product's.
    card.caption("2 012345 678903", 416, 26, INK)
    return card.with_code(BARCODE, encode("EAN13", "2012345678903")[:1], 248, (285, 148))


def marker_card() -> Prop:
    card = Card(260, 300, 14, PAPER)
    card.caption("DOCK 23", 260, 28, INK)
    dictionary = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_6X6_250)
    modules = np.asarray(cv2.aruco.generateImageMarker(dictionary, 23, 8) == 0, np.uint8)
    return card.with_code(ARUCO_MARKER, modules, 34, (192, 192))


def desk(width: int, height: int) -> Array:
    """Wooden planks under a lamp, as floating-point RGB."""
    rng = np.random.default_rng(CLIP_SEED)
    planks = []
    for _ in range(4):
        figure = cv2.resize(noise_field(rng, 12).T, (width, height // 4))
        fibres = cv2.resize(rng.standard_normal((height // 12, 10)), (width, height // 4))
        shade = rng.uniform(0.93, 1.05) + 0.04 * figure + 0.025 * fibres
        shade[:3] *= 0.65
        planks.append(shade)
    y, x = np.indices((height, width))
    lamp = 1.05 - 0.7 * (x / width - 0.45) ** 2 - 0.5 * (y / height - 0.4) ** 2
    return np.asarray((np.vstack(planks) * lamp)[..., None] * (192, 150, 106), np.float32)
