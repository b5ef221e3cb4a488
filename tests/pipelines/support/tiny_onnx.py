"""Writes ONNX models of a node or two, with no need for the onnx package."""

import numpy as np

TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int64": 7, "bool": 9, "float16": 10}


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def fields(number, values):
    return b"".join(field(number, value) for value in values)


def value(name, dtype, shape):
    """A size that is text is dynamic."""
    sizes = fields(1, [field(2 if isinstance(size, str) else 1, size) for size in shape])
    return field(1, name) + field(2, field(1, field(1, TYPES[dtype]) + field(2, sizes)))


def constant(name, array):
    array = np.asarray(array)
    header = fields(1, array.shape) + field(2, TYPES[array.dtype.name])
    return header + field(8, name) + field(9, array.tobytes())


def node(operator, inputs, output, **integers):
    attributes = [field(1, key) + field(3, n) + field(20, 2) for key, n in integers.items()]
    return fields(1, inputs) + field(2, output) + field(4, operator) + fields(5, attributes)


def write(path, nodes, inputs, outputs, constants=(), metadata=None):
    graph = fields(1, nodes) + field(2, "tiny") + fields(5, constants)
    graph += fields(11, inputs) + fields(12, outputs)
    entries = [field(1, key) + field(2, text) for key, text in (metadata or {}).items()]
    path.write_bytes(field(1, 7) + field(7, graph) + field(8, field(2, 13)) + fields(14, entries))
    return path


def write_echo(path, shape, dtype="float32"):
    """A model whose one output is its input, as a vector."""
    nodes = [node("Flatten", ["x"], "y")]
    return write(path, nodes, [value("x", dtype, shape)], [value("y", dtype, [shape[0], "n"])])
