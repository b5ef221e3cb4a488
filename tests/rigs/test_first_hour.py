"""What a newcomer does on a bare Debian: the README's two commands, and the packages."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from clean_root import NETWORK, CleanRoot
from workshop import JOBS

DATA = Path(os.environ.get("GST_NPU_TEST_DATA", ""))
MODEL, PHOTO = "yolov8n_int8.onnx", "bus.jpg"
USER = "HOME=/root", f"GST_NPU_JOBS={JOBS}", "GST_NPU_SETUP_ARGS=-Dwerror=true", *NETWORK
LINE = (
    f"gst-launch-1.0 -q filesrc location={PHOTO} ! jpegdec ! npudetect model={MODEL} "
    "! npupublish location=- ! fakesink"
)


def bare_root(folder, suite):
    if not (DATA / "cpu" / MODEL).exists():
        pytest.skip("GST_NPU_TEST_DATA names no folder")
    root = CleanRoot(folder, suite)
    root.copy_in(DATA / "cpu" / MODEL, DATA / "images" / PHOTO)
    return root


@pytest.fixture(scope="module", params=["bookworm", "trixie"])
def suite(request):
    return request.param


@pytest.fixture(scope="module")
def checkout(tmp_path_factory, suite):
    root = bare_root(tmp_path_factory.mktemp("checkout"), suite)
    root.copy_checkout()
    yield root
    shutil.rmtree(root.folder)


@pytest.fixture
def bare(tmp_path, suite):
    root = bare_root(tmp_path, suite)
    yield root
    shutil.rmtree(root.folder)


def assert_finds_the_bus(printed):
    (line,) = re.findall(r'^{"version".*', printed, re.M)
    labels = [found["label"] for found in json.loads(line)["objects"]]
    assert labels.count("bus") == 1 and labels.count("person") >= 3, printed


def test_the_demo_runs_a_stock_export(checkout):
    checkout.shell(f"gst-npu/run demo --model {MODEL} --input {PHOTO}", *USER)
    assert_finds_the_bus(checkout.shell("cat gst-npu/build/demo/results.jsonl"))
    assert not (checkout.folder / "root/gst-npu/build/tools/gst-npu/gst-npu").exists()


def test_the_demo_needs_no_arguments(checkout):
    assert re.search(r"^Objects: +\d", checkout.shell("gst-npu/run demo", *USER), re.M)


def test_the_tests_pass(checkout):
    assert re.search(r"\d{4} passed, 0 failed", checkout.shell("gst-npu/run test", *USER))


def test_the_packages_run_a_stock_export(checkout, bare, suite):
    checkout.shell("gst-npu/run package", *USER)
    bare.copy_in(*checkout.folder.glob("root/gst-npu/build-package/*.deb"))
    bare.apt("install /root/gst-npu_*.deb /root/gst-npu-onnxruntime_*.deb")
    assert_finds_the_bus(bare.shell(LINE))
    bare.apt("install /root/python3-gst-npu_*.deb")
    line = f"filesrc location={PHOTO} ! jpegdec ! npudetect model={MODEL} ! appsink"
    program = f'import gst_npu; print(gst_npu.Pipeline("{line}").pull().results.objects)'
    assert "label='bus'" in bare.shell(f"python3 -c '{program}'")

    bare.apt("purge gst-npu-onnxruntime")
    if suite == "bookworm":
        assert "gst-npu-onnxruntime" in bare.shell(f"! {LINE}")
    else:
        bare.apt("install libonnxruntime1.21")
        assert "ONNX Runtime 1.21" in bare.shell("gst-npu devices 2>/dev/null")
        assert_finds_the_bus(bare.shell(f"{LINE} 2>/dev/null"))
