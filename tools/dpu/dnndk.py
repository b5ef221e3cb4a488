"""Writes DNNDK's kind of ELF file, with an xmodel in place of machine code: for the stand-in."""

import math
import struct
from collections.abc import Mapping, Sequence

from xmodel import Graph, Op

ABI_1_0, ABI_1_6, ABI_2_1 = 0x10000, 0x10006, 0x20001
INNER, INPUT, OUTPUT = 1, 2, 4
NOT_LAYERS = {"data-fix", "const-fix", "upload", "download", "fix2float"}


def words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}i", *values)


def counted(values: Sequence[int]) -> bytes:
    return words(len(values), *values)


def picture_of(op: Op) -> tuple[int, ...]:
    """Height, width, channels, offset, size, bits and fix point."""
    _, height, width, channels = op.shape
    return height, width, channels, 0, height * width * channels, 8, op.fix_point or 0


def kernel_sections(
    name: str, graph: Graph, abi: int = ABI_2_1, mean: Sequence[int] = (0, 0, 0), split: int = 0
) -> dict[str, bytes]:
    picture = next(op for op in graph.ops if op.kind == "upload")
    layers = [op for op in graph.ops if op.kind not in NOT_LAYERS]
    downloads = {op.arguments["input"][0].name: op for op in graph.ops if op.kind == "download"}
    ids = {op.name: index for index, op in enumerate([picture, *layers])}

    tensors = words(INPUT, *picture_of(picture), picture.shape[3], 0, 0, 0, 0)
    strings, nodes, memory = b"\0", b"", math.prod(picture.shape)
    for op in layers:
        role = OUTPUT if op.name in downloads else INNER
        stride = downloads.get(op.name, op).tensor_attributes.get("pixel_stride", op.shape[3])
        tensors += words(role, *picture_of(op), stride, 0, 0, 0, 0)
        memory = max(memory, op.shape[1] * op.shape[2] * stride)
        # Its kind, name, workload and registers; its tensors; its code and parameters; its edges.
        nodes += words(1, len(strings), 0, 0) + counted([])
        nodes += counted([ids[source.name] for source in op.arguments["input"]])
        nodes += counted([ids[op.name]])
        nodes += counted([]) * (4 if abi > ABI_1_6 else 2)
        strings += op.name.encode() + b"\0"

    sections = {
        "metadata": words(0, 0, 0, len(layers), 52, memory, *mean, abi, 0, split, 0),
        "strtab": strings,
        "tensor": tensors if abi >= ABI_1_6 else words(0, 0, 0, *picture_of(picture)),
        "code": graph.serialize(),
    } | ({"node": nodes} if abi >= ABI_1_6 else {})
    return {f".deephi.{kind}.{name}": data for kind, data in sections.items()}


def elf(sections: Mapping[str, bytes], bits: int = 64) -> bytes:
    """A relocatable object for AArch64, or with 32 bits for Arm."""
    address, machine = ("Q", 183) if bits == 64 else ("I", 40)
    header = struct.Struct(f"<16sHHI3{address}I6H")
    entry = struct.Struct(f"<II4{address}II2{address}")
    names = b"\0" + b"".join(name.encode() + b"\0" for name in [*sections, ".shstrtab"])

    body, table = b"", bytes(entry.size)
    for name, data in {**sections, ".shstrtab": names}.items():
        place = names.index(b"\0" + name.encode() + b"\0") + 1
        kind = 3 if data is names else 1
        table += entry.pack(place, kind, 0, 0, header.size + len(body), len(data), 0, 0, 1, 0)
        body += data
    count = len(table) // entry.size
    identity = b"\x7fELF" + bytes([bits // 32, 1, 1])
    sizes = (header.size, 0, 0, entry.size, count, count - 1)
    start = header.pack(identity, 1, machine, 1, 0, 0, header.size + len(body), 0, *sizes)
    return start + body + table
