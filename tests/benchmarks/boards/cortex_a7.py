"""A rough model of the Cortex-A7, for which LLVM has none.

It issues one instruction at a time, in order, and its NEON unit is 64 bits wide.
"""

import re

REPEATS = 8
NEON_LATENCY = 4
REGISTER = re.compile(r"\b([qdsr])(\d+)\b|\b(lr|sp)\b")
MULTIPLIES = ("vmul", "vmla", "vmls", "vqdmul", "vqrdmul")
READS_ITS_RESULT = ("vmla", "vmls", "vfma", "vsra", "vrsra", "vpadal", "vtbx", "vbsl", "vbit")
SWAPS = ("vtrn", "vzip", "vuzp", "vswp")
HAS_NO_RESULT = ("vst", "st", "push", "vpush", "cmp", "cmn", "tst", "vcmp", "pld", "cb", "bx")


def registers_in(text: str) -> list[str]:
    """NEON's and the floating-point unit's are given as halves of 64 bits."""
    names = []
    for kind, number, special in REGISTER.findall(text):
        if kind == "q":
            names += [f"d{2 * int(number)}", f"d{2 * int(number) + 1}"]
        else:
            names.append(f"d{int(number) // 2}" if kind == "s" else special or kind + number)
    return names


def timing_of(name: str, operands: str) -> tuple[int, int]:
    """The cycles that an instruction takes to issue, and those until its result can be used."""
    listed = len(registers_in(operands.partition("{")[2].partition("}")[0]))
    if not name.startswith("v"):
        if name.startswith(("sdiv", "udiv")):
            return 10, 10
        is_slow = name.startswith(("ld", "pop", "mul", "mla", "mls", "smul", "umul", "smla"))
        issue = max(1, (listed + 1) // 2)
        return issue, issue + (2 if is_slow else 0)
    if name.startswith(("vdiv", "vsqrt")):
        issue = 29 if name.endswith("64") else 15
    elif name.startswith(("vtbl", "vtbx")):
        issue = 2 if listed <= 2 else 3
    elif listed:
        issue = listed
    else:
        is_wide = "q" in operands
        is_long = name.partition(".")[0].endswith(("ull", "lal", "lsl"))
        issue = 2 if is_wide else 1
        if name.startswith(SWAPS) or (is_wide and name.startswith(MULTIPLIES) and not is_long):
            issue *= 2
    return issue, issue + NEON_LATENCY - 1


def flow_of(name: str, operands: str) -> tuple[list[str], list[str]]:
    """The registers that an instruction reads, and those that it writes."""
    every = registers_in(operands)
    if name.startswith(HAS_NO_RESULT):
        return every, []
    if name.startswith(SWAPS):
        return every, every
    first, _, others = operands.partition("}" if operands.startswith("{") else ",")
    return every if name.startswith(READS_ITS_RESULT) else registers_in(others), registers_in(first)


def cycles_of(listing: list[str]) -> float:
    """For one of many runs in a row."""
    steps = []
    for line in listing:
        name, _, operands = line.partition("\t")
        steps.append((*timing_of(name, operands), *flow_of(name, operands)))
    now = 0
    ready: dict[str, int] = {}
    for issue, latency, reads, writes in steps * REPEATS:
        now = max([now, *(ready.get(register, 0) for register in reads)])
        ready |= dict.fromkeys(writes, now + latency)
        now += issue
    return now / REPEATS
