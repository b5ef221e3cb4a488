"""The protobuf wire format, for reading ONNX and writing xmodels without their schemas."""

from collections import defaultdict
from typing import Any

VARINT, FIXED64, DELIMITED, FIXED32 = 0, 1, 2, 5


def varint(value: int) -> bytes:
    value &= (1 << 64) - 1
    rest = value >> 7
    return bytes([value & 0x7F | 0x80]) + varint(rest) if rest else bytes([value])


def key(number: int, wire_type: int) -> bytes:
    return varint(number << 3 | wire_type)


def field(number: int, value: int | str | bytes) -> bytes:
    if isinstance(value, int):
        return key(number, VARINT) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return key(number, DELIMITED) + varint(len(data)) + data


def read_varint(data: bytes, position: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        byte = data[position]
        value |= (byte & 0x7F) << shift
        position += 1
        shift += 7
        if byte < 0x80:
            return value, position


def parse(data: bytes) -> defaultdict[int, list[Any]]:
    """The values of each field of one message: numbers, or bytes."""
    fields: defaultdict[int, list[Any]] = defaultdict(list)
    position = 0
    while position < len(data):
        tag, position = read_varint(data, position)
        if tag & 7 == VARINT:
            value, position = read_varint(data, position)
            fields[tag >> 3].append(value)
            continue
        if tag & 7 == DELIMITED:
            size, position = read_varint(data, position)
        else:
            size = {FIXED64: 8, FIXED32: 4}[tag & 7]
        fields[tag >> 3].append(data[position : position + size])
        position += size
    return fields
