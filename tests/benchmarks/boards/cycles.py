"""Estimates of the cycles that counted blocks take. None has any wait for memory or a branch."""

import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass

import cortex_a7
from blocks import Block, instructions_of

LLVM = "19"
ITERATIONS = 30
# The rest of the instructions are taken to need a cycle each.
MODELLED_SHARE = 0.99
# Instructions in blocks that may be misread: a share, or a count if that is more.
MOST_DOUBTFUL = 0.05, 20_000
PAGE = 4096
CALL = re.compile(r"(bl|blr|blx|jal|jalr|svc|ecall)\b")

Listing = list[str]


@dataclass(frozen=True)
class Assembly:
    options: tuple[str, ...]
    # An instruction that no counted block has, to part the blocks in one run of a tool.
    trap: str
    trap_name: str

    def disassemble(self, blocks: list[Block]) -> list[Listing]:
        def text_of(code: bytes) -> str:
            return "[" + " ".join(map(hex, code)) + "]\n"

        trap = bytes.fromhex(self.trap)
        source = "".join(text_of(code) for block in blocks for code in (*block.code, trap))
        listings: list[Listing] = [[]]
        for line in map(str.strip, llvm("mc", ["--disassemble", *self.options], source)):
            if line.startswith(self.trap_name):
                listings.append([])
            elif not line.startswith("."):
                listings[-1].append("nop" if CALL.match(line) else line)
        # QEMU reports the bytes of a few Thumb instructions twice, at the end of a page.
        doubtful = [b for b, lines in zip(blocks, listings) if len(lines) != len(b.code)]
        share, count = MOST_DOUBTFUL
        if instructions_of(doubtful) > max(share * instructions_of(blocks), count):
            raise OSError(f"llvm-mc-{LLVM} {' '.join(self.options)} misreads the instructions")
        return listings[:-1]


A7 = "-mcpu=cortex-a7", "-mattr=+neon,+vfp4"
AARCH64 = Assembly(("-triple=aarch64",), "000020d4", "brk")
THUMB = Assembly(("-triple=thumbv7a", *A7), "00be", "bkpt")
ARM = Assembly(("-triple=armv7a", *A7), "700020e1", "bkpt")
RISCV = Assembly(("-mattr=+m,+a,+f,+d,+c", "-triple=riscv64"), "0290", "ebreak")


def llvm(tool: str, options: list[str], source: str) -> list[str]:
    command = [f"llvm-{tool}-{LLVM}", *options]
    done = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
    if not done.stdout:
        raise OSError(f"{command[0]} failed: {done.stderr[:2000]}")
    return done.stdout.splitlines()


def by_mca(assembly: Assembly, cpu: str) -> Callable[[list[Block]], list[float]]:
    options = [option.replace("-triple", "-mtriple") for option in assembly.options]
    options += [f"-mcpu={cpu}", f"-iterations={ITERATIONS}", "-all-views=false", "-summary-view"]

    def model(blocks: list[Block]) -> list[float]:
        source = "".join(
            "\n".join(["# LLVM-MCA-BEGIN", *listing, "# LLVM-MCA-END\n"])
            for listing in assembly.disassemble(blocks)
        )
        totals = [line for line in llvm("mca", options, source) if line.startswith("Total Cycles")]
        return [int(line.split()[-1]) / ITERATIONS for line in totals]

    return model


def by_table(blocks: list[Block]) -> list[float]:
    """Our code is Thumb, and the C library's is Arm. A long Thumb instruction starts with 0xE8."""

    def assembly_of(block: Block) -> Assembly:
        has_short = any(len(code) != 4 for code in block.code)
        return THUMB if has_short or all(code[1] >= 0xE8 for code in block.code) else ARM

    listings = {}
    for assembly in (THUMB, ARM):
        own = [block for block in blocks if assembly_of(block) is assembly]
        listings |= dict(zip(own, assembly.disassemble(own), strict=True))
    return [cortex_a7.cycles_of(listings[block]) for block in blocks]


MODELS = {
    "A53": [by_mca(AARCH64, "cortex-a55"), by_mca(AARCH64, "cortex-a53")],
    "A7": [by_table],
    "C906": [by_mca(RISCV, "rocket-rv64")],
}


def joined(blocks: list[Block]) -> list[Block]:
    """QEMU also ends a block at the end of a page, which would hide a loop's overlap."""
    whole: list[Block] = []
    for block in sorted(blocks, key=lambda block: block.address):
        if whole and block.address % PAGE < 4 and whole[-1].runs == block.runs:
            last = whole[-1]
            if last.address + sum(map(len, last.code)) == block.address:
                whole[-1] = Block(last.runs, last.address, last.code + block.code)
                continue
        whole.append(block)
    return whole


def estimate(core: str, blocks: list[Block]) -> list[float]:
    """The cycles by each model of the core."""
    total = rest = instructions_of(blocks)
    hot = []
    for block in sorted(joined(blocks), key=lambda block: -block.instructions):
        if rest > (1 - MODELLED_SHARE) * total:
            hot.append(block)
            rest -= block.instructions
    return [
        rest + sum(block.runs * cycles for block, cycles in zip(hot, model(hot), strict=True))
        for model in MODELS[core]
    ]
