"""The boards' processors: how the project is built for each, and how that build is run."""

import os
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from blocks import Block, read_counted, read_log

import downloads
from builds import Build, machine_file
from emulation import compiled
from libraries import install_libraries
from musl_toolchain import MuslToolchain
from sysroot import REQUIRED, unpack
from workshop import SOURCE, cached, run

HERE = Path(__file__).parent
CROSS = SOURCE / "tools/cross"
MUSL = MuslToolchain()

# The blocks that ran, by the title of a case and the name of a contender.
Counts = dict[tuple[str, str], list[Block]]


@dataclass(frozen=True)
class System:
    """A sysroot, with the cross files that build for it."""

    root: Path
    libraries: Path
    cross_files: list[Path]
    loader: tuple[Path, ...] = ()


def debian(architecture: str, triplet: str, cross_file: str) -> System:
    packages = [*REQUIRED, "fonts-dejavu-core", "libopencv-imgproc-dev", "libpango1.0-dev"]
    root = cached(
        f"bench-{architecture}",
        packages,
        lambda folder: unpack(folder, architecture, "bookworm", packages),
    )
    return System(root, root / "usr/lib" / triplet, [CROSS / cross_file, root / "sysroot.ini"])


@cache
def sophgo_archive() -> System:
    MUSL.install()
    install_libraries(MUSL)
    return System(MUSL.sysroot, MUSL.prefix / "lib", [MUSL.cross_file], (MUSL.library("libc.so"),))


def with_vector_unit(*emulator: object) -> list[object]:
    """Makes the guest believe that its kernel reports the unit."""
    sophgo_archive()
    shim = compiled(MUSL, "libvector-hwcap.so", [HERE / "vector_hwcap.cpp"], [])
    return [*emulator, "-E", f"LD_PRELOAD={shim}"]


def draft_vector_emulator() -> list[object]:
    """QEMU 5.2 is the last release that runs the C906's vector instructions."""

    def fetch(folder: Path) -> None:
        folder.mkdir()
        architecture = run("dpkg", "--print-architecture").strip()
        downloads.unpack_alone(folder, architecture, "bullseye", ["qemu-user-static"])

    qemu = cached("qemu-5.2", "bullseye", fetch) / "usr/bin/qemu-riscv64-static"
    return with_vector_unit(qemu, "-cpu", "rv64,x-v=true,vlen=128,elen=64,vext_spec=v0.7.1")


def block_counter() -> Path:
    sources = [HERE / "block_counter.cpp", HERE / "marks.h"]

    def build(folder: Path) -> None:
        folder.mkdir()
        run("g++", "-O2", "-shared", "-fPIC", sources[0], "-o", folder / "counter.so")

    return cached("block-counter", [path.read_text() for path in sources], build) / "counter.so"


@dataclass(frozen=True)
class Core:
    name: str
    megahertz: int
    emulator: tuple[str, ...]
    system: Callable[[], System]

    def build(self, system: System) -> Path:
        """For size, as the archives are. Returns the folder."""
        sources = cached(
            "libyuv",
            "bookworm",
            lambda folder: downloads.unpack_sources(folder, "bookworm", ["libyuv"]),
        )
        libyuv = machine_file("libyuv", f"[properties]\nlibyuv_source = '{sources}/libyuv'\n")
        files = [*system.cross_files, CROSS / "small.ini", libyuv]
        options = [word for file in files for word in ("--cross-file", file)]
        build = Build(f"count-{self.name.lower().removesuffix('v')}", *options, "-Dpango=enabled")
        build.outputs(lambda target: target["name"] in ("npu-count", "npu-resize"))
        return build.folder

    def launch(self, emulator: list[object], words: list[str], scratch: Path) -> list[object]:
        """The command that runs a program of this folder, with none of this system's fonts."""
        system = self.system()
        folder = self.build(system)
        fonts = system.root / "usr/share/fonts/truetype/dejavu"
        (scratch / "fonts.conf").write_text(
            f"<fontconfig><dir>{fonts}</dir><cachedir>{scratch}</cachedir></fontconfig>"
        )
        (scratch / "plugins").mkdir()
        (scratch / "plugins/libgstnpu.so").symlink_to(folder / "gst/libgstnpu.so")
        settings = {
            "FONTCONFIG_FILE": scratch / "fonts.conf",
            "GST_PLUGIN_PATH": scratch / "plugins",
            "GST_PLUGIN_SYSTEM_PATH": "",
            "GST_REGISTRY": scratch / "registry.bin",
            "GST_REGISTRY_FORK": "no",
            "LD_LIBRARY_PATH": f"{folder}/lib:{folder}/gst:{system.libraries}",
        }
        variables = [word for name in settings for word in ("-E", f"{name}={settings[name]}")]
        program = folder / "tests/benchmarks/boards" / words[0]
        return [*emulator, "-L", system.root, *variables, *system.loader, program, *words[1:]]

    def count(self, arguments: list[str]) -> Counts:
        """`arguments` are those of npu-count."""
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder, "blocks")
            emulator = [*self.emulator, "-plugin", f"{block_counter()},out={out}"]
            command = self.launch(emulator, ["npu-count", *arguments], Path(folder))
            printed = subprocess.check_output(command, env={"PATH": os.environ["PATH"]}, text=True)
            return by_case(printed, read_counted(out.read_text()))


class VectorCore(Core):
    """The same build as without the unit. Its emulator loads no plugin, so its log is added up."""

    def count(self, arguments: list[str]) -> Counts:
        # Reading the log is slow, and nothing else has vector code.
        titles = [word for word in arguments if word != "--alone"] or ["NV12 to 6"]
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as printed:
            emulator = [*draft_vector_emulator(), "-d", "in_asm,exec,nochain,strace"]
            command = self.launch(emulator, ["npu-count", "--alone", *titles], Path(folder))
            with subprocess.Popen(
                command, env={}, stdout=printed, stderr=subprocess.PIPE, text=True
            ) as process:
                spans = read_log(process.stderr)
            if process.returncode != 0:
                raise subprocess.CalledProcessError(process.returncode, command)
            printed.seek(0)
            return by_case(printed.read(), spans)


def by_case(printed: str, spans: list[list[Block]]) -> Counts:
    names = [tuple(line.split("\t")) for line in printed.splitlines()]
    return dict(zip(names, spans, strict=True))


A53 = Core(
    "A53",
    1300,
    ("qemu-aarch64", "-cpu", "cortex-a53"),
    lambda: debian("arm64", "aarch64-linux-gnu", "aarch64.ini"),
)
A7 = Core(
    "A7",
    900,
    ("qemu-arm", "-cpu", "cortex-a7"),
    lambda: debian("armel", "arm-linux-gnueabi", "arm-softfp.ini"),
)
C906 = Core("C906", 1000, ("qemu-riscv64",), sophgo_archive)
C906V = VectorCore("C906V", 1000, (), sophgo_archive)
CORES = [A53, A7, C906, C906V]
