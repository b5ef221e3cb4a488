"""Cross builds, run under qemu-user. That proves results, and says nothing of speed."""

import re
from dataclasses import dataclass

import pytest

import downloads
from builds import Build, machine_file, with_ccache
from launching import BUNDLED_MODEL, launch, quoted
from sample import PHOTO, assert_finds_the_codes, check_the_command
from sysroot import REQUIRED
from wk_files import bundled_wk
from workshop import SOURCE, run

CROSS = SOURCE / "tools/cross"
SIZE_LIMIT = 2_000_000


@dataclass
class Processor:
    cross_file: str
    architecture: str
    suite: str
    triplet: str
    emulator: tuple[str, ...]
    kernels: str


AARCH64 = Processor(
    "aarch64",
    "arm64",
    "bookworm",
    "aarch64-linux-gnu",
    ("qemu-aarch64", "-cpu", "cortex-a53"),
    "NEON",
)
ARM = Processor(
    "arm-softfp",
    "armel",
    "bookworm",
    "arm-linux-gnueabi",
    ("qemu-arm", "-cpu", "cortex-a7"),
    "NEON",
)
RISCV = Processor("riscv64", "riscv64", "trixie", "riscv64-linux-gnu", ("qemu-riscv64",), "scalar")
PROCESSORS = [AARCH64, ARM, RISCV]


class Target:
    def __init__(self, processor):
        downloads.need(f"{processor.triplet}-g++", processor.emulator[0])
        self.processor = processor
        packages = [*REQUIRED, "libgmock-dev", "libopencv-dnn-dev", "libopencv-imgproc-dev"]
        self.root = downloads.sysroot(processor.architecture, processor.suite, packages)
        self.libraries = self.root / "usr/lib" / processor.triplet

    def build(self, name, *options):
        files = [
            CROSS / f"{self.processor.cross_file}.ini",
            CROSS / "small.ini",
            self.root / "sysroot.ini",
            machine_file("cross-ccache", with_ccache("toolchain + 'g++'")),
        ]
        words = [word for file in files for word in ("--cross-file", file)]
        return Build(f"{self.processor.cross_file}-{name}", *words, "-Dnnie=enabled", *options)

    def rebuild_googletest(self):
        """Debian 13's static libraries for RISC-V have relocations that crash our older linker."""
        source, triplet = self.root / "usr/src/googletest", self.processor.triplet
        includes = [f"-I{path}" for path in (*source.glob("google*"), *source.glob("*/include"))]
        for name, file in (("gtest", "gtest-all"), ("gmock", "gmock-all"), ("gmock_main",) * 2):
            archive, built = self.libraries / f"lib{name}.a", self.libraries / f"{file}.o"
            if not built.exists():
                run(
                    f"{triplet}-g++", *includes, "-c", *source.glob(f"*/src/{file}.cc"), "-o", built
                )
            archive.unlink(missing_ok=True)
            run(f"{triplet}-ar", "rcsD", archive, built)

    def for_tests(self):
        if self.processor is RISCV:
            self.rebuild_googletest()
        features = "tests", "opencv", "cvi", "onnxruntime"
        return self.build("tests", *(f"-D{feature}=enabled" for feature in features))

    def for_a_board(self, name="board", *options):
        """Returns the folder of an installed copy, whose prefix is that folder."""
        prefix = SOURCE / f"build-rig-{self.processor.cross_file}-{name}/installed"
        build = self.build(name, "-Dvpss=enabled", f"--prefix={prefix}", "--libdir=lib", *options)
        build.make()
        run("rm", "-rf", prefix)
        run("meson", "install", "-C", build.folder, "--no-rebuild")
        return prefix

    def environment(self, prefix, scratch):
        """Of an installed copy, with few of GStreamer's plugins, because scanning is slow."""
        plugins = scratch / "plugins"
        plugins.mkdir()
        for name in ("libgstcoreelements.so", "libgstvideotestsrc.so"):
            (plugins / name).symlink_to(self.libraries / "gstreamer-1.0" / name)
        return {
            "GST_PLUGIN_PATH": prefix / "lib/gstreamer-1.0",
            "GST_PLUGIN_SYSTEM_PATH": plugins,
            "GST_REGISTRY": scratch / "registry.bin",
            "GST_REGISTRY_FORK": "no",
        }

    def launcher(self, *library_folders):
        path = ":".join(map(str, (*library_folders, self.libraries)))
        return [*self.processor.emulator, "-L", self.root, "-E", f"LD_LIBRARY_PATH={path}"]


