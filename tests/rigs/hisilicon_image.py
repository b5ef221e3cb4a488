"""An archive under qemu-user, on HiSilicon's real libraries over mocked devices."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from emulation import OBJECTS, guest_mappings, mocked_devices
from glibc_toolchain import Aarch64Toolchain, SoftfpToolchain
from hisilicon_board import HiSiliconBoard
from wk_files import bundled_wk
from workshop import SOURCE

STAND_IN = SOURCE / "subprojects/hisilicon-stand-in"
VARIABLE = "GST_NPU_HISILICON_SDK"
GUEST_START = 0x100_0000_0000


@dataclass(frozen=True)
class Sdk:
    folder: Path
    chip: str
    version: str

    @classmethod
    def at(cls, folder):
        found = re.search(rb"(Hi\w+)_MPP_V([\d.]+)", (folder / "libmpi.so").read_bytes())
        return cls(folder, found[1].decode().lower(), found[2].decode())

    def __str__(self):
        return f"{self.chip}-{self.version}"

    @property
    def is_64_bits(self):
        return self.chip == "hi3559av100"

    @property
    def archive(self):
        return "hisilicon-aarch64" if self.is_64_bits else "hisilicon"


def listed_sdks():
    folders = os.environ.get(VARIABLE, "").split(":")
    return [Sdk.at(Path(folder).resolve()) for folder in folders if folder]


class EmulatedBoard(HiSiliconBoard):
    """The emulator looks for each absolute path below `image` first."""

    def __init__(self, folder, sdk, archive):
        super().__init__(folder)
        self.sdk = sdk
        self.archive = archive
        self.image = folder / "image"
        self.emulator_options = []
        self.settings["chip"] = sdk.chip
        self.guest = range(GUEST_START, GUEST_START + (1 << 38 if sdk.is_64_bits else 0xFFFF_0000))
        (self.image / "usr/lib").mkdir(parents=True)
        for library in sdk.folder.glob("*.so"):
            (self.image / "usr/lib" / library.name).symlink_to(library)
        toolchain = Aarch64Toolchain() if sdk.is_64_bits else SoftfpToolchain()
        self.devices = mocked_devices(toolchain, STAND_IN)

    @property
    def nnie_minor(self):
        return 1 if self.sdk.is_64_bits else 2

    def codes_model(self, *options):
        """Its outputs are replayed: a grid of objects on the finest head."""
        heads = [(256 // stride, 320 // stride) for stride in (8, 16, 32)]
        outputs = [np.full((c, *h), v) for h in heads for c, v in ((4, 1.5), (3, -9.0))]
        for index in range(OBJECTS):
            outputs[1][index % 3, 9 + index // 5 * 5, 4 + index % 5 * 8] = 3
        self.replay(outputs)
        return bundled_wk(self.folder, *options, minor=self.nnie_minor)

    def replay(self, outputs):
        self.settings["outputs"] = self.state
        for index, values in enumerate(outputs):
            values.astype(np.float32).tofile(self.state / str(index))

    def env(self, **settings):
        cpu = ("aarch64", "cortex-a53") if self.sdk.is_64_bits else ("arm", "cortex-a7")
        emulator = f"qemu-{cpu[0]}", "-cpu", cpu[1], "-L", self.image
        emulator += "-E", f"LD_PRELOAD={self.devices}", "-B", self.guest.start
        emulator += ("-R", len(self.guest)) if self.sdk.is_64_bits else ()
        return super().env(**settings) | {
            "GST_NPU_EMULATOR": " ".join(map(str, (*emulator, *self.emulator_options))),
            "GST_NPU_NNIE_TIMEOUT": "600000",
            "GST_PLUGIN_PATH": "",
            "GST_REGISTRY": str(self.archive.parent / "registry.bin"),
            "LD_LIBRARY_PATH": "",
            "XDG_CACHE_HOME": str(self.archive.parent / "cache"),
        }

    def program(self, name):
        return self.archive / "bin" / name

    def mappings(self, process):
        return guest_mappings(process, self.guest)
