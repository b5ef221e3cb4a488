"""npuvpsssrc beside the streamer of a HiSilicon board."""

import signal
import subprocess
import sys

import pytest

from background import wait_until
from hisilicon_board import HiSiliconBoard
from launching import CODES, launch

LENDING = "holds the streamer's own frames"


@pytest.fixture
def board(tmp_path):
    board = HiSiliconBoard(tmp_path)
    yield board
    board.assert_is_clean()


def record(board, frames=3, source="", **settings):
    """Checks that a file gets the sensor's bytes."""
    written = board.seeing(CODES / "landscape.jpg", (600, 450)).folder / "out"
    line = f"npuvpsssrc num-buffers={frames} {source} ! filesink location={written}"
    run = board.launch(line, **settings).succeeded()
    assert written.read_bytes() == frames * board.settings["picture"].read_bytes()
    return run


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"blocks": 1},
        {"depth": 4},
        {"form": "compressed"},
        {"fault": "margin"},
        {"fault": "other-clock"},
        {"fault": "depth-is-reset:2"},
    ],
    ids=str,
)
def test_a_file_gets_the_sensors_bytes(board, settings):
    assert LENDING not in record(board, **settings).output


@pytest.mark.parametrize("channel", [2, 3, 4])
def test_physical_and_extended_channels_are_given_a_depth(board, channel):
    record(board, source=f"channel={channel}", channel=channel)


def test_frames_of_4_2_2_become_nv21(board):
    run = board.launch("-v npuvpsssrc num-buffers=1 ! fakesink", form="4:2:2").succeeded()
    assert "format=(string)NV21" in run.stdout


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"fault": "no-vgs-driver"}, "Load the SDK's vgs kernel module"),
        ({"fault": "vgs-miscopies"}, "does not copy frames rightly"),
        ({"mmz_kib": 1000}, "no room for 6 blocks"),
    ],
)
def test_without_the_vgs_the_streamers_frames_are_read_in_place(board, settings, words):
    run = record(board, **settings)
    assert run.output.count(LENDING) == 1 and words in run.output


def test_two_pipelines_share_a_channel_whose_depth_one_restores(board):
    line = "npuvpsssrc ! npujpegenc ! fakesink"
    board.settings["size"] = "320x240"
    with board.playing("npuvpsssrc ! npuvosink", until="shown") as first:
        with board.playing(line, until="encoded") as second:
            first.send_signal(signal.SIGINT)
            first.wait()
            before = board.status()["encoded"]
            wait_until(lambda: board.status()["encoded"] > before + 3)
            second.send_signal(signal.SIGINT)
            assert second.wait() == 0


@pytest.mark.parametrize(
    ("properties", "settings", "words"),
    [
        ("", {"fault": "stopped"}, "start the board's camera program"),
        ("", {"fault": "no-drivers"}, "Load the SDK's kernel modules"),
        ("channel=2", {}, "group 0, channel 2 is not running"),
        ("group=99", {}, "does not exist on this chip"),
        ("frame-timeout=30", {"fault": "no-sensor"}, "no frame for 30 ms. Start the sensor"),
        ("", {"fault": "low-delay"}, "low-delay mode"),
        ("", {"fault": "bad-stride"}, "SDK is probably not one of"),
        ("", {"fault": "no-memory-access"}, "run as root"),
        ("", {"form": "compressed", "fault": "no-vgs-driver"}, "vgs kernel module"),
        ("", {"form": "compressed", "mmz_kib": 1000}, "COMPRESS_MODE_NONE"),
    ],
    ids=str,
)
def test_a_fault_gives_one_error_with_its_remedy(board, properties, settings, words):
    assert words in board.launch(f"npuvpsssrc {properties} ! fakesink", **settings).error()


def test_missing_libraries_are_named():
    error = launch("npuvpsssrc ! fakesink", {"LD_LIBRARY_PATH": ""}).error()
    assert all(word in error for word in ("libsys.so", "libmpi.so", "LD_LIBRARY_PATH"))


def test_caps_that_the_channel_cannot_give_are_explained(board):
    run = board.launch("npuvpsssrc ! video/x-raw,width=640 ! fakesink")
    assert run.status > 0 and "gives NV21 at 1280x720" in run.output


def test_the_next_process_gives_back_what_killed_ones_had(board):
    board.settings |= {"size": "320x240", "blocks": 2, "mmz_kib": 24_000}
    line = "npuvpsssrc ! tee name=t ! queue ! npuh264enc ! fakesink t. ! queue ! npuvosink"
    for _ in range(5):
        with board.playing(line, until="shown encoded"):
            pass
        assert {"held-encoders", "held-outputs", "held-depths"} <= board.held().keys()
    board.launch("npuvpsssrc num-buffers=1 ! fakesink").succeeded()


def test_the_streamer_gets_back_the_frames_of_a_killed_process(board):
    board.settings |= {"size": "320x240", "fault": "no-vgs-driver"}
    line = "npuvpsssrc ! queue min-threshold-buffers=3 ! npujpegenc ! fakesink"
    with board.playing(line, until="encoded"):
        wait_until(lambda: board.status()["held-frames"] >= 2)
    board.launch("npuvpsssrc num-buffers=1 ! fakesink").succeeded()


@pytest.mark.parametrize(("releases", "words"), [(0, "never given back"), (2, "released twice")])
def test_the_stand_in_catches_a_careless_client(board, releases, words):
    client = f"""
import ctypes
for name in ("securec", "VoiceEngine", "upvqe", "dnvqe", "mpi"):
    mpi = ctypes.CDLL(f"lib{{name}}.so", ctypes.RTLD_GLOBAL)
record = ctypes.create_string_buffer(352)
assert mpi.HI_MPI_VPSS_GetChnFrame(0, 0, record, 100) == 0
for _ in range({releases}):
    mpi.HI_MPI_VPSS_ReleaseChnFrame(0, 0, record)
"""
    env = board.env(depth=2, state="")
    done = subprocess.run([sys.executable, "-c", client], env=env, capture_output=True, text=True)
    assert words in done.stderr
