"""A compiler for 64-bit RISC-V with musl, put together from Debian 13's packages.

Debian's cross compiler is made for glibc. With musl as its sysroot, it lacks only a C++ library,
which libraries.py builds.
"""

import shutil
import tempfile
from pathlib import Path

from steps import CACHE, is_elf, once, run, say
from sysroot import extract, private_apt, unpack
from toolchain import Toolchain

SUITE = "trixie"
GCC = "14"
DEBIAN_TRIPLET = "riscv64-linux-gnu"

HOST = CACHE / "compiler"
HOST_PACKAGES = [f"g++-{GCC}-{DEBIAN_TRIPLET}", f"gcc-{GCC}-source", "qemu-user"]
TARGET_PACKAGES = ["musl", "musl-dev", "linux-libc-dev", "libgcc-s1", "libatomic1"]


def unpack_compiler(root: Path) -> None:
    """Its programs need a newer C library than this system may have, so they get their own."""
    say(f"unpacking GCC {GCC}")
    unpack(root, run("dpkg", "--print-architecture").strip(), SUITE, HOST_PACKAGES)
    (loader,) = (path for path in root.glob("usr/lib/*/ld-linux*") if not path.is_symlink())
    programs = *root.glob(f"usr/bin/{DEBIAN_TRIPLET}-*"), *root.glob("usr/libexec/gcc-cross/*/*/*")
    for program in programs:
        if is_elf(program) and program.suffix != ".so":
            run("patchelf", "--set-interpreter", loader, program)
            run("patchelf", "--force-rpath", "--set-rpath", loader.parent, program)
    # glibc's headers and libraries would come before the sysroot's.
    for folder in ("include", "lib"):
        shutil.rmtree(root / "usr" / DEBIAN_TRIPLET / folder)


class MuslToolchain(Toolchain):
    loader = "libc.so"
    runtime = ["libatomic.so.1", "libgcc_s.so.1", "libstdc++.so.6", "libz.so.1"]
    # GCC 14 refuses what was a warning when the libraries were released.
    c_flags = "-fpermissive"
    lacks_cpp_library = True

    def __init__(self) -> None:
        super().__init__("riscv64-linux-musl", "riscv64", "rv64gc")

    def install(self) -> None:
        once(HOST, HOST_PACKAGES, unpack_compiler)
        once(self.sysroot, TARGET_PACKAGES, self.fill_sysroot)

    def licences(self) -> dict[str, Path]:
        return {
            "musl": self.prefix / "share/doc/musl/copyright",
            "gcc": HOST / f"usr/share/doc/gcc-{GCC}-base/copyright",
        }

    def fill_sysroot(self, root: Path) -> None:
        prefix, triplet = self.prefix, self.triplet
        with tempfile.TemporaryDirectory() as folder:
            state = Path(folder)
            run(*private_apt(state, "riscv64", SUITE), "download", *TARGET_PACKAGES, cwd=state)
            for archive in state.glob("*.deb"):
                extract(archive, root)
        for place, part in (("lib", triplet), ("include", triplet), ("lib", DEBIAN_TRIPLET)):
            run("cp", "-a", f"{prefix / place / part}/.", prefix / place)
            shutil.rmtree(prefix / place / part)

        flags = f"--sysroot={root} -B{prefix}/lib -march=rv64gc -mabi=lp64d -U_FORTIFY_SOURCE"
        flags += f" -Wl,-rpath-link,{prefix}/lib"
        headers = f"-isystem {prefix}/include/c++ -isystem {prefix}/include/c++/{triplet}"
        debian = f"{HOST}/usr/bin/{DEBIAN_TRIPLET}-"
        compilers = {
            "gcc": f"{debian}gcc-{GCC} {flags}",
            "g++": f"{debian}g++-{GCC} {flags} {headers}",
        }
        self.write_tools(compilers, debian)
        self.relink_helpers()

    def relink_helpers(self) -> None:
        """GCC's two libraries of helpers were linked to glibc, but use little that musl lacks."""
        source = Path(__file__).with_name("archive") / "find_object.c"
        linking = "-shared", "-nostdlib", "-Wl,-soname,libfind-object.so", "-lc"
        target = self.library("libfind-object.so")
        run(self.tool("gcc"), "-O2", "-fPIC", source, *linking, "-o", target)
        for name in ("libgcc_s.so.1", "libatomic.so.1"):
            path = self.library(name).resolve()
            for line in run(self.tool("readelf"), "--dyn-syms", "--wide", path).splitlines():
                if "@GLIBC" in line and " UND " in line:
                    symbol = line.split()[7].partition("@")[0]
                    run("patchelf", "--clear-symbol-version", symbol, path)
            run("patchelf", "--remove-needed", "ld-linux-riscv64-lp64d.so.1", path)
            run("patchelf", "--replace-needed", "libc.so.6", "libc.so", path)
        run("patchelf", "--add-needed", target.name, self.library("libgcc_s.so.1"))
        self.library("libatomic.so").symlink_to("libatomic.so.1")
