"""A compiler for 64-bit RISC-V with musl, put together from Debian 13's packages.

Debian's cross compiler is made for glibc. With musl as its sysroot, it lacks only a C++ library,
which musl_libraries.py builds.
"""

import shutil
import tempfile
from pathlib import Path

from steps import CACHE, is_elf, once, run, say
from sysroot import extract, private_apt, unpack

SUITE = "trixie"
GCC = "14"
DEBIAN_TRIPLET = "riscv64-linux-gnu"
TRIPLET = "riscv64-linux-musl"

HOST = CACHE / "compiler"
SYSROOT = CACHE / "sysroot"
PREFIX = SYSROOT / "usr"
CROSS_FILE = SYSROOT / "cross.ini"

HOST_PACKAGES = [f"g++-{GCC}-{DEBIAN_TRIPLET}", f"gcc-{GCC}-source", "qemu-user"]
TARGET_PACKAGES = ["musl", "musl-dev", "linux-libc-dev", "libgcc-s1", "libatomic1"]


def tool(name: str) -> Path:
    return SYSROOT / f"bin/{TRIPLET}-{name}"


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


def write_tools() -> None:
    flags = f"--sysroot={SYSROOT} -B{PREFIX}/lib -march=rv64gc -mabi=lp64d -U_FORTIFY_SOURCE"
    flags += f" -Wl,-rpath-link,{PREFIX}/lib"
    headers = f"-isystem {PREFIX}/include/c++ -isystem {PREFIX}/include/c++/{TRIPLET}"
    debian = f"{HOST}/usr/bin/{DEBIAN_TRIPLET}"
    commands = {
        "gcc": f"{debian}-gcc-{GCC} {flags}",
        "g++": f"{debian}-g++-{GCC} {flags} {headers}",
    }
    commands |= {name: f"{debian}-{name}" for name in ("ar", "nm", "ranlib", "readelf", "strip")}
    (SYSROOT / "bin").mkdir()
    for name, command in commands.items():
        tool(name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        tool(name).chmod(0o755)
    CROSS_FILE.write_text(f"""\
[binaries]
c = '{tool("gcc")}'
cpp = '{tool("g++")}'
ar = '{tool("ar")}'
strip = '{tool("strip")}'
pkgconfig = 'pkg-config'

[properties]
pkg_config_libdir = ['{PREFIX}/lib/pkgconfig', '{PREFIX}/share/pkgconfig']

[host_machine]
system = 'linux'
cpu_family = 'riscv64'
cpu = 'rv64gc'
endian = 'little'
""")


def unpack_sysroot(root: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        state = Path(folder)
        run(*private_apt(state, "riscv64", SUITE), "download", *TARGET_PACKAGES, cwd=state)
        for archive in state.glob("*.deb"):
            extract(archive, root)
    for place, triplet in (("lib", TRIPLET), ("include", TRIPLET), ("lib", DEBIAN_TRIPLET)):
        run("cp", "-a", f"{PREFIX / place / triplet}/.", PREFIX / place)
        shutil.rmtree(PREFIX / place / triplet)
    write_tools()

    # GCC's two libraries of helpers were linked to glibc, but use little that musl lacks.
    library = PREFIX / "lib"
    source = Path(__file__).with_name("archive") / "find_object.c"
    linking = "-shared", "-nostdlib", "-Wl,-soname,libfind-object.so", "-lc"
    run(tool("gcc"), "-O2", "-fPIC", source, *linking, "-o", library / "libfind-object.so")
    for name in ("libgcc_s.so.1", "libatomic.so.1"):
        path = (library / name).resolve()
        for line in run(tool("readelf"), "--dyn-syms", "--wide", path).splitlines():
            if "@GLIBC" in line and " UND " in line:
                run("patchelf", "--clear-symbol-version", line.split()[7].partition("@")[0], path)
        run("patchelf", "--remove-needed", "ld-linux-riscv64-lp64d.so.1", path)
        run("patchelf", "--replace-needed", "libc.so.6", "libc.so", path)
    run("patchelf", "--add-needed", "libfind-object.so", library / "libgcc_s.so.1")
    (library / "libatomic.so").symlink_to("libatomic.so.1")


def install_toolchain() -> None:
    once(HOST, HOST_PACKAGES, unpack_compiler)
    once(SYSROOT, TARGET_PACKAGES, unpack_sysroot)
