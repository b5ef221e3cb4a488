"""The libraries of an archive, built from Debian's sources, with Debian's patches."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from musl_toolchain import GCC, HOST
from steps import JOBS, once, run, say
from sysroot import extract, private_apt
from toolchain import Toolchain

# Those of Debian 13 need a newer Meson than Debian 12 has.
SUITE = "bookworm"

FLAGS = "-Os -fPIC -ffunction-sections -fdata-sections"
CPP_FLAGS = f"{FLAGS} -DHB_NO_PRAGMA_GCC_DIAGNOSTIC_ERROR"
LINK_FLAGS = "-Wl,--gc-sections"


def environment(chain: Toolchain) -> dict[str, object]:
    tools = {"CC": "gcc", "CXX": "g++", "AR": "ar", "RANLIB": "ranlib", "NM": "nm"}
    return {
        **{variable: chain.tool(name) for variable, name in tools.items()},
        "CFLAGS": f"{FLAGS} {chain.c_flags}",
        "CXXFLAGS": CPP_FLAGS,
        "LDFLAGS": LINK_FLAGS,
        "PKG_CONFIG_LIBDIR": chain.prefix / "lib/pkgconfig",
    }


def make_install(folder: Path) -> None:
    run("make", f"-j{JOBS}", cwd=folder)
    run("make", "install", cwd=folder)


def with_configure(chain: Toolchain, source: Path, options: Sequence[str]) -> None:
    words = (option.format(triplet=chain.triplet) for option in options)
    run("./configure", f"--prefix={chain.prefix}", *words, cwd=source, env=environment(chain))
    make_install(source)


def with_autoconf(chain: Toolchain, source: Path, options: Sequence[str]) -> None:
    """For a source that has no configure script, or whose configure.ac Debian has patched."""
    run("autoreconf", "--force", "--install", cwd=source, env={"GTKDOCIZE": "true"})
    with_configure(chain, source, options)


def with_cmake(chain: Toolchain, source: Path, options: Sequence[str]) -> None:
    settings = {
        "INSTALL_PREFIX": chain.prefix,
        "INSTALL_LIBDIR:PATH": "lib",
        "SYSTEM_NAME": "Linux",
        "SYSTEM_PROCESSOR": chain.cpu_family,
        "FIND_ROOT_PATH": chain.sysroot,
        "FIND_ROOT_PATH_MODE_INCLUDE": "ONLY",
        "FIND_ROOT_PATH_MODE_LIBRARY": "ONLY",
        "BUILD_TYPE": "MinSizeRel",
    }
    common = [f"-DCMAKE_{name}={value}" for name, value in settings.items()]
    run(
        "cmake",
        "-B",
        "out",
        *common,
        *(f"-D{o}" for o in options),
        cwd=source,
        env=environment(chain),
    )
    make_install(source / "out")


def with_meson(chain: Toolchain, source: Path, options: Sequence[str]) -> None:
    flags = f"c_args={FLAGS} {chain.c_flags}", f"cpp_args={CPP_FLAGS}", f"c_link_args={LINK_FLAGS}"
    run(
        *("meson", "setup", "out", f"--prefix={chain.prefix}", "--libdir=lib", "--buildtype=plain"),
        *("--cross-file", chain.cross_file, "--auto-features=disabled", "--wrap-mode=nodownload"),
        *(f"-D{option}" for option in (*flags, *options)),
        cwd=source,
    )
    run("ninja", "-C", "out", f"-j{JOBS}", "install", cwd=source)


def build_cpp_library(chain: Toolchain, source: Path) -> None:
    """Outside a build of all of GCC, which would have chosen the header for threads."""
    (archive,) = HOST.glob(f"usr/src/gcc-{GCC}/gcc-*.tar.xz")
    run("tar", "xf", archive, "--strip-components=1", "--exclude=*/gcc/*/*", "-C", source)
    build = source / "out/libstdc++"
    build.mkdir(parents=True)
    (source / "out/libgcc").mkdir()
    shutil.copy(source / "libgcc/gthr-posix.h", source / "out/libgcc/gthr-default.h")
    run(
        *(source / "libstdc++-v3/configure", f"--prefix={chain.prefix}", f"--host={chain.triplet}"),
        *(
            f"--with-gxx-include-dir={chain.prefix}/include/c++",
            "--disable-multilib",
            "--disable-nls",
        ),
        *("--disable-static", "--disable-libstdcxx-pch", "--disable-libstdcxx-filesystem-ts"),
        *("--disable-libstdcxx-backtrace", "--with-libstdcxx-zoneinfo=no"),
        cwd=build,
        env=environment(chain) | {"CXX": chain.tool("gcc")},
    )
    make_install(build)


def enabled(names: str) -> list[str]:
    return [f"{name}=enabled" for name in names.split()]


def off(names: str) -> list[str]:
    return [f"{name}=OFF" for name in names.split()]


@dataclass(frozen=True)
class Library:
    package: str
    build: Callable[[Toolchain, Path, Sequence[str]], None]
    options: Sequence[str]
    has_patches: bool = True


CROSS = ["--host={triplet}", "--disable-static"]
UNCHECKED = ["glib-asserts=disabled", "gobject-cast-checks=disabled"]

# In the order of building.
LIBRARIES = [
    Library("zlib", with_configure, []),
    Library("libffi", with_configure, [*CROSS, "--disable-docs", "--disable-multi-os-directory"]),
    Library("pcre2", with_cmake, ["BUILD_SHARED_LIBS=ON", *off("BUILD_STATIC_LIBS")]),
    Library("glib2.0", with_meson, ["tests=false", "libmount=disabled", "xattr=false"]),
    Library("libyaml", with_autoconf, CROSS),
    Library("libjpeg-turbo", with_cmake, off("ENABLE_STATIC WITH_TURBOJPEG WITH_SIMD")),
    Library(
        "mosquitto",
        with_cmake,
        off("WITH_TLS WITH_TLS_PSK WITH_BROKER WITH_CLIENTS WITH_APPS WITH_PLUGINS WITH_LIB_CPP")
        + off("WITH_CJSON DOCUMENTATION"),
    ),
    Library(
        "highway",
        with_cmake,
        off("HWY_ENABLE_CONTRIB HWY_ENABLE_EXAMPLES HWY_ENABLE_TESTS BUILD_TESTING")
        # It would otherwise be built for a vector unit of the final standard, which a C906 lacks.
        + ["CMAKE_SYSTEM_PROCESSOR=generic"],
    ),
    Library("gstreamer1.0", with_meson, [*UNCHECKED, "tools=enabled"]),
    Library(
        "gst-plugins-base1.0",
        with_meson,
        UNCHECKED + enabled("app playback tcp typefind videoconvertscale videorate videotestsrc"),
    ),
    Library(
        "gst-plugins-good1.0",
        with_meson,
        UNCHECKED + enabled("isomp4 jpeg multifile rtp rtpmanager udp"),
    ),
    Library("gst-plugins-bad1.0", with_meson, UNCHECKED + enabled("mpegtsmux videoparsers")),
    Library(
        "libmicrohttpd",
        with_configure,
        CROSS
        + [f"--disable-{part}" for part in "https doc examples curl messages postprocessor".split()]
        + ["--disable-bauth", "--disable-dauth", "--disable-httpupgrade"],
    ),
    Library("freetype", with_meson, ["zlib=disabled"]),
    Library("expat", with_autoconf, [*CROSS, "--without-xmlwf", "--without-docbook"]),
    Library("fontconfig", with_meson, []),
    Library("fribidi", with_meson, ["docs=false"]),
    Library("harfbuzz", with_meson, [*enabled("freetype glib"), "tests=disabled", "docs=disabled"]),
    Library("pixman", with_meson, [], has_patches=False),
    Library(
        "cairo",
        with_autoconf,
        CROSS
        + [f"--disable-{part}" for part in "xlib xcb png svg pdf ps script gobject".split()]
        + ["--disable-trace", "--disable-interpreter", "--disable-symbol-lookup"]
        # Its test reads an object file with a tool that does not know RISC-V.
        + ["ax_cv_c_float_words_bigendian=no"],
    ),
    Library("pango1.0", with_meson, enabled("cairo fontconfig freetype")),
]
# What needs no compiler.
READY_PACKAGES = ["fonts-dejavu-core", "nlohmann-json3-dev"]
RTSP_PACKAGES = ["libgstrtspserver-1.0-0", "libgstrtspserver-1.0-dev"]


def unpack_source(library: Library, apt: Sequence[str], folder: Path) -> tuple[Path, str]:
    """Returns the source, and its notice."""
    if library.has_patches:
        run(*apt, "source", library.package, cwd=folder)
    else:
        run(*apt, "source", "--tar-only", library.package, cwd=folder)
        run("tar", "xf", *folder.glob("*.orig.tar.?z"), cwd=folder)
    (source,) = filter(Path.is_dir, folder.iterdir())
    files = ", ".join(sorted(path.name for path in folder.glob("*.tar.*")))
    notice = source / ("debian/copyright" if library.has_patches else "COPYING")
    return source, f"Built from these files of Debian {SUITE}: {files}\n\n{notice.read_text()}"


def build_library(chain: Toolchain, library: Library, apt: Sequence[str], folder: Path) -> None:
    say(f"building {library.package}")
    source, notice = unpack_source(library, apt, folder)
    chain.notices.mkdir(exist_ok=True)
    (chain.notices / library.package).write_text(notice)
    # Expat's source has a folder of its own.
    library.build(
        chain, source / "expat" if library.package == "expat" else source, library.options
    )


def unpack_rtsp_server(chain: Toolchain, folder: Path) -> None:
    """Debian's own binary, which is of the release that the other libraries are built from."""
    apt = private_apt(folder, chain.debian_architecture, SUITE)
    run(*apt, "download", *RTSP_PACKAGES, cwd=folder)
    for archive in folder.glob("*.deb"):
        extract(archive, folder)
    run("cp", "-a", folder / "usr/include", chain.prefix)
    run("cp", "-a", f"{folder}/usr/lib/{chain.triplet}/.", chain.prefix / "lib")
    description = chain.prefix / "lib/pkgconfig/gstreamer-rtsp-server-1.0.pc"
    text = description.read_text().replace("prefix=/usr", f"prefix={chain.prefix}")
    description.write_text(text.replace(f"/lib/{chain.triplet}", "/lib"))
    shutil.copy(
        folder / f"usr/share/doc/{RTSP_PACKAGES[0]}/copyright", chain.notices / RTSP_PACKAGES[0]
    )


