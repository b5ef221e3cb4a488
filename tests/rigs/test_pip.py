"""pip install of a git URL, in a bare Debian."""

import os
import shutil
from pathlib import Path

import pytest

from clean_root import NETWORK, CleanRoot
from pip_install import commit_all, documented_packages, labels_found, pip_install

DATA = Path(os.environ.get("GST_NPU_TEST_DATA", ""))
MODEL, PHOTO = "yolov8n_int8.onnx", "bus.jpg"


@pytest.fixture(params=["bookworm", "trixie"])
def root(request, tmp_path):
    root = CleanRoot(tmp_path, request.param)
    yield root
    shutil.rmtree(root.folder)


def test_pip_names_what_is_missing_and_then_gives_a_working_module(root):
    def shell(script):
        return root.shell(script, "HOME=/root", *NETWORK)

    root.apt("install git python3-venv")
    root.copy_checkout()
    url = commit_all(shell, "/root/gst-npu")
    with pytest.raises(
        AssertionError, match=r"apt-get install g\+\+ pkg-config python3-dev libgst"
    ):
        pip_install(shell, url)

    root.apt(f"install {documented_packages()}")
    pip_install(shell, url)
    # Nothing may lead back to the sources, or to where pip put the files.
    shell("cp gst-npu/pipelines/models/codes.onnx* gst-npu/pipelines/media/codes.jpg .")
    shell("rm -r gst-npu; mv venv moved")
    assert "QR code" in labels_found(shell, "codes.onnx", "codes.jpg", "moved")

    if not (DATA / "cpu" / MODEL).exists():
        pytest.skip("GST_NPU_TEST_DATA names no folder")
    root.copy_in(DATA / "cpu" / MODEL, DATA / "images" / PHOTO)
    labels = labels_found(shell, MODEL, PHOTO, "moved")
    assert labels.count("bus") == 1 and labels.count("person") >= 3
