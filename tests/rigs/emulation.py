"""What the rigs share that run an archive under qemu-user, on a vendor's real libraries."""

import hashlib
import re
import tarfile
from collections import Counter
from pathlib import Path

from workshop import SOURCE, cached, run

STREAMS = SOURCE / "subprojects/stand-in-streams"
OBJECTS = 20
NO_TEXT = "show-labels=false show-scores=false show-ids=false"


def unpacked_archive(name, folder):
    archive = run(SOURCE / "run", "archive", name).splitlines()[-1]
    with tarfile.open(archive) as packed:
        assert all(member.isfile() or member.isdir() for member in packed)
        packed.extractall(folder)
    return folder / "gst-npu"


def unpacked_size(archive):
    return sum(path.stat().st_size for path in archive.rglob("*") if path.is_file())


def compiled(toolchain, name, sources, includes):
    """A library, or else a program."""

    def build(folder):
        folder.mkdir()
        options = ["-std=c++17", "-O2", *(f"-I{path}" for path in includes)]
        options += ["-shared", "-fPIC", "-Wl,-Bsymbolic"] if name.endswith(".so") else []
        run(toolchain.tool("g++"), *options, *sources, "-o", folder / name)

    headers = sorted(header for path in includes for header in path.rglob("*.h"))
    recipe = hashlib.sha256(b"".join(path.read_bytes() for path in [*sources, *headers]))
    return cached(f"{toolchain.triplet}-{name}", recipe.hexdigest(), build) / name


def mocked_devices(toolchain, stand_in):
    folders = stand_in / "devices", stand_in / "drivers", STREAMS
    sources = sorted(path for folder in folders for path in folder.glob("*.cpp"))
    return compiled(toolchain, "libdevices.so", sources, [stand_in, STREAMS])


def guest_mappings(process, guest):
    """Their addresses, file, and private memory in KiB. `guest` is where the emulator has them."""
    text = Path(f"/proc/{process.pid}/smaps").read_text()
    pattern = r"(?ms)^(\w+)-(\w+)(?: \S+){4} *([^\n]*)$.*?^Anonymous: *(\d+)"
    return [
        (range(int(start, 16) - guest.start, int(end, 16) - guest.start), name, int(private))
        for start, end, name, private in re.findall(pattern, text)
        if int(start, 16) in guest
    ]


def instructions(board, line, spans):
    """How many a launch line runs within those ranges of addresses."""
    only = ",".join(f"{span.start:#x}+{len(span):#x}" for span in spans)
    log = board.folder / "log"
    board.emulator_options = ["-d", "in_asm,exec,nochain", "-dfilter", only, "-D", log]
    board.launch(line).succeeded()
    sizes, runs, first = Counter(), Counter(), None
    with log.open() as lines:
        for text in lines:
            if text.startswith("Trace"):
                runs[int(text.split("/")[1], 16)] += 1
            elif text.startswith("IN:"):
                first = None
            elif text.startswith("0x"):
                if first is None:
                    sizes[first := int(text.split(":")[0], 16)] = 0
                sizes[first] += 1
    log.unlink()
    return sum(sizes[address] * count for address, count in runs.items())