def install_libraries(chain: Toolchain) -> None:
    with tempfile.TemporaryDirectory() as name:
        state = Path(name)
        apt: list[str] = []

        def step(title: str, recipe: object, work: Callable[[Path], None]) -> None:
            def in_scratch_folder(_: Path) -> None:
                (state / title).mkdir()
                work(state / title)
                shutil.rmtree(state / title)

            once(chain.sysroot / "built" / title, recipe, in_scratch_folder)

        def unpack_ready(folder: Path) -> None:
            run(*private_apt(folder, "all", SUITE), "download", *READY_PACKAGES, cwd=folder)
            for archive in folder.glob("*.deb"):
                extract(archive, chain.sysroot)

        def build(library: Library) -> None:
            def work(folder: Path) -> None:
                apt[:] = apt or private_apt(state / "apt", "all", SUITE, "deb-src")
                build_library(chain, library, apt, folder)

            step(library.package, library.options, work)

        step("ready", READY_PACKAGES, unpack_ready)
        if chain.lacks_cpp_library:
            step("libstdc++", GCC, lambda folder: build_cpp_library(chain, folder))
        for library in LIBRARIES:
            build(library)
        if chain.debian_architecture:
            step("rtsp-server", RTSP_PACKAGES, lambda folder: unpack_rtsp_server(chain, folder))
