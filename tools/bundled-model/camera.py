"""What light, a lens and a sensor do to a scene."""

import functools

import cv2
import numpy as np

from common import INPUT_WIDTH, Array, Random, between, chance, log_uniform


def smooth_map(frame: Array, coarse: Array) -> Array:
    levels = np.clip(coarse, 0, 255).astype(np.uint8)
    return np.asarray(cv2.resize(levels, (frame.shape[1], frame.shape[0])))


def light(rng: Random, frame: Array) -> Array:
    """Uneven light, a colour cast and sometimes a hard shadow."""
    coarse = 1 + rng.normal(0, rng.uniform(0.02, 0.2), (between(rng, 2, 5), between(rng, 2, 6)))
    gain: Array = cv2.resize(coarse, (64, 48), interpolation=cv2.INTER_CUBIC)
    if chance(rng, 0.2):
        shadow = np.ones_like(gain)
        outline = rng.integers(-20, 84, (3, 2)).astype(np.int32)
        cv2.fillConvexPoly(shadow, outline, rng.uniform(0.45, 0.8))
        gain = gain * shadow
    gains = smooth_map(frame, gain[..., None] * rng.normal(1, 0.05, 3) * 128)
    return np.asarray(cv2.multiply(frame, gains, scale=rng.uniform(0.55, 1.2) / 128))


def glare(rng: Random, frame: Array) -> Array:
    y, x = np.indices((48, 64))
    across = (x - rng.uniform(0, 64)) / log_uniform(rng, 2, 25)
    down = (y - rng.uniform(0, 48)) / log_uniform(rng, 2, 25)
    spot = np.exp(-(across**2) - down**2) * rng.uniform(50, 170)
    return np.asarray(cv2.add(frame, smooth_map(frame, np.dstack([spot] * 3))))


def tone(rng: Random, frame: Array) -> Array:
    haze = rng.uniform(0, 70) if chance(rng, 0.35) else 0.0
    curve = haze + (255 - haze) * np.linspace(0, 1, 256) ** log_uniform(rng, 0.7, 1.4)
    return np.asarray(cv2.LUT(frame, curve.astype(np.uint8)))


def blur(rng: Random, frame: Array) -> Array:
    input_pixel = max(frame.shape) / INPUT_WIDTH
    if chance(rng, 0.12):
        reach = between(rng, 1, 2 * input_pixel)
        streak = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
        start = between(rng, 0, 2 * reach)
        cv2.line(streak, (0, start), (2 * reach, 2 * reach - start), 1.0)
        streak = streak.T.copy() if chance(rng, 0.5) else streak
        return np.asarray(cv2.filter2D(frame, -1, streak / streak.sum()))
    if chance(rng, 0.35):
        return frame
    soft = cv2.GaussianBlur(frame, (0, 0), log_uniform(rng, 0.25, 1.1) * input_pixel)
    if chance(rng, 0.2):
        # Cameras sharpen, which leaves halos at edges.
        return np.asarray(cv2.addWeighted(frame, 1.7, soft, -0.7, 0))
    return np.asarray(soft)


@functools.cache
def grain_stock() -> Array:
    """Noise around 128 with a deviation of 32, larger than any frame."""
    grain = np.random.default_rng(0).normal(128, 32, (1400, 1400, 3))
    return np.asarray(np.clip(grain, 0, 255).astype(np.uint8))


def add_grain(rng: Random, frame: Array) -> Array:
    height, width = frame.shape[:2]
    stock = grain_stock()
    top, left = between(rng, 0, len(stock) - height), between(rng, 0, len(stock) - width)
    weight = log_uniform(rng, 1, 14) / 32
    grain = stock[top : top + height, left : left + width]
    return np.asarray(cv2.addWeighted(frame, 1, grain, weight, -128 * weight))


def compress(rng: Random, frame: Array) -> Array:
    _, data = cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, between(rng, 25, 90)])
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR))


def photograph(rng: Random, frame: Array) -> Array:
    steps = ((light, 0.9), (glare, 0.3), (tone, 0.7), (blur, 1), (add_grain, 0.7), (compress, 0.4))
    for step, probability in steps:
        if chance(rng, probability):
            frame = step(rng, frame)
    return frame
