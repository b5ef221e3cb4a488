"""The build, installed into a folder of a test's own."""

import json
import subprocess
from pathlib import Path

from launching import BUILD


def option(name):
    options = json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())
    return next(entry["value"] for entry in options if entry["name"] == name)


def install(root):
    """Returns the prefix below `root`."""
    command = ["meson", "install", "-C", BUILD, "--no-rebuild", "--quiet", "--destdir", root]
    subprocess.run(command, check=True)
    return root / Path(option("prefix")).relative_to("/")
