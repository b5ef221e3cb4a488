"""npuvpsssrc on our stand-ins for both vendors' libraries."""

import subprocess
import sys

import pytest

from launching import BUILD, CODES, launch
from nnie_board import nnie_stand_in

SOPHGO = BUILD / "subprojects/vpss-stand-in"


def sophgo_stand_in():
    if not (SOPHGO / "libvpss.so").exists():
        pytest.skip("the VPSS stand-in is not built")
    return {"LD_LIBRARY_PATH": str(SOPHGO)}


def camera(libraries, **settings):
    return libraries | {f"VPSS_STAND_IN_{name.upper()}": str(v) for name, v in settings.items()}


def photo_as_nv21(path, width, height):
    launch(
        f"filesrc location={CODES}/landscape.jpg ! jpegdec ! videoconvert ! videoscale "
        f"! video/x-raw,format=NV21,width={width},height={height} ! filesink location={path}"
    ).succeeded()
    return path


@pytest.fixture(params=[sophgo_stand_in, nnie_stand_in], ids=["sophgo", "hisilicon"])
def libraries(request):
    return request.param()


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


def test_caps_that_the_channel_cannot_give_are_explained():
    run = launch("npuvpsssrc ! video/x-raw,width=640 ! fakesink", sophgo_stand_in())
    assert run.status > 0 and "gives NV21 at 1280x720" in run.output


def test_the_older_name_of_sophgos_library_is_found(tmp_path):
    sophgo_stand_in()
    (tmp_path / "libsys.so").symlink_to(SOPHGO / "libsys.so")
    (tmp_path / "libvpu.so").symlink_to(SOPHGO / "libvpss.so")
    launch("npuvpsssrc num-buffers=1 ! fakesink", {"LD_LIBRARY_PATH": str(tmp_path)}).succeeded()


@pytest.mark.parametrize(("releases", "words"), [(0, "never released"), (2, "released twice")])
def test_the_stand_in_catches_a_careless_client(releases, words):
    client = f"""
import ctypes
ctypes.CDLL("libsys.so", ctypes.RTLD_GLOBAL)
vpss, record = ctypes.CDLL("libvpss.so"), ctypes.create_string_buffer(152)
assert vpss.CVI_VPSS_GetChnFrame(0, 0, record, 100) == 0
for _ in range({releases}):
    vpss.CVI_VPSS_ReleaseChnFrame(0, 0, record)
"""
    done = subprocess.run(
        [sys.executable, "-c", client], env=sophgo_stand_in(), capture_output=True, text=True
    )
    assert done.returncode != 0 and words in done.stderr
