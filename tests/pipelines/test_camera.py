"""npuvpsssrc on another program's channel, on our stand-in for HiSilicon's library."""

import subprocess
import sys

import pytest

from launching import BUILD, CODES, launch
from nnie_board import nnie_stand_in


def camera(libraries, **settings):
    return libraries | {f"VPSS_STAND_IN_{name.upper()}": str(v) for name, v in settings.items()}


def photo_as_nv21(path, width, height):
    launch(
        f"filesrc location={CODES}/landscape.jpg ! jpegdec ! videoconvert ! videoscale "
        f"! video/x-raw,format=NV21,width={width},height={height} ! filesink location={path}"
    ).succeeded()
    return path


@pytest.fixture
def libraries():
    return nnie_stand_in()


@pytest.mark.parametrize("fault", ["", "margin", "other-clock"])
def test_a_file_gets_the_sensors_bytes(libraries, fault, tmp_path):
    picture, written = photo_as_nv21(tmp_path / "in", 600, 450), tmp_path / "out"
    env = camera(libraries, size="600x450", picture=picture, fault=fault, blocks=1)
    launch(f"npuvpsssrc num-buffers=3 ! filesink location={written}", env).succeeded()
    assert written.read_bytes() == 3 * picture.read_bytes()


@pytest.mark.parametrize(
    ("settings", "fault", "words"),
    [
        ("", "stopped", "start the board's camera program"),
        ("", "no-drivers", "Load the SDK's kernel modules"),
        ("channel=2", "", "group 0, channel 2 is not running"),
        ("group=99", "", "does not exist on this chip"),
        ("frame-timeout=30", "no-sensor", "no frame for 30 ms. Start the sensor"),
        ("frame-timeout=100", "no-queue", "u32Depth above 0"),
        ("", "format", "Set its enPixelFormat"),
        ("", "bad-stride", "SDK is probably not one of"),
        ("", "no-memory-access", "run as root"),
    ],
)
def test_a_fault_gives_one_error_with_its_remedy(libraries, settings, fault, words):
    run = launch(f"npuvpsssrc {settings} ! fakesink", camera(libraries, fault=fault))
    assert words in run.error()


def test_compressed_frames_are_refused():
    run = launch("npuvpsssrc ! fakesink", camera(nnie_stand_in(), fault="compressed"))
    assert "COMPRESS_MODE_NONE" in run.error()


def test_missing_libraries_are_named():
    error = launch("npuvpsssrc ! fakesink", {"LD_LIBRARY_PATH": ""}).error()
    assert all(word in error for word in ("libsys.so", "libmpi.so", "LD_LIBRARY_PATH"))


def test_caps_that_the_channel_cannot_give_are_explained(libraries):
    run = launch("npuvpsssrc ! video/x-raw,width=640 ! fakesink", libraries)
    assert run.status > 0 and "gives NV21 at 1280x720" in run.output


@pytest.mark.parametrize("element", ["npuh264enc ! fakesink", "npuvosink"])
def test_hardware_that_is_not_supported_is_named(libraries, element):
    assert "of a HiSilicon chip" in launch(f"npuvpsssrc ! {element}", libraries).error()


@pytest.mark.parametrize(("releases", "words"), [(0, "never released"), (2, "released twice")])
def test_the_stand_in_catches_a_careless_client(releases, words):
    client = f"""
import ctypes
mpi = ctypes.CDLL("{BUILD}/subprojects/vpss-stand-in/libmpi.so")
record = ctypes.create_string_buffer(352)
assert mpi.HI_MPI_VPSS_GetChnFrame(0, 0, record, 100) == 0
for _ in range({releases}):
    mpi.HI_MPI_VPSS_ReleaseChnFrame(0, 0, record)
"""
    done = subprocess.run([sys.executable, "-c", client], capture_output=True, text=True)
    assert done.returncode != 0 and words in done.stderr
