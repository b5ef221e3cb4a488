"""Sophgo's drivers keep what a killed process had."""

import random
import time

from background import running
from launching import environment, words_of
from sophgo_board import SMALL

EVERYTHING = (
    f"npuvpsssrc ! {SMALL} ! tee name=t ! queue ! npuh264enc ! fakesink t. ! queue ! npuvosink"
)
FRAMES = f"npuvpsssrc num-buffers=3 ! {SMALL} ! npuh264enc ! fakesink"


def test_twenty_kills_leave_the_camera_working(board):
    held = set()
    for _ in range(20):
        with board.playing(EVERYTHING, until="shown encoded"):
            pass
        held.add(board.status()["held"]["ion"])
    # Each process marks its encoder with a few KiB of its own.
    assert min(held) > 0 and max(held) - min(held) < 32 * 1024
    board.launch(FRAMES).succeeded()


def test_kills_during_the_start_leave_the_camera_working(board):
    """A kill between a driver's call and its note in the ledger can leak one thing."""
    start = time.monotonic()
    with board.playing(EVERYTHING, until="shown encoded"):
        span = time.monotonic() - start
    chance = random.Random(1)
    for _ in range(20):
        command = board.program("gst-launch-1.0"), "-q", *words_of(EVERYTHING)
        with running(*command, env=environment(board.env())):
            time.sleep(chance.uniform(0, span))
    board.launch(FRAMES).succeeded()
    board.at_rest = board.status()["held"]
    assert board.at_rest["groups"] == board.at_rest["encoders"] == 0


def test_another_programs_blocks_are_given_back(board):
    board.running_a_program()
    holding = "npuvpsssrc frame-timeout=600000 ! queue min-threshold-buffers=99 max-size-bytes=0"
    for _ in range(3):
        with board.playing(f"{holding} max-size-time=0 ! fakesink", until="mappings"):
            time.sleep(0.3)
        assert board.status()["held"]["blocks"] > board.at_rest["blocks"]
    board.launch("npuvpsssrc num-buffers=3 ! fakesink").succeeded()


def test_notes_from_before_the_drivers_were_reloaded_free_nothing(board):
    with board.playing(EVERYTHING, until="shown encoded"):
        pass
    (board.state / "state").unlink()
    # It has the number of the killed process's group.
    board.running_a_program(group=15)
    board.launch("npuvpsssrc group=15 num-buffers=3 ! fakesink").succeeded()
