"""Runs of instructions without a branch, as QEMU translates and counts them."""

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
