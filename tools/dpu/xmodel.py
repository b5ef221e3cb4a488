"""Writes graphs in the form of a compiled xmodel, but with no machine code: for the emulator."""

import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wire import FIXED32, field, key, varint

# No DPU has this fingerprint, so a board refuses the file instead of running nothing.
FINGERPRINT = 0xE0
TARGET = "DPUCZDX8G_EMULATOR_ONLY"
FIXED_POINT, FLOAT = 2, 4
ROUNDING = {"bit_width": 8, "if_signed": True, "round_mode": "DPU_ROUND"}


class UInt64(int):
    pass


def entries(number: int, items: Mapping[str, bytes]) -> bytes:
    return b"".join(field(number, field(1, name) + field(2, data)) for name, data in items.items())


def attribute_value(value: Any) -> bytes:
    match value:
        case bool():
            return field(4, value)
        case UInt64():
            return field(8, value)
        case int():
            return field(5, value)
        case float():
            return key(9, FIXED32) + struct.pack("<f", value)
        case str():
            return field(11, value)
        case bytes():
            return field(12, field(1, value))
        case [int(), *_]:
            return field(14, field(1, b"".join(map(varint, value))))
        case [float(), *_]:
            return field(18, field(1, struct.pack(f"<{len(value)}f", *value)))
        case {"run": str(library)}:
            return field(26, entries(1, {"run": library.encode()}))
    return field(27, entries(1, {name: field(1, data) for name, data in value.items()}))


def attributes(number: int, values: Mapping[str, Any]) -> bytes:
    return entries(number, {name: attribute_value(value) for name, value in values.items()})


@dataclass
class Op:
    name: str
    kind: str
    arguments: dict[str, list["Op"]]
    attributes: dict[str, Any]
    shape: tuple[int, ...]
    fix_point: int | None
    """None for floats."""
    tensor_name: str
    tensor_attributes: dict[str, Any]

    def serialize(self) -> bytes:
        element, bits = (FLOAT, 32) if self.fix_point is None else (FIXED_POINT, 8)
        fixed = {} if self.fix_point is None else {"fix_point": self.fix_point, **ROUNDING}
        tensor = (
            field(1, self.tensor_name)
            + field(2, b"".join(map(varint, self.shape)))
            + field(5, element)
            + field(6, bits)
            + attributes(10, fixed | self.tensor_attributes)
        )
        arguments = b"".join(
            field(4, field(1, name) + b"".join(field(2, op.name) for op in ops))
            for name, ops in self.arguments.items()
        )
        header = field(1, self.name) + field(2, self.kind) + attributes(3, self.attributes)
        return header + arguments + field(5, tensor)


class Graph:
    """Operators join the latest part. Only `upload` and `to_float` begin another."""

    def __init__(self, target: str = TARGET) -> None:
        self.target = target
        self.parts: list[tuple[str, list[Op]]] = [("USER", [])]
        self.constants = b""

    @property
    def ops(self) -> list[Op]:
        return [op for _, ops in self.parts for op in ops]

    def add(
        self,
        kind: str,
        name: str,
        inputs: Sequence[Op],
        shape: Sequence[int],
        fix_point: int | None,
        /,
        **settings: Any,
    ) -> Op:
        """Settings that are operators, such as weights, become arguments."""
        arguments = {"input": list(inputs)} if inputs else {}
        arguments |= {role: [op] for role, op in settings.items() if isinstance(op, Op)}
        plain = {role: value for role, value in settings.items() if role not in arguments}
        op = Op(name, kind, arguments, plain, tuple(shape), fix_point, f"{name}(tensor)", {})
        self.parts[-1][1].append(op)
        return op

    def enter(self, device: str) -> None:
        if self.parts[-1][0] != device:
            self.parts.append((device, []))

    def input(self, name: str, shape: Sequence[int], fix_point: int) -> Op:
        op = self.add("data-fix", name, [], shape, fix_point, shape=shape, data_type="XINT8")
        op.tensor_name = name
        return op

    def constant(self, name: str, values: NDArray[np.int8], fix_point: int) -> Op:
        shape = values.shape
        # As the compiler does, this leaves `data` empty and puts the bytes in a register.
        settings = {"shape": shape, "data_type": "XINT8", "data": b""}
        op = self.add("const-fix", name, [], shape, fix_point, **settings)
        op.tensor_attributes = {"reg_id": 0, "ddr_addr": len(self.constants)}
        self.constants += values.tobytes()
        return op

    def upload(self, source: Op) -> Op:
        self.enter("DPU")
        return self.add(
            "upload", f"{source.name}(upload)", [source], source.shape, source.fix_point
        )

    def download(self, source: Op) -> Op:
        op = self.add(
            "download", f"{source.name}(download)", [source], source.shape, source.fix_point
        )
        op.tensor_name = source.name
        return op

    def to_float(self, source: Op) -> Op:
        self.enter("CPU")
        settings = {"fix_point": source.fix_point, **ROUNDING}
        name = f"{source.name}(float)"
        return self.add("fix2float", name, [source], source.shape, None, **settings)

    def to_fixed(self, source: Op, fix_point: int) -> Op:
        settings = {"fix_point": fix_point, **ROUNDING}
        name = f"{source.name}(fixed)"
        return self.add("float2fix", name, [source], source.shape, fix_point, **settings)

    def serialize(self) -> bytes:
        dpu = {
            "dpu_name": self.target,
            "dpu_fingerprint": UInt64(FINGERPRINT),
            "runner": {"run": "libvart-dpu-runner.so"},
            "reg_id_to_parameter_value": {"REG_0": self.constants},
        }
        root = field(1, "root")
        for index, (device, ops) in enumerate(self.parts):
            members = b"".join(field(3, op.name) for op in ops)
            settings = attributes(5, {"device": device, **(dpu if device == "DPU" else {})})
            root += field(10, field(1, f"part{index}") + members + settings)
        nodes = b"".join(field(5, op.serialize()) for op in self.ops)
        return field(1, "emulator-only") + nodes + field(10, root)
