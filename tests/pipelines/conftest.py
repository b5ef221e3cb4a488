"""Fixtures for tests that run the built plugin through gst-launch-1.0."""

import os
import socket
from pathlib import Path

import pytest

from cameras import RtspCamera
from launching import BUILD
from mqtt_broker import mosquitto
from service import Service
from small_disk import small_disk
from sophgo_board import SophgoBoard
from toolbox import COMMAND


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="also run the slow tests")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--long"):
        items[:] = [item for item in items if not item.get_closest_marker("long")]


@pytest.fixture(scope="session")
def data():
    """The folder of third-party models and photos."""
    folder = os.environ.get("GST_NPU_TEST_DATA", "")
    if not folder or not Path(folder).is_dir():
        pytest.skip("GST_NPU_TEST_DATA names no folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def cpu():
    """For tests that run simple ONNX models on whichever CPU backend is there."""
    if not any((BUILD / "lib/backends").glob("o*/lib*-backend.so")):
        pytest.skip("no CPU backend is built")


@pytest.fixture(scope="session")
def vtest():
    """People who walk across a campus."""
    path = Path("/usr/share/doc/opencv-doc/examples/data/vtest.avi")
    if not path.exists():
        pytest.skip("opencv-doc is not installed")
    return path


@pytest.fixture
def service(tmp_path, cpu):
    service = Service(tmp_path)
    yield service
    service.close()


@pytest.fixture
def notifying(service):
    if b"sd_notify" not in COMMAND.read_bytes():
        pytest.skip("gst-npu is built without libsystemd")
    return service


@pytest.fixture
def disk(service):
    """A small disk that the service sees as `disk` in its folder."""
    with small_disk(service.folder / "disk") as disk:
        service.wrapper = disk.wrapper
        yield disk


@pytest.fixture
def broker(tmp_path):
    with mosquitto(tmp_path) as broker:
        yield broker


@pytest.fixture
def rtsp():
    with RtspCamera() as camera:
        yield camera


@pytest.fixture
def refusing_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield unused.getsockname()[1]


@pytest.fixture
def board(tmp_path):
    """Afterwards its drivers hold what they held before, and have refused no call."""
    board = SophgoBoard(tmp_path)
    yield board
    board.assert_is_clean()
