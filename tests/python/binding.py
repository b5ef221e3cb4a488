"""The built gst_npu, and what its tests share. Importing this skips them if there is none."""

import os
import subprocess
import sys
import sysconfig
import textwrap

import numpy as np
import pytest

import tiny_onnx
from launching import BUILD, BUNDLED_MODEL, CLIP, environment, quoted

ENVIRONMENT = environment({"PYTHONPATH": str(BUILD / "python"), "GST_PLUGIN_PATH": ""})
ENVIRONMENT["GST_REGISTRY"] = str(BUILD / "python-registry.bin")
# Only a hang takes this long.
PATIENCE_S = 120

if not (BUILD / f"python/gst_npu/_gst_npu{sysconfig.get_config_var('EXT_SUFFIX')}").exists():
    pytest.skip("gst_npu is not built for this Python", allow_module_level=True)
sys.path.insert(0, str(BUILD / "python"))
os.environ["GST_REGISTRY"] = ENVIRONMENT["GST_REGISTRY"]

import gst_npu  # noqa: E402, F401

MODEL = f"model={quoted(BUNDLED_MODEL)} threads=1"
VIDEO = f"filesrc location={quoted(CLIP)} ! decodebin"
APPSINK = "appsink sync=false"


def pattern(count=-1, format="RGB"):
    return f"videotestsrc num-buffers={count} ! video/x-raw,format={format},width=64,height=48"


def first_frame(line):
    with gst_npu.Pipeline(line) as pipeline:
        return pipeline.pull()


def clip_picture():
    """The first frame of the bundled clip, which shows one code of each class."""
    return first_frame(f"{VIDEO} ! videoconvert ! video/x-raw,format=RGB ! {APPSINK}").image.copy()


def noise(*shape, dtype=np.uint8):
    return np.random.default_rng(1).integers(0, 256, shape, dtype)


def echo_model(folder):
    return tiny_onnx.write_echo(folder / "echo.onnx", [1, 3, 16, 16])


def start_script(code, *arguments, env=None, cwd=None):
    return subprocess.Popen(
        [sys.executable, "-X", "dev", "-c", textwrap.dedent(code), *map(str, arguments)],
        env=ENVIRONMENT | (env or {}),
        cwd=cwd,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process):
    """The status and both outputs."""
    with process:
        try:
            stdout, stderr = process.communicate(timeout=PATIENCE_S)
        finally:
            process.kill()
    return process.returncode, stdout, stderr


def run_script(code, *arguments, **options):
    """What a script prints that must end well and quietly."""
    status, stdout, stderr = finish(start_script(code, *arguments, **options))
    assert (status, stderr) == (0, "")
    return stdout
