"""The stand-in must catch what a board would, or the backend's tests prove nothing.

Each case is a client in a process of its own, which packs the vendor's structures by hand.
"""

import ctypes
import os
import struct
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pytest

from nnie_board import Board
from wk_files import colour_wk, with_crc

U64 = ctypes.c_uint64


class Client:
    """Sets up a right call of Forward for a model of 3x8x8 values in and out."""

    def __init__(self, model: Path) -> None:
        for name in ("securec", "VoiceEngine", "upvqe", "dnvqe"):
            ctypes.CDLL(f"lib{name}.so", os.RTLD_GLOBAL)
        self.mpi = ctypes.CDLL("libmpi.so", os.RTLD_GLOBAL)
        self.nnie = ctypes.CDLL("libnnie.so", os.RTLD_GLOBAL)
        self.mpi.HI_MPI_SYS_Init()
        self.content = model.read_bytes()
        self.model = ctypes.create_string_buffer(13992)
        self.file = self.load(self.content)
        self.block = physical, _ = self.allocate(bytes(8192))
        self.source = {"type": 1, "stride": 32, "at": physical, "count": 1, "width": 8}
        self.target = self.source | {"type": 0, "at": physical + 1024}
        self.control = {"outputs": 1, "segment": 0, "core": 0, "temp": 4096, "task": 64}

    def allocate(self, content: bytes) -> tuple[int, int]:
        physical, mapped = U64(), U64()
        self.mpi.HI_MPI_SYS_MmzAlloc_Cached(
            ctypes.byref(physical), ctypes.byref(mapped), None, None, len(content)
        )
        ctypes.memmove(mapped.value, content, len(content))
        self.mpi.HI_MPI_SYS_MmzFlushCache(physical, mapped, len(content))
        return physical.value, mapped.value

    def load(self, content: bytes) -> tuple[int, int]:
        block = self.allocate(content)
        self.nnie.HI_MPI_SVP_NNIE_LoadModel(struct.pack("2QI4x", *block, len(content)), self.model)
        return block

    def free(self, *blocks: tuple[int, int]) -> None:
        for block in blocks:
            self.mpi.HI_MPI_SYS_MmzFree(*map(U64, block))

    def forward(self) -> None:
        source, target = (
            struct.pack(
                "2I2QI4x3I4x", b["type"], b["stride"], 0, b["at"], b["count"], b["width"], 8, 3
            )
            for b in (self.source, self.target)
        )
        c, start = self.control, self.block[0]
        control = struct.pack("4I", 1, c["outputs"], c["segment"], c["core"])
        control += struct.pack("2QI4x2QI4x", start + 4096, 0, c["temp"], start + 3072, 0, c["task"])
        task = ctypes.byref(ctypes.c_int32())
        if self.nnie.HI_MPI_SVP_NNIE_Forward(task, source, self.model, target, control, 1) != 0:
            sys.exit(1)


def load_wild_offset(client: Client) -> None:
    client.load(with_crc(client.content[:8] + b"\xf0\xff\xff\x7f" + client.content[12:]))


SLIPS: dict[str, Callable[[Client], object]] = {
    "": lambda c: None,
    "wrong type": lambda c: c.source.update(type=0),
    "wrong shape": lambda c: c.target.update(width=7),
    "wrong count": lambda c: c.target.update(count=2),
    "unaligned stride": lambda c: c.source.update(stride=16),
    "short or": lambda c: c.target.update(stride=0),
    "unaligned address": lambda c: c.source.update(at=c.block[0] + 8),
    "not in media memory": lambda c: c.target.update(at=c.block[0] + 8000),
    "wrong number of blobs": lambda c: c.control.update(outputs=2),
    "no such segment": lambda c: c.control.update(segment=1),
    "no such core": lambda c: c.control.update(core=1),
    "temporary buffer: too small": lambda c: c.control.update(temp=4095),
    "task buffer: too small": lambda c: c.control.update(task=63),
    "in flight share": lambda c: c.forward(),
    "freed twice": lambda c: c.free(c.block, c.block),
    "held a loaded model": lambda c: c.free(c.file),
    "stopped the camera": lambda c: c.mpi.HI_MPI_SYS_Exit(),
    "crashed": load_wild_offset,
}


@pytest.mark.parametrize("words", SLIPS)
def test_a_slip_is_caught(tmp_path: Path, words: str) -> None:
    done = subprocess.run(
        [sys.executable, __file__, colour_wk(tmp_path, 8, 8), words],
        env=os.environ | Board(tmp_path).env | {"PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode == 0) == (words == ""), done.stderr
    assert (words or "2 allocations were never given back") in done.stderr


if __name__ == "__main__":
    client = Client(Path(sys.argv[1]))
    SLIPS[sys.argv[2]](client)
    client.forward()
