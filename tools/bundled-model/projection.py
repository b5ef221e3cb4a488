"""Puts flat artwork into a frame, in perspective. Coordinates count from a pixel's corner."""

import cv2
import numpy as np

from common import Array, Box, to_box
from stickers import Artwork


def pose(centre: tuple[float, float], size: float, roll: float, tilt: Array) -> Array:
    """The homography from the artwork's plane to the frame.

    `tilt` turns the plane about its two axes; the camera is three code widths away.
    """
    rotation = cv2.Rodrigues(np.array([0, 0, roll], float))[0]
    rotation = rotation @ cv2.Rodrigues(np.array([tilt[0], tilt[1], 0], float))[0]
    distance = 3.0
    plane = np.column_stack([rotation[:, 0], rotation[:, 1], (0, 0, distance)])
    focal = size * distance
    return np.asarray(np.array([[focal, 0, centre[0]], [0, focal, centre[1]], [0, 0, 1]]) @ plane)


def corners(homography: Array, extent: Box) -> Array:
    left, top, right, bottom = extent
    points = np.array([[left, top, 1], [right, top, 1], [right, bottom, 1], [left, bottom, 1]])
    projected = points @ homography.T
    return np.asarray(projected[:, :2] / projected[:, 2:], np.float32)


def bounds(points: Array) -> Box:
    return to_box(np.concatenate([points.min(0), points.max(0)]))


def clip_box(box: Box, width: int, height: int) -> Box:
    return to_box(np.clip(box, 0, (width, height, width, height)))


def paste(frame: Array, artwork: Artwork, homography: Array) -> None:
    quad = corners(homography, artwork.extent)
    visible = clip_box(bounds(quad), frame.shape[1], frame.shape[0])
    left, top, right, bottom = (round(value) for value in visible)
    if right <= left or bottom <= top:
        return
    pixels = artwork.pixels
    # A sensor averages over each pixel, so artwork is filtered before it is shrunk.
    wanted = np.maximum(2, np.linalg.norm(quad[[1, 3]] - quad[0], axis=1) * 1.2).astype(int)
    if wanted[0] < pixels.shape[1] and wanted[1] < pixels.shape[0]:
        pixels = cv2.resize(pixels, (wanted[0], wanted[1]), interpolation=cv2.INTER_AREA)
    source = corners(np.eye(3), (0, 0, pixels.shape[1], pixels.shape[0])) - 0.5
    target = (quad - (left + 0.5, top + 0.5)).astype(np.float32)
    region = frame[top:bottom, left:right]
    warped = cv2.warpPerspective(
        pixels,
        cv2.getPerspectiveTransform(source, target),
        (right - left, bottom - top),
        borderMode=cv2.BORDER_REPLICATE,
    )
    mask = np.zeros(region.shape[:2], np.uint8)
    cv2.fillConvexPoly(mask, np.rint(target * 16).astype(np.int32), 255, shift=4)
    cv2.copyTo(warped, mask, region)
