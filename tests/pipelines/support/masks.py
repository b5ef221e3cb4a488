"""Reads published masks, by the manual's account of their run lengths."""

import numpy as np


def pixels_of(mask, frame):
    """The class of each pixel of the frame. Outside the mask's box it is 0."""
    cells = np.repeat(mask["runs"][::2], mask["runs"][1::2]).reshape(mask["height"], mask["width"])

    def cells_along(pixels, start, end, count):
        share = (np.arange(pixels) + 0.5 - start) / max(end - start, 1e-6)
        return np.clip(np.floor(share * count), -1, count).astype(int) + 1

    x1, y1, x2, y2 = mask["box"]
    rows = cells_along(frame["height"], y1, y2, mask["height"])
    columns = cells_along(frame["width"], x1, x2, mask["width"])
    return np.pad(cells.astype(np.uint8), 1)[rows][:, columns]
