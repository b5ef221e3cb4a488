"""Renders the demo clip, which loops without a jump, and encodes it with GStreamer."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from common import Array, Label
from projection import bounds, corners, pose
from props import Prop, desk, marker_card, packet, phone
from scenes import Scene

WIDTH, HEIGHT = 640, 360
FRAME_RATE, FRAME_COUNT = 30, 90
OVERSAMPLING = 2
BITS_PER_SECOND = 700_000


@dataclass(frozen=True)
class Orbit:
    """A prop's closed path. Lengths are in the clip's pixels, and angles in radians."""

    prop: Prop
    centre: tuple[float, float]
    radii: tuple[float, float]
    width: float
    roll: float
    phase: float

    def homography(self, number: int) -> Array:
        """From the prop's pixels to the clip's, in this frame."""
        angle = 2 * np.pi * number / FRAME_COUNT + self.phase
        x, y = np.add(self.centre, np.multiply(self.radii, (np.cos(angle), np.sin(angle))))
        size = self.width * (1 + 0.07 * np.sin(angle + 1))
        tilt = 0.2 * np.array([np.sin(angle + 2), np.cos(angle)])
        down, across = self.prop.pixels.shape[:2]
        to_plane = np.array([[1, 0, -across / 2], [0, 1, -down / 2], [0, 0, across]])
        return np.asarray(pose((x, y), size, self.roll * np.sin(angle - 0.7), tilt) @ to_plane)


def lay_over(canvas: Array, prop: Prop, homography: Array) -> None:
    """Blends a prop and its soft shadow into the oversampled canvas."""
    # OpenCV counts from a pixel's centre, and the labels from its corner.
    to_corner = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
    enlarge = np.diag([OVERSAMPLING, OVERSAMPLING, 1])
    transform = np.linalg.inv(to_corner) @ enlarge @ homography @ to_corner
    layer = cv2.warpPerspective(prop.pixels, transform, canvas.shape[1::-1]).astype(np.float32)
    alpha = layer[..., 3] / 255
    shadow = cv2.stackBlur(np.roll(alpha, (18, 12), (0, 1)), (61, 61))
    canvas *= ((1 - 0.5 * shadow) * (1 - alpha))[..., None]
    canvas += layer[..., :3] * alpha[..., None]


def render() -> list[Scene]:
    orbits = (
        Orbit(phone(), centre=(118, 180), radii=(20, 22), width=138, roll=0.16, phase=0),
        Orbit(packet(), centre=(334, 176), radii=(16, -40), width=172, roll=-0.14, phase=0.8),
        Orbit(marker_card(), centre=(536, 180), radii=(14, 85), width=112, roll=0.5, phase=1.2),
    )
    backdrop = desk(WIDTH * OVERSAMPLING, HEIGHT * OVERSAMPLING)
    scenes = []
    for number in range(FRAME_COUNT):
        canvas, labels = backdrop.copy(), []
        for orbit in orbits:
            homography = orbit.homography(number)
            lay_over(canvas, orbit.prop, homography)
            labels.append(Label(orbit.prop.class_id, bounds(corners(homography, orbit.prop.code))))
        frame = cv2.resize(canvas, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
        scenes.append(Scene(cv2.convertScaleAbs(frame), labels))
    return scenes


def write_webm(path: Path, scenes: list[Scene]) -> None:
    pipeline = (
        f"fdsrc ! rawvideoparse format=rgb width={WIDTH} height={HEIGHT} framerate={FRAME_RATE}/1"
        " ! videoconvert ! video/x-raw,format=I420,colorimetry=bt601"
        f" ! vp8enc target-bitrate={BITS_PER_SECOND} deadline=0 threads=1 ! webmmux ! filesink"
    )
    frames = b"".join(scene.frame.tobytes() for scene in scenes)
    command = ["gst-launch-1.0", "-q", *pipeline.split(), f"location={path}"]
    subprocess.run(command, input=frames, check=True)
