"""Draws Chinese number plates with made-up numbers, on the back of a plain car."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont

FONT = Path("/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc")
SIZE = (440, 140)
BLUE = (10, 60, 170)


def plate(number):
    if not FONT.exists():
        pytest.skip("fonts-noto-cjk is not installed")
    picture = Image.new("RGB", SIZE, BLUE)
    ImageDraw.Draw(picture).rounded_rectangle((3, 3, 436, 136), 8, outline="white", width=3)
    font = ImageFont.truetype(str(FONT), 160)
    for place, letter in enumerate(number):
        mask = Image.new("L", (240, 240))
        ImageDraw.Draw(mask).text((20, 0), letter, 255, font, stroke_width=2)
        width = 14 if letter == "1" else 45
        left = 15 + 57 * place + 22 * (place > 1) + (45 - width) // 2
        picture.paste("white", (left, 25), mask.crop(mask.getbbox()).resize((width, 90)))
    ImageDraw.Draw(picture).ellipse((129, 65, 139, 75), "white")
    return picture


def car(number):
    picture = Image.new("RGB", (1280, 720), (120, 122, 118))
    draw = ImageDraw.Draw(picture)
    for left in (340, 840):
        draw.rectangle((left, 540, left + 100, 660), (20, 20, 20))
    draw.polygon([(430, 110), (850, 110), (930, 290), (350, 290)], (190, 192, 196))
    draw.polygon([(450, 130), (830, 130), (885, 270), (395, 270)], (35, 45, 55))
    draw.rounded_rectangle((310, 280, 970, 590), 50, (200, 202, 206))
    draw.rectangle((320, 520, 960, 580), (50, 50, 52))
    for left in (325, 815):
        draw.rounded_rectangle((left, 330, left + 140, 390), 15, (170, 20, 20))
    picture.paste(plate(number).resize((220, 70), Image.LANCZOS), (530, 400))
    return picture


def photo(number, degrees=0, seed=0):
    """With a camera's blur and noise."""
    turned = car(number).rotate(degrees, Image.BICUBIC, fillcolor=(120, 122, 118))
    pixels = np.asarray(turned.filter(ImageFilter.GaussianBlur(0.8)), float)
    pixels += np.random.default_rng(seed).normal(0, 4, pixels.shape)
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
