"""Draws varied batches from a moving window of scenes, which a second process generates."""

import itertools
import multiprocessing
from collections import deque
from collections.abc import Iterator

import cv2
import numpy as np

from clutter import make_clutter
from common import INPUT_HEIGHT, INPUT_WIDTH, TRAINING_SEED, Array, Random, chance, letterbox
from phases import Phase
from scenes import MOST_CODES, Scene, make_scene

Example = tuple[Array, Array]
BATCH_SIZE = 16
LARGEST_SHIFT = 6
# A scene costs more to make than to learn from, so each one is drawn about eight times.
NEW_SCENES_PER_STEP = 2
FIRST_WINDOW, WIDEST_WINDOW = 400, 8000
LOOKAHEAD = 200
SCENES_PER_CLUTTER = 3


def make_example(phase: Phase, index: int) -> Example:
    number = phase.first_scene + index
    if phase.has_clutter and index % SCENES_PER_CLUTTER == 0:
        scene = Scene(make_clutter(TRAINING_SEED, number), [])
    else:
        scene = make_scene(TRAINING_SEED, number)
    fitted = letterbox(scene.frame)
    labels = np.full((MOST_CODES, 5), -1, np.float32)
    for row, label in zip(labels, scene.labels, strict=False):
        row[:] = label.class_id, *(label.box * fitted.scale + fitted.offset)
    return fitted.pixels, labels


def examples_from(phase: Phase, index: int) -> Iterator[Example]:
    """The phase's examples from this one on. Unlike Pool.imap, it runs only a little ahead."""
    with multiprocessing.get_context("spawn").Pool(1, cv2.setNumThreads, (0,)) as pool:
        orders = (pool.apply_async(make_example, (phase, each)) for each in itertools.count(index))
        pending = deque(itertools.islice(orders, LOOKAHEAD))
        for order in orders:
            pending.append(order)
            yield pending.popleft().get()


def vary(rng: Random, example: Example) -> Example:
    """Mirrors, shifts and recolours. Resampling would smooth away the aliasing."""
    pixels, labels = example[0], example[1].copy()
    if chance(rng, 0.5):
        pixels = cv2.flip(pixels, 1)
        labels[:, [1, 3]] = INPUT_WIDTH - labels[:, [3, 1]]
    if chance(rng, 0.5):
        pixels = cv2.flip(pixels, 0)
        labels[:, [2, 4]] = INPUT_HEIGHT - labels[:, [4, 2]]

    padded = cv2.copyMakeBorder(pixels, *(LARGEST_SHIFT,) * 4, cv2.BORDER_REPLICATE)
    left, top = rng.integers(0, 2 * LARGEST_SHIFT + 1, 2)
    pixels = padded[top : top + INPUT_HEIGHT, left : left + INPUT_WIDTH]
    shifted = labels[:, 1:] + (LARGEST_SHIFT - left, LARGEST_SHIFT - top) * 2
    labels[:, 1:] = np.clip(shifted, 0, (INPUT_WIDTH, INPUT_HEIGHT) * 2)

    saturation = 0.0 if chance(rng, 0.1) else rng.uniform(0.5, 1.3)
    mix = np.eye(3)[rng.permutation(3)] * saturation + (1 - saturation) / 3
    contrast = rng.uniform(0.7, 1.25)
    brightness = np.full(3, 114 * (1 - contrast) + rng.uniform(-20, 20))
    return cv2.transform(pixels, np.column_stack([mix * contrast, brightness])), labels


def batches(phase: Phase, first_step: int) -> Iterator[Example]:
    """A batch depends only on its step's number, so a resumed run sees the same ones."""
    known = FIRST_WINDOW + (first_step - phase.steps.start) * NEW_SCENES_PER_STEP
    oldest = max(0, known - WIDEST_WINDOW)
    source = examples_from(phase, oldest)
    window = deque(itertools.islice(source, known - oldest), WIDEST_WINDOW)
    for step in range(first_step, phase.steps.stop):
        rng = np.random.default_rng([TRAINING_SEED, step, BATCH_SIZE])
        window.extend(itertools.islice(source, NEW_SCENES_PER_STEP))
        varied = [vary(rng, window[index]) for index in rng.integers(len(window), size=BATCH_SIZE)]
        yield np.stack([pixels for pixels, _ in varied]), np.stack([rows for _, rows in varied])
