"""Runs of instructions without a branch, as QEMU translates and counts them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Block:
    runs: int
    address: int
    code: tuple[bytes, ...]  # One item for each instruction.

    @property
    def instructions(self) -> int:
        return self.runs * len(self.code)


def instructions_of(blocks: list[Block]) -> int:
    return sum(block.instructions for block in blocks)


def read_counted(text: str) -> list[list[Block]]:
    """The blocks of each marked span, from what block_counter.cpp wrote."""

    def block(line: str) -> Block:
        runs, address, *code = line.split()
        return Block(int(runs), int(address), tuple(map(bytes.fromhex, code)))

    return [list(map(block, span.splitlines())) for span in text.split("\n\n")[:-1]]


def read_log(lines: Iterable[str]) -> list[list[Block]]:
    """The same from QEMU's log of RISC-V, in which every getpid is a mark."""
    spans = []
    codes: dict[int, list[bytes]] = {}
    code: list[bytes] = []
    runs: Counter[int] | None = None
    for line in lines:
        if line.startswith("Trace"):
            if runs is not None:
                runs[int(line.split("/")[1], 16)] += 1
        elif line.startswith("IN:"):
            code = []
        elif line.startswith("0x"):
            address, word = line.split()[:2]
            if not code:
                codes[int(address[:-1], 16)] = code
            code.append(bytes.fromhex(word)[::-1])
        elif " getpid(" in line:
            if runs is not None:
                spans.append([Block(count, at, tuple(codes[at])) for at, count in runs.items()])
            runs = Counter() if runs is None else None
    return spans
