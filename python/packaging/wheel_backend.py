"""meson-python, and after a failure the system packages that are missing.

Meson would name only the first, and not by its package.
"""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

import mesonpy
from mesonpy import build_sdist, get_requires_for_build_sdist, get_requires_for_build_wheel

__all__ = [
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
]

LIBRARIES = {
    "gstreamer-1.0": "libgstreamer1.0-dev",
    "gstreamer-video-1.0": "libgstreamer-plugins-base1.0-dev",
    "libhwy": "libhwy-dev",
    "nlohmann_json": "nlohmann-json3-dev",
}


def has_command(variable: str, usual: str) -> bool:
    return bool(shutil.which(shlex.split(os.environ.get(variable) or usual)[0]))


def has_library(name: str) -> bool:
    command = [*shlex.split(os.environ.get("PKG_CONFIG") or "pkg-config"), "--exists", name]
    return has_command("PKG_CONFIG", "pkg-config") and subprocess.call(command) == 0


def missing_packages() -> list[str]:
    found = {
        "g++": has_command("CXX", "c++"),
        "pkg-config": has_command("PKG_CONFIG", "pkg-config"),
        "python3-dev": Path(sysconfig.get_path("include"), "Python.h").exists(),
        **{package: has_library(name) for name, package in LIBRARIES.items()},
    }
    return [package for package, is_found in found.items() if not is_found]


def build_wheel(*arguments: Any, **options: Any) -> str:
    try:
        return mesonpy.build_wheel(*arguments, **options)
    except SystemExit:
        if missing := missing_packages():
            sys.exit(
                "gst-npu is built from source, and needs system packages that are missing.\n"
                "On Debian and Ubuntu, run this and then pip again:\n"
                f"    sudo apt-get install {' '.join(missing)}"
            )
        raise
