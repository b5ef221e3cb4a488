"""A system without glibc, like a board's: musl, GCC 9 and its C++ library, GLib and GStreamer.

Debian has only the C library for musl, so all else is built from Debian's sources.
"""

import platform
import shutil

import pytest

from builds import Build, machine_file, with_ccache
from downloads import need, unpack_alone, unpack_sources
from workshop import CACHE, JOBS, SOURCE, cached, run

ROOT = CACHE / "musl"
PREFIX = ROOT / "usr"
TRIPLET = "x86_64-linux-musl"
CC, CXX = (PREFIX / f"bin/{TRIPLET}-{name}" for name in ("gcc", "g++"))
COMPILERS = {"CC": CC, "CXX": CXX}

TOOLCHAIN = "cpp-9 g++-9 gcc-9 gcc-9-source libgcc-9-dev linux-libc-dev musl musl-dev".split()
CROSS_FILE = f"""\
[binaries]
c = '{CC}'
cpp = '{CXX}'
ar = 'ar'
strip = 'strip'
pkgconfig = 'pkg-config'

[properties]
needs_exe_wrapper = false
pkg_config_libdir = ['{PREFIX}/lib/pkgconfig', '{PREFIX}/share/pkgconfig']

[host_machine]
system = 'linux'
cpu_family = 'x86_64'
cpu = 'x86_64'
endian = 'little'
"""


def make_install(build):
    run("make", f"-j{JOBS}", cwd=build)
    run("make", "install", cwd=build)


def with_configure(source, *options):
    run("./configure", f"--prefix={PREFIX}", *options, cwd=source, env=COMPILERS | {"CFLAGS": "-O"})
    make_install(source)


def with_cmake(source, *options):
    places = f"-DCMAKE_INSTALL_PREFIX={PREFIX}", "-DCMAKE_INSTALL_LIBDIR=lib"
    run("cmake", "-B", "out", *places, *options, cwd=source, env=COMPILERS)
    make_install(source / "out")


def with_meson(source, *options):
    places = f"--prefix={PREFIX}", "--libdir=lib", "--cross-file", machine_file("musl", CROSS_FILE)
    least = "--buildtype=plain", "--auto-features=disabled", "--wrap-mode=nodownload"
    run("meson", "setup", "out", *places, *least, *options, cwd=source)
    run("ninja", "-C", "out", f"-j{JOBS}", "install", cwd=source)


def cpp_library(source):
    """Outside a build of all of GCC, which would have chosen the header for threads."""
    build = source / "out/libstdc++"
    for folder in (build, source / "out/libgcc"):
        folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(source / "libgcc/gthr-posix.h", source / "out/libgcc/gthr-default.h")
    run(
        source / "libstdc++-v3/configure",
        *(f"--prefix={PREFIX}", f"--build={TRIPLET}", f"--host={TRIPLET}"),
        *("--disable-multilib", "--disable-nls", "--disable-static"),
        # Without the TS, GCC 9's std::filesystem knows nothing of links and file times.
        *("--disable-libstdcxx-pch", "--enable-libstdcxx-filesystem-ts"),
        cwd=build,
        env={"CC": CC, "CXX": CC, "CFLAGS": "-O", "CXXFLAGS": "-O"},
    )
    make_install(build)


# In the order of building.
LIBRARIES = {
    "gcc-9": (cpp_library,),
    "zlib": (with_configure,),
    "libffi": (with_configure, "--disable-docs", "--disable-multi-os-directory"),
    "pcre2": (with_configure, "--disable-static"),
    "glib2.0": (with_meson, "-Dtests=false"),
    "gstreamer1.0": (with_meson, "-Dtools=enabled", "-Dcheck=enabled"),
    "gst-plugins-base1.0": (with_meson, "-Dvideotestsrc=enabled"),
    "googletest": (with_cmake,),
    "highway": (
        with_cmake,
        *(f"-DHWY_ENABLE_{part}=OFF" for part in ("CONTRIB", "EXAMPLES", "TESTS")),
        "-DBUILD_TESTING=OFF",
    ),
}


def lay_out_toolchain():
    """Moves musl to where a sysroot has its C library, and writes compilers that use it."""
    for folder, place in (("lib", "lib"), ("usr/lib", "lib"), ("usr/include", "include")):
        for path in (ROOT / folder / TRIPLET).iterdir():
            if not path.is_symlink():
                path.rename(PREFIX / place / path.name)
    # Where Debian's compiler looks for the C++ library's headers and their configuration.
    (PREFIX / "include/c++").mkdir(exist_ok=True)
    (PREFIX / "include/c++/9").symlink_to("9.3.0")
    (PREFIX / "include/x86_64-linux-gnu/c++").mkdir()
    (PREFIX / "include/x86_64-linux-gnu/c++/9").symlink_to(f"../../c++/9/{TRIPLET}")
    # musl is its own loader. With this file, it searches none of the host's folders.
    (PREFIX / "etc").mkdir()
    (PREFIX / "etc/ld-musl-x86_64.path").write_text(f"{PREFIX}/lib\n")
    (ROOT / "specs").write_text(f"*link:\n+ --dynamic-linker={PREFIX}/lib/libc.so\n\n")
    flags = f"--sysroot={ROOT} -specs={ROOT}/specs -B/usr/bin -static-libgcc"
    for script, compiler in ((CC, "gcc-9"), (CXX, "g++-9")):
        script.write_text(f'#!/bin/sh\nexec {PREFIX}/bin/{compiler} {flags} "$@"\n')
        script.chmod(0o755)


def unpack(root):
    root.mkdir()
    unpack_alone(root, "amd64", "bullseye", TOOLCHAIN)
    unpack_alone(root, "amd64", "bookworm", ["nlohmann-json3-dev"])
    lay_out_toolchain()
    unpack_sources(root / "sources", "bookworm", list(LIBRARIES)[1:])
    (gcc,) = PREFIX.glob("src/gcc-9/gcc-*.tar.xz")
    (root / "sources/gcc-9").mkdir()
    parts = "--strip-components=1", "--exclude=*/gcc/*/*"
    run("tar", "xf", gcc, *parts, "-C", root / "sources/gcc-9")


def install_system():
    """A source goes once it is installed, so an interrupted run resumes."""
    need("apt-get", "bison", "cmake", "flex", "make")
    if platform.machine() != "x86_64":
        pytest.skip("the musl system is for x86-64")
    recipe = {name: steps[1:] for name, steps in LIBRARIES.items()}
    cached(ROOT.name, (TOOLCHAIN, recipe), unpack)
    for name, (build, *options) in LIBRARIES.items():
        if (source := ROOT / "sources" / name).exists():
            build(source, *options)
            shutil.rmtree(source)


def board_build():
    install_system()
    files = [
        machine_file("musl", CROSS_FILE),
        SOURCE / "tools/cross/small.ini",
        machine_file("musl-ccache", with_ccache(repr(str(CXX)))),
    ]
    features = [f"-D{name}=enabled" for name in ("cvi", "nnie", "tests", "tools", "vpss")]
    return Build("musl", *(word for file in files for word in ("--cross-file", file)), *features)
