#!/usr/bin/env python3
"""Builds an archive that runs on a stock RISC-V image of a Sophgo board, and prints its path."""

import json
import re
import shutil
import sys
import tarfile
from collections.abc import Iterable
from pathlib import Path

from musl_libraries import NOTICES, install_libraries
from musl_toolchain import CROSS_FILE, GCC, HOST, PREFIX, install_toolchain, tool
from steps import JOBS, SOURCE, StepError, is_elf, once, run, say

FILES = Path(__file__).with_name("archive")
OUTPUT = SOURCE / "build-archive"
BUILD = OUTPUT / "meson"
# In the examples, where the manual unpacks the archive.
USUAL_PLACE = "/opt/gst-npu"

FEATURES = ["cvi", "mqtt", "pango", "tools", "vpss", "yaml"]
PROGRAMS = ["gst-launch-1.0", "gst-inspect-1.0"]
PLUGINS = """app coreelements jpeg mpegtsmux multifile playback rtp tcp typefindfunctions
    udp videoconvertscale videoparsersbad videorate videotestsrc""".split()
DATA = "codes.jpg", "codes_cv181x.", "sophgo.conf"
# The vendor's libraries need these, with or without saying so.
FOR_THE_VENDOR = ["libatomic.so.1", "libgcc_s.so.1", "libstdc++.so.6", "libz.so.1"]


def build_project() -> Path:
    """Returns the folder of the installed files."""
    files = CROSS_FILE, SOURCE / "tools/cross/small.ini"
    options = [f"--prefix={USUAL_PLACE}", "--libdir=lib", "--sysconfdir=/etc"]
    options += [f"--cross-file={file}" for file in files] + [f"-D{f}=enabled" for f in FEATURES]
    once(BUILD, options, lambda folder: run("meson", "setup", *options, folder, SOURCE))
    say("building gst-npu")
    run("ninja", "-C", BUILD, f"-j{JOBS}")
    staging = OUTPUT / "staging"
    shutil.rmtree(staging, ignore_errors=True)
    run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", staging)
    return staging / USUAL_PLACE.lstrip("/")


def copy(sources: Iterable[Path], folder: Path) -> None:
    """Follows links, since a board's FAT partition has none."""
    folder.mkdir(parents=True, exist_ok=True)
    for source in sources:
        shutil.copy(source, folder)


def add_needed_libraries(root: Path) -> None:
    waiting = list(filter(is_elf, root.rglob("*")))
    present = {path.name for path in waiting}
    while waiting:
        for name in re.findall(r"NEEDED.*\[(.*)\]", run(tool("readelf"), "-d", waiting.pop())):
            if name not in present:
                present.add(name)
                waiting.append(Path(shutil.copy(PREFIX / "lib" / name, root / "lib")))


def add_licences(folder: Path) -> None:
    copy(NOTICES.iterdir(), folder)
    shutil.copy(SOURCE / "LICENSE", folder / "gst-npu")
    shutil.copy(HOST / f"usr/share/doc/gcc-{GCC}-base/copyright", folder / "gcc")
    for package in ("musl", "fonts-dejavu-core", "nlohmann-json3-dev"):
        shutil.copy(PREFIX / f"share/doc/{package}/copyright", folder / package)
    # The notices refer to these by name.
    texts = "Apache-2.0", "GPL-2", "GPL-3", "LGPL-2", "LGPL-2.1", "MPL-1.1", "MPL-2.0"
    copy((Path("/usr/share/common-licenses", name) for name in texts), folder / "common-licenses")


def assemble(installed: Path, root: Path) -> None:
    shutil.rmtree(root, ignore_errors=True)
    for part in ("lib/gst-npu-1.0", "lib/gstreamer-1.0", "share/gst-npu"):
        shutil.copytree(installed / part, root / part)
    for path in filter(Path.is_file, list(root.glob("share/gst-npu/*/*"))):
        if not path.name.startswith(DATA):
            path.unlink()
    copy((PREFIX / f"lib/gstreamer-1.0/libgst{p}.so" for p in PLUGINS), root / "lib/gstreamer-1.0")
    copy([installed / "bin/gst-npu", *(PREFIX / "bin" / p for p in PROGRAMS)], root / "libexec")
    copy((PREFIX / "lib" / name for name in ["libc.so", *FOR_THE_VENDOR]), root / "lib")
    copy(installed.glob("lib/libgst-npu*.so.*"), root / "lib")
    add_needed_libraries(root)
    for binary in filter(is_elf, root.rglob("*")):
        # Binutils cannot strip what patchelf has changed, and Debian has stripped those.
        if binary.name not in ("libatomic.so.1", "libgcc_s.so.1"):
            run(tool("strip"), "--strip-unneeded", binary)
        if "PATH)" in run(tool("readelf"), "-d", binary):
            run("patchelf", "--remove-rpath", binary)

    (root / "bin").mkdir()
    for program in (root / "libexec").iterdir():
        shutil.copy(FILES / "launcher", root / "bin" / program.name)
    copy([FILES / "S99gst-npu"], root / "share/gst-npu/examples")
    copy(
        [FILES / "fonts.conf", PREFIX / "share/fonts/truetype/dejavu/DejaVuSans.ttf"],
        root / "share/fonts",
    )
    add_licences(root / "share/licences")


def as_root(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = "root"
    return member


def make_archive() -> Path:
    install_toolchain()
    install_libraries()
    root = OUTPUT / "gst-npu"
    assemble(build_project(), root)
    version = json.loads(run("meson", "introspect", "--projectinfo", BUILD))["version"]
    # Not every BusyBox has a tar that decompresses.
    archive = OUTPUT / f"gst-npu-{version}-sophgo.tar"
    with tarfile.open(archive, "w", format=tarfile.GNU_FORMAT) as packed:
        packed.add(root, root.name, filter=as_root)
    return archive


if __name__ == "__main__":
    try:
        print(make_archive())
    except (OSError, StepError) as error:
        sys.exit(f"archive: {error}")
