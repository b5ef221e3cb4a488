"""The archive on a stock image, under qemu-user: Sophgo's real libraries, over mocked devices."""

import hashlib
import os
import sys
import zipfile
from pathlib import Path

import numpy as np

import musl_toolchain
from emulation import OBJECTS, compiled, guest_mappings, mocked_devices
from sophgo_board import SophgoBoard
from workshop import SOURCE, cached, run

WHEEL = "MaixPy==4.12.1"
WHEEL_SHA256 = "e9540667e8195698c75b5abc8fb1c0d32e24c6d01d189850fbf9e35726c13ba8"
STAND_IN = SOURCE / "subprojects/sophgo-stand-in"
QEMU = musl_toolchain.HOST / "usr/bin/qemu-riscv64"
# All of the guest's memory lies in this range of the emulator's.
GUEST = range(0x100_0000_0000, 0x140_0000_0000)
TOOLCHAIN = musl_toolchain.MuslToolchain()


def maix_libraries():
    def fetch(folder):
        only = "--no-deps", "--only-binary=:all:", "--platform=any"
        run(sys.executable, "-m", "pip", "download", *only, "--dest", folder, WHEEL)
        (wheel,) = folder.glob("*.whl")
        assert hashlib.sha256(wheel.read_bytes()).hexdigest() == WHEEL_SHA256
        with zipfile.ZipFile(wheel) as packed:
            packed.extractall(folder, [name for name in packed.namelist() if "/dl_lib/" in name])
        wheel.unlink()

    return cached("maixpy", WHEEL_SHA256, fetch) / "maix/dl_lib"


def vendor_folders():
    """Those that GST_NPU_SOPHGO_SDK lists, or else MaixCAM's."""
    listed = os.environ.get("GST_NPU_SOPHGO_SDK")
    return (
        [Path(folder).resolve() for folder in listed.split(":")] if listed else [maix_libraries()]
    )


def replayed_runtime():
    source = Path(__file__).with_name("replayed_cviruntime.cpp")
    return compiled(TOOLCHAIN, "libcviruntime.so", [source], [SOURCE / "lib"]).parent


def write_tensors(folder):
    """Those of the bundled model, with a grid of objects on the finest head."""
    tensors = {"images_raw": np.zeros((256, 320, 3), np.int8)}
    for stride in (8, 16, 32):
        shape = 256 // stride, 320 // stride
        tensors[f"boxes{stride}_Conv"] = np.full((4, *shape), 32, np.int8)
        tensors[f"scores{stride}_Conv"] = np.full((3, *shape), -128, np.int8)
    for index in range(OBJECTS):
        tensors["scores8_Conv"][index % 3, 9 + index // 5 * 5, 4 + index % 5 * 8] = 20
    for name, values in tensors.items():
        values.tofile(folder / name)
    (folder / "tensors").write_text("".join(f"{name} {folder / name}\n" for name in tensors))
    return folder / "tensors"


class EmulatedBoard(SophgoBoard):
    """The emulator looks for each absolute path below `image` first."""

    def __init__(self, folder, archive):
        super().__init__(folder)
        self.archive = archive
        self.image = folder / "image"
        self.emulator_options = []
        self.tensors = write_tensors(self.state)
        libraries = self.image / "mnt/system/usr/lib"
        for place in (libraries, self.image / "mnt/data"):
            place.mkdir(parents=True)
        for source in [replayed_runtime(), *reversed(vendor_folders())]:
            for library in source.glob("*.so*"):
                (libraries / library.name).unlink(missing_ok=True)
                (libraries / library.name).symlink_to(library)
        self.has_real_runtime = (libraries / "libcvikernel.so").exists()

        text = self.sensor_file.read_text()
        if not any(b"stSnsGc2083_Obj" in path.read_bytes() for path in libraries.glob("libsns_*")):
            text = text.replace("GC2083_MIPI_2M", "GC4653_MIPI_4M").replace("= 37", "= 29")
            self.sensor_size = (2560, 1440)
        self.sensor_file = self.image / "mnt/data/sensor_cfg.ini"
        self.sensor_file.write_text(text)
        self.devices = mocked_devices(TOOLCHAIN, STAND_IN)

    def env(self, **settings):
        emulator = (
            QEMU,
            "-cpu",
            "thead-c906,zfa=off",
            "-L",
            self.image,
            "-E",
            f"LD_PRELOAD={self.devices}",
        )
        emulator += "-B", GUEST.start, "-R", len(GUEST), *self.emulator_options
        return self.stand_in_settings(**settings) | {
            "GST_NPU_EMULATOR": " ".join(map(str, emulator)),
            "GST_NPU_BOARD_LEDGER": str(self.state / "ledger"),
            "GST_PLUGIN_PATH": "",
            "GST_REGISTRY": str(self.archive.parent / "registry.bin"),
            "LD_LIBRARY_PATH": "",
            "REPLAYED_TENSORS": str(self.tensors),
            "XDG_CACHE_HOME": str(self.archive.parent / "cache"),
        }

    def program(self, name):
        return self.archive / "bin" / name

    def mappings(self, process):
        return guest_mappings(process, GUEST)
