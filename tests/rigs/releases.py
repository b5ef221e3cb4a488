"""conda-forge's GStreamer releases, and unoptimised builds against them."""

import shutil
from pathlib import Path

from builds import Build, machine_file, with_ccache
from downloads import conda_prefix, need, sysroot
from workshop import run

PLUGINS = ("gstreamer", "gst-plugins-base", "gst-plugins-good")
PACKAGES = {
    "1.14": [*(f"{name}=1.14" for name in PLUGINS), "glib=2.58"],
    "1.18": [*(f"{name}=1.18" for name in PLUGINS), "glib"],
    "1.20": ["gstreamer=1.20", "gst-plugins-base=1.20"],
    "1.28": [f"{name}=1.28" for name in (*PLUGINS, "gst-plugins-bad")],
}


def prefix_of(version):
    return conda_prefix(f"gstreamer-{version}", PACKAGES[version])


def environment(version):
    libraries = prefix_of(version) / "lib"
    return {"LD_LIBRARY_PATH": libraries, "GST_PLUGIN_SYSTEM_PATH": libraries / "gstreamer-1.0"}


def pkg_config_path(version, packages=("gstreamer",)):
    """With it, a build takes `packages` from the release's prefix, and all else from the system."""
    prefix = prefix_of(version)
    chosen = prefix / "chosen-pkgconfig"
    chosen.mkdir(exist_ok=True)
    for name in packages:
        for description in prefix.glob(f"lib/pkgconfig/{name}*.pc"):
            shutil.copy2(description, chosen)
    return chosen


def build_against(version, *options, packages=("gstreamer",)):
    build = Build(
        f"gstreamer-{version}",
        f"--pkg-config-path={pkg_config_path(version, packages)}",
        # The prefix's libraries get their own GLib only when they run.
        "-Dcpp_link_args=-Wl,--allow-shlib-undefined",
        *(
            "--optimization=0",
            "--auto-features=disabled",
        ),
        *("-Dtests=enabled", "-Dtools=enabled", "-Dvpss=enabled"),
        *options,
    )
    found = {entry["name"]: entry["version"] for entry in build.introspect("dependencies")}
    assert found["gstreamer-1.0"].startswith(version)
    return build


def oldest_build():
    """With GCC 9, GStreamer 1.14 and GLib 2.58. It runs on any later release."""
    need("dpkg")
    architecture = run("dpkg", "--print-architecture").strip()
    compiler = sysroot(architecture, "bullseye", ["g++-9"]) / "usr/bin/g++-9"
    # It links the system's C and C++ libraries, which the system's GoogleTest needs.
    c, cpp = (
        Path(run("g++", f"-print-file-name={name}").strip()).parent
        for name in ("crt1.o", "libstdc++.so")
    )
    words = f"{str(compiler)!r}, '-B/usr/bin', '-B{c}', '-L{cpp}', '-L{c}'"
    return build_against(
        "1.14",
        *("--native-file", machine_file("gcc-9", with_ccache(words))),
        *("-Dcvi=enabled", "-Ddnndk=enabled", "-Dnnie=enabled"),
        packages=("gstreamer", "glib", "gobject", "gmodule", "gio", "libpcre"),
    )
