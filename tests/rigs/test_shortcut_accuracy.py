"""What the boards' shorter ways of preprocessing do to mAP.

Each photo is enlarged to a camera's NV12 frame, and the emulated kernels bring it to the model's
size. The model then runs here, on pictures that need no more scaling.
"""

import json
import os
import struct
import subprocess
from pathlib import Path

import cores
import numpy as np
import pytest
from PIL import Image

import downloads
from toolbox import answer

MOST_LOSS = 0.3
MODELS = {"yolox_nano": 416, "yolov8n_int8": 640}
BT709 = np.array([[0.2126, 0.7152, 0.0722], [-0.1146, -0.3854, 0.5], [0.5, -0.4542, -0.0458]])


def nv12_of(photo, size):
    matrix = np.c_[BT709 * np.array([[219], [224], [224]]) / 255, [16, 128, 128]]
    y, u, v = photo.convert("RGB", tuple(matrix.flat)).split()
    half = size[0] // 2, size[1] // 2
    chroma = np.dstack([np.asarray(plane.resize(half, Image.BICUBIC)) for plane in (u, v)])
    return y.resize(size, Image.BICUBIC).tobytes() + chroma.tobytes()


class Frames:
    """The photos as input for npu-resize, and their truth at the size that they get."""

    def __init__(self, coco, side, ratio, folder):
        self.path = folder / "frames"
        self.truth = json.loads((coco / "instances_val2017_subset.json").read_text())
        scales = {}
        with self.path.open("wb") as frames:
            for picture in self.truth["images"]:
                photo = Image.open(coco / "val2017" / picture["file_name"]).convert("RGB")
                size = [2 * round(length * side / max(photo.size) / 2) for length in photo.size]
                large = [2 * round(length * ratio / 2) for length in size]
                frames.write(struct.pack("<4i", *large, *size) + nv12_of(photo, large))
                scales[picture["id"]] = np.tile(np.divide(size, photo.size), 2)
                picture.update(width=size[0], height=size[1], file_name=f"{picture['id']}.png")
        for thing in self.truth["annotations"]:
            thing["bbox"] = (scales[thing["image_id"]] * thing["bbox"]).tolist()

    def score(self, model, core, emulator, way, folder):
        """Returns the name of the kernels, and mAP50-95."""
        folder.mkdir()
        with self.path.open("rb") as frames:
            command = core.launch(emulator, ["npu-resize", way], folder)
            done = subprocess.run(command, stdin=frames, capture_output=True, check=True)
        pixels = memoryview(done.stdout)
        for picture in self.truth["images"]:
            size = picture["width"], picture["height"]
            image = Image.frombytes("RGB", size, bytes(pixels[: 3 * size[0] * size[1]]))
            image.save(folder / picture["file_name"], compress_level=0)
            pixels = pixels[3 * size[0] * size[1] :]
        (folder / "truth.json").write_text(json.dumps(self.truth))
        report = answer("eval", model, folder / "truth.json")
        for picture in folder.glob("*.png"):
            picture.unlink()
        return done.stderr.decode(), report["ap"]


@pytest.mark.parametrize("ratio", [2, 3, 1920 / 608], ids=["2", "3", "3.16"])
@pytest.mark.parametrize("name", MODELS)
def test_shortcuts_keep_the_map(name, ratio, tmp_path):
    if not os.environ.get("GST_NPU_TEST_DATA"):
        pytest.skip("GST_NPU_TEST_DATA is not set")
    downloads.need("apt-get", "qemu-aarch64", "qemu-riscv64")
    data = Path(os.environ["GST_NPU_TEST_DATA"])
    model = data / f"cpu/{name}.onnx"
    frames = Frames(data / "coco", MODELS[name], ratio, tmp_path)
    _, plain = frames.score(model, cores.A53, cores.A53.emulator, "plain", tmp_path / "plain")
    ways = [
        (cores.A53, cores.A53.emulator),
        (cores.C906, cores.C906.emulator),
        (cores.C906V, cores.draft_vector_emulator()),
    ]
    scores = dict(
        frames.score(model, core, emulator, "shortcut", tmp_path / core.name)
        for core, emulator in ways
    )
    frames.path.unlink()
    print(f"{name} at {ratio:.2f}: plain {plain:.2f}", *(f"{k} {v:.2f}" for k, v in scores.items()))
    assert list(scores) == ["NEON", "scalar", "XTheadVector"]
    # The quantised model gains up to 0.4 on so few photos, which is no fault.
    assert min(scores.values()) > plain - MOST_LOSS