@pytest.fixture(scope="module", params=PROCESSORS, ids=lambda processor: processor.cross_file)
def target(request):
    return Target(request.param)


def test_unit_tests_pass(target):
    build = target.for_tests()
    build.outputs(lambda built: built["name"] == "opencv-vision")
    # Sophgo's simulator is for x86-64.
    printed = build.run_tests("unit", [*target.launcher(), "-U", "GST_NPU_CVI_SIMULATOR"])
    kernels = target.processor.kernels
    assert re.search(rf"OK \] Kernels/Preprocess\.\w+/{kernels}_shortcut ", printed)


def raw_photo(folder):
    picture = folder / "photo.nv21"
    launch(
        f"filesrc location={quoted(PHOTO)} ! jpegdec ! videoconvert ! video/x-raw,format=NV21 "
        f"! filesink location={quoted(picture)}"
    ).succeeded()
    return picture


def test_a_camera_pipeline_finds_the_codes_on_the_hisilicon_stand_ins(target, tmp_path):
    stand_ins = target.for_tests().outputs(
        lambda built: built["subproject"] == "hisilicon-stand-in"
    )
    prefix = target.for_a_board()
    picture = raw_photo(tmp_path)
    printed = run(
        *target.launcher(stand_ins[0].parent),
        target.root / "usr/bin/gst-launch-1.0",
        *"-q npuvpsssrc num-buffers=2 ! npudetect".split(),
        f"model={bundled_wk(tmp_path)}",
        *"! npupublish location=- ! npuoverlay ! fakesink".split(),
        env={
            **target.environment(prefix, tmp_path),
            "GST_NPU_NNIE_TIMEOUT": 600_000,
            "HISILICON_STAND_IN_PICTURE": picture,
            "HISILICON_STAND_IN_SIZE": "640x480",
        },
    )
    assert "stand-in:" not in printed
    assert_finds_the_codes(printed, frames=2)


def test_the_makers_onnx_runtime_finds_the_codes_on_aarch64(tmp_path):
    target = Target(AARCH64)
    runtime = run(SOURCE / "tools/run/install-onnxruntime", "aarch64").splitlines()[-1]
    build = target.for_tests()
    build.outputs(lambda built: built["name"] == "onnxruntime-backend")
    picture = raw_photo(tmp_path)
    printed = run(
        *target.launcher(),
        target.root / "usr/bin/gst-launch-1.0",
        *("-q", "filesrc", f"location={picture}", f"blocksize={picture.stat().st_size}"),
        *"! video/x-raw,format=NV21,width=640,height=480,framerate=0/1 ! npudetect".split(),
        f"model={BUNDLED_MODEL}",
        *"backend=onnxruntime ! npupublish location=- ! fakesink".split(),
        env={
            **target.environment(build.folder, tmp_path),
            **build.plugin_environment(),
            "GST_NPU_ONNXRUNTIME": runtime,
        },
    )
    assert_finds_the_codes(printed)


def code_size(prefix):
    files = [path for path in prefix.rglob("*") if path.is_file() and not path.is_symlink()]
    programs = [path for path in files if path.read_bytes().startswith(b"\x7fELF")]
    sizes = {path.name: path.stat().st_size for path in programs}
    print(sizes)
    assert "libgstnpu.so" in sizes
    # A launch line loads the module of one family, and not the C++ API.
    unused = [size for name, size in sizes.items() if name.startswith("libgst-npu-")]
    unused.append(min(sizes["libsophgo-board.so"], sizes["libhisilicon-board.so"]))
    return sum(sizes.values()) - sum(unused)


def test_the_board_build_is_small(target):
    assert code_size(target.for_a_board()) < SIZE_LIMIT


def test_the_command_runs_on_softfp_arm(tmp_path):
    target = Target(ARM)
    prefix = target.for_a_board("command", "-Dcvi=enabled", "-Dtools=enabled")
    code_size(prefix)
    command = [*target.launcher(), prefix / "bin/gst-npu"]
    check_the_command(command, tmp_path, target.environment(prefix, tmp_path))
