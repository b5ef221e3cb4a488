"""A board's build on x86-64, in processes that hold nothing of glibc."""

import pytest

import musl
from launching import BUNDLED_MODEL, launch
from sample import PHOTO, assert_finds_the_codes, check_the_command, recorded_model
from workshop import run

LAUNCH = musl.PREFIX / "bin/gst-launch-1.0"


@pytest.fixture(scope="module")
def build():
    return musl.board_build()


@pytest.fixture(scope="module")
def board(build):
    """The environment of a board with the plugin, and HiSilicon's camera."""
    stand_ins = build.outputs(lambda target: target["subproject"] == "hisilicon-stand-in")
    camera = {"LD_LIBRARY_PATH": stand_ins[-1].parent, "HISILICON_STAND_IN_SIZE": "640x480"}
    return build.plugin_environment() | camera


def test_unit_tests_pass(build):
    # Sophgo's simulator needs glibc.
    build.run_tests("unit", ["env", "-u", "GST_NPU_CVI_SIMULATOR"])


def test_a_camera_pipeline_runs(board, tmp_path):
    line = (
        f"npuvpsssrc num-buffers=5 ! npudetect model={recorded_model(tmp_path)} ! nputrack "
        "! npupublish location=- ! npuoverlay ! fakesink"
    )
    assert_finds_the_codes(run(LAUNCH, "-q", *line.split(), env=board), frames=5)


def test_the_command_runs(build, board, tmp_path):
    check_the_command([build.command()], tmp_path, board)


def test_a_backends_error_reaches_the_user(build, board, tmp_path):
    """It is thrown in one library and caught in another, each with its own unwinder."""
    (model := tmp_path / "dump.json").write_text("{")
    printed = run(build.command(), "inspect", model, env=board, check=False)
    assert f"Cannot read {model}" in printed


def test_nothing_needs_glibc(build, board):
    for program in (LAUNCH, build.command(), build.folder / "gst/libgstnpu.so"):
        listing = run(musl.PREFIX / "lib/libc.so", "--list", program, env=board)
        assert "libgstreamer-1.0" in listing and "libc.so.6" not in listing, listing


def test_pango_and_a_real_runtime_fit_musls_thread_stacks():
    """On glibc, which gives each thread a stack of the size of the process's limit."""
    done = launch(
        f"-q filesrc location={PHOTO} ! jpegdec ! queue ! npudetect model={BUNDLED_MODEL} "
        "! nputrack ! npupublish location=- ! npuoverlay ! fakesink",
        wrapper=("prlimit", f"--stack={128 * 1024}"),
    )
    assert_finds_the_codes(done.succeeded().stdout)
