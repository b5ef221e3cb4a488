"""What our elements add to the memory of a 720p pipeline. Run it with -s for the figures."""

import json
import os
import re
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path

import pytest

import musl
from launching import environment
from sample import EXPECTED, recorded_model

LIMIT = 8_000_000
FRAMES = 100
FRAME_BYTES = 1280 * 720 * 3 // 2
SOURCE = "videotestsrc ! video/x-raw,format=NV12,width=1280,height=720"
# The inputs of the two requests. Any that the pool adds count against us.
TENSOR_BYTES = 2 * 3 * 256 * 320
NO_TEXT = "show-labels=false show-scores=false show-ids=false"


@dataclass
class Memory:
    resident: int  # At its peak, with the pages of libraries and fonts, which processes share.
    private: int
    files: str = field(repr=False)


def memory_of(launcher, line, env):
    """Of a pipeline that has run for a while, and whose sink now holds it up."""
    command = [launcher, "-q", *line.split(), "!", "fdsink"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=env) as process:
        try:
            for _ in range(FRAMES):
                assert len(process.stdout.read(FRAME_BYTES)) == FRAME_BYTES
            time.sleep(1)  # Every place that can hold a frame fills up.
            status, maps = (
                Path(f"/proc/{process.pid}/{n}").read_text() for n in ("status", "maps")
            )
        finally:
            process.kill()
    sizes = (int(re.search(rf"{key}:\s*(\d+) kB", status)[1]) for key in ("VmHWM", "RssAnon"))
    return Memory(*(1024 * size for size in sizes), maps)


@pytest.fixture
def added(tmp_path, request):
    def measure(launcher, env, overlay=""):
        results = tmp_path / "results.jsonl"
        ours = (
            f"npudetect model={recorded_model(tmp_path)} requests=2 ! nputrack "
            f"! npupublish location={results} ! npuoverlay {overlay}"
        )
        memory_of(launcher, SOURCE, env)  # The first run may have to write the registry.
        plain, full = (memory_of(launcher, line, env) for line in (SOURCE, f"{SOURCE} ! {ours}"))
        first = json.loads(results.read_text().splitlines()[0])
        assert len(first["objects"]) == len(EXPECTED["objects"])
        more = Memory(
            full.resident - plain.resident - TENSOR_BYTES,
            full.private - plain.private - TENSOR_BYTES,
            full.files,
        )
        print(f"\n{request.node.name}: {more.resident:,} resident, {more.private:,} private")
        return more

    return measure


def test_a_board_build_for_musl(added):
    env = os.environ | musl.board_build().plugin_environment()
    assert added(musl.PREFIX / "bin/gst-launch-1.0", env).resident < LIMIT


def test_the_usual_build_without_text(added):
    memory = added("gst-launch-1.0", environment(), NO_TEXT)
    assert not re.search("libpango|libmosquitto", memory.files)
    assert memory.private < LIMIT


def test_the_usual_build_with_text(added):
    memory = added("gst-launch-1.0", environment())
    if "libpango" not in memory.files:
        pytest.skip("built without Pango")
    assert memory.private < LIMIT
