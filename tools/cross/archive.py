#!/usr/bin/env python3
"""Builds an archive that runs on a board's stock image, and prints its path."""

import json
import shutil
import sys
import tarfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from glibc_toolchain import Aarch64Toolchain, SoftfpToolchain
from libraries import install_libraries
from musl_toolchain import MuslToolchain
from steps import JOBS, SOURCE, StepError, is_elf, once, run, say
from toolchain import Toolchain

FILES = Path(__file__).with_name("archive")
OUTPUT = SOURCE / "build-archive"
# In the examples, where the manual unpacks the archive.
USUAL_PLACE = "/opt/gst-npu"

FEATURES = ["clips", "http", "mqtt", "pango", "tools", "vpss", "yaml"]
PROGRAMS = ["gst-launch-1.0", "gst-inspect-1.0"]
PLUGINS = """app coreelements isomp4 jpeg mpegtsmux multifile playback rtp tcp
    typefindfunctions udp videoconvertscale videoparsersbad videorate videotestsrc""".split()


@dataclass(frozen=True)
class Family:
    name: str
    backend: str
    # The starts of the names of the models, pictures and examples that go along.
    data: tuple[str, ...]
    # Where the stock images keep the vendor's libraries, as patterns for a shell.
    folders: str


SOPHGO = Family(
    "sophgo",
    "cvi",
    ("codes.jpg", "codes_cv181x.", "sophgo.conf"),
    # MaixCAM keeps its libraries in its Python package.
    "/mnt/system/lib /mnt/system/usr/lib /mnt/system/usr/lib/3rd "
    "/usr/lib/python3*/site-packages/maix/dl_lib",
)
HISILICON = Family("hisilicon", "nnie", ("codes.jpg", "hisilicon.conf"), "/usr/lib64 /lib64")
TARGETS: dict[str, tuple[Family, Toolchain]] = {
    "sophgo": (SOPHGO, MuslToolchain()),
    "hisilicon": (HISILICON, SoftfpToolchain()),
    "hisilicon-aarch64": (HISILICON, Aarch64Toolchain()),
}


def build_project(family: Family, chain: Toolchain, folder: Path) -> Path:
    """Returns the folder of the installed files."""
    build, staging = folder / "meson", folder / "staging"
    files = chain.cross_file, SOURCE / "tools/cross/small.ini"
    options = [f"--prefix={USUAL_PLACE}", "--libdir=lib", "--sysconfdir=/etc"]
    options += [f"--cross-file={file}" for file in files]
    options += [f"-D{feature}=enabled" for feature in (family.backend, *FEATURES)]
    options += ["-Drtsp=enabled"] if chain.debian_architecture else []
    once(build, options, lambda _: run("meson", "setup", *options, build, SOURCE))
    say("building gst-npu")
    run("ninja", "-C", build, f"-j{JOBS}")
    shutil.rmtree(staging, ignore_errors=True)
    run("meson", "install", "-C", build, "--no-rebuild", "--destdir", staging)
    return staging / USUAL_PLACE.lstrip("/")


def copy(sources: Iterable[Path], folder: Path) -> None:
    """Follows links, since a board's FAT partition has none."""
    folder.mkdir(parents=True, exist_ok=True)
    for source in sources:
        shutil.copy(source, folder)


def add_needed_libraries(chain: Toolchain, root: Path) -> None:
    waiting = list(filter(is_elf, root.rglob("*")))
    present = {path.name for path in waiting}
    while waiting:
        for name in chain.needs_of(waiting.pop()):
            if name not in present:
                present.add(name)
                waiting.append(Path(shutil.copy(chain.library(name), root / "lib")))


def add_licences(chain: Toolchain, folder: Path) -> None:
    copy(chain.notices.iterdir(), folder)
    ready = "fonts-dejavu-core", "nlohmann-json3-dev"
    notices = {package: chain.prefix / f"share/doc/{package}/copyright" for package in ready}
    for name, notice in (notices | chain.licences() | {"gst-npu": SOURCE / "LICENSE"}).items():
        shutil.copy(notice, folder / name)
    # The notices refer to these by name.
    texts = "Apache-2.0", "GPL-2", "GPL-3", "LGPL-2", "LGPL-2.1", "MPL-1.1", "MPL-2.0"
    copy((Path("/usr/share/common-licenses", name) for name in texts), folder / "common-licenses")


def add_launchers(family: Family, chain: Toolchain, root: Path) -> None:
    text = (FILES / "launcher").read_text()
    text = text.replace("@LOADER@", chain.loader).replace("@FOLDERS@", family.folders)
    (root / "bin").mkdir()
    for program in (root / "libexec").iterdir():
        (root / "bin" / program.name).write_text(text)
        (root / "bin" / program.name).chmod(0o755)


def assemble(family: Family, chain: Toolchain, installed: Path, root: Path) -> None:
    prefix = chain.prefix
    shutil.rmtree(root, ignore_errors=True)
    for part in ("lib/gst-npu-1.0", "lib/gstreamer-1.0", "share/gst-npu"):
        shutil.copytree(installed / part, root / part)
    for path in filter(Path.is_file, list(root.glob("share/gst-npu/*/*"))):
        if not path.name.startswith(family.data):
            path.unlink()
    for board in list(root.glob("lib/gst-npu-1.0/boards/*")):
        if board.name != family.name:
            shutil.rmtree(board)
    plugins = PLUGINS + (["rtpmanager"] if chain.debian_architecture else [])
    copy((prefix / f"lib/gstreamer-1.0/libgst{p}.so" for p in plugins), root / "lib/gstreamer-1.0")
    copy([installed / "bin/gst-npu", *(prefix / "bin" / p for p in PROGRAMS)], root / "libexec")
    copy(map(chain.library, [chain.loader, *chain.runtime]), root / "lib")
    copy(installed.glob("lib/libgst-npu*.so.*"), root / "lib")
    add_needed_libraries(chain, root)
    for binary in filter(is_elf, root.rglob("*")):
        # Binutils cannot strip what patchelf has changed, and Debian has stripped those.
        if binary.name not in ("libatomic.so.1", "libgcc_s.so.1"):
            run(chain.tool("strip"), "--strip-unneeded", binary)
        if "PATH)" in run(chain.tool("readelf"), "-d", binary):
            run("patchelf", "--remove-rpath", binary)

    add_launchers(family, chain, root)
    copy([FILES / "S99gst-npu"], root / "share/gst-npu/examples")
    copy(
        [FILES / "fonts.conf", prefix / "share/fonts/truetype/dejavu/DejaVuSans.ttf"],
        root / "share/fonts",
    )
    add_licences(chain, root / "share/licences")


def as_root(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = "root"
    return member


def make_archive(name: str) -> Path:
    family, chain = TARGETS[name]
    chain.install()
    install_libraries(chain)
    folder = OUTPUT / name
    root = folder / "gst-npu"
    assemble(family, chain, build_project(family, chain, folder), root)
    version = json.loads(run("meson", "introspect", "--projectinfo", folder / "meson"))["version"]
    # Not every BusyBox has a tar that decompresses.
    archive = OUTPUT / f"gst-npu-{version}-{name}.tar"
    with tarfile.open(archive, "w", format=tarfile.GNU_FORMAT) as packed:
        packed.add(root, root.name, filter=as_root)
    return archive


if __name__ == "__main__":
    try:
        print(make_archive(sys.argv[1]))
    except (OSError, StepError) as error:
        sys.exit(f"archive: {error}")
