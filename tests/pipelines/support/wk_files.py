"""Makes .wk files for the NNIE stand-in.

As a program, it writes the bundled model's .wk into the folder given.
"""

import shutil
import struct
import sys
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[3]

# The mapper's image_type.
S32, U8, YVU420, YVU422 = 0, 1, 3, 5


@dataclass
class Node:
    name: str
    shape: tuple[int, int, int]
    """C, H, W."""
    image_type: int = S32
    is_vector: bool = False

    def record(self, is_input: bool) -> bytes:
        channels, height, width = self.shape
        fields = (height, width, channels, self.is_vector == is_input, self.image_type)
        return struct.pack("<3I2H32s16x", *fields, self.name.encode()[:31])


@dataclass
class Segment:
    inputs: list[Node]
    outputs: list[Node]
    twin: dict[str, object] = field(default_factory=dict)
    """Keys of the mapper's .cfg, the network's file first. They stand in for the instructions."""
    net_type: int = 0


def mapper_config(keys: Mapping[str, object]) -> str:
    return "".join(f"[{key}] {value}\n" for key, value in keys.items())


def with_crc(content: bytes) -> bytes:
    start, size = struct.unpack_from("<2I", content, 52)
    return struct.pack("<I", zlib.crc32(content[4 : start + size], 0xFFFFFFFF)) + content[4:]


def write_wk(
    path: Path,
    segments: list[Segment],
    *,
    minor: int = 2,
    temp_size: int = 4096,
    weights_size: int = 4096,
) -> Path:
    """A file for NNIE 1.`minor` with real tables and no weights, so no chip can run it."""
    table, parameters, layers = b"", bytes(weights_size), b""
    for segment in segments:
        instructions = mapper_config(segment.twin).encode() or b"none"
        counts = (segment.net_type, len(segment.inputs), len(segment.outputs))
        table += struct.pack("<3B5x2I", *counts, len(parameters), len(instructions))
        table += b"".join(node.record(is_input=True) for node in segment.inputs)
        table += b"".join(node.record(is_input=False) for node in segment.outputs)
        parameters += instructions + bytes(16 - len(instructions) % 16)
        for _ in segment.outputs:
            layers += struct.pack("<17xB8xH20x", 1, len(layers) // 48)

    header = bytearray(192)
    struct.pack_into("<2I4B", header, 8, len(header), temp_size, 1, 1, 1, minor)
    start = len(header) + len(table)
    struct.pack_into("<3Bx2I", header, 48, 0, len(segments), 16, start, len(parameters))
    struct.pack_into("<2I", header, 176, len(parameters), len(layers))
    path.write_bytes(with_crc(bytes(header) + table + parameters + layers))
    return path


def bundled_wk(folder: Path, image_type: int = U8, minor: int = 2) -> Path:
    twin = SOURCE / "pipelines/models/codes.onnx"
    outputs = [
        Node(f"{role}{stride}", (channels, 256 // stride, 320 // stride))
        for stride in (8, 16, 32)
        for role, channels in (("boxes", 4), ("scores", 3))
    ]
    config = {"caffemodel_file": twin, "RGB_order": "RGB", "norm_type": 3, "data_scale": 1 / 255}
    segment = Segment([Node("images", (3, 256, 320), image_type)], outputs, config)
    shutil.copy(f"{twin}.modelinfo", folder / "codes.wk.modelinfo")
    return write_wk(folder / "codes.wk", [segment], minor=minor)


def caffe_twin(path: Path, inputs: list[Node], *layers: str) -> dict[str, object]:
    """A network of layers that need no weights."""
    text = ""
    for node in inputs:
        sizes = " ".join(f"dim: {size}" for size in (1, *node.shape))
        text += f'input: "{node.name}"\ninput_shape {{ {sizes} }}\n'
    path.write_text(text + "".join(layers))
    return {"prototxt_file": path}


def layer(kind: str, top: str, *bottoms: str, settings: str = "") -> str:
    sources = " ".join(f'bottom: "{bottom}"' for bottom in bottoms)
    return f'layer {{ name: "{top}" type: "{kind}" top: "{top}" {sources} {settings} }}\n'


def pooling(top: str, bottom: str, size: int) -> str:
    settings = f"pooling_param {{ pool: AVE kernel_size: {size} stride: {size} }}"
    return layer("Pooling", top, bottom, settings=settings)


def colour_wk(folder: Path, width: int, height: int, image_type: int = U8) -> Path:
    """Segments a picture by its strongest colour: blue is class 0, green 1 and red 2."""
    picture = Node("data", (3, height, width), image_type)
    twin = caffe_twin(folder / "colour.prototxt", [picture], layer("ReLU", "planes", "data"))
    return write_wk(
        folder / "colour.wk", [Segment([picture], [Node("planes", picture.shape)], twin)]
    )


if __name__ == "__main__":
    print(bundled_wk(Path(sys.argv[1])))
