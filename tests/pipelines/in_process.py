"""Plays launch lines one after another in this one process, as an application would.

Prints a JSON list with each one's errors, published frames, and the process's resources after it.
"""

import json
import os
import sys
from pathlib import Path

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402


def play(line):
    pipeline = Gst.parse_launch(line)
    pipeline.set_state(Gst.State.PLAYING)
    report = {"errors": [], "frames": []}
    kinds = Gst.MessageType.ERROR | Gst.MessageType.EOS | Gst.MessageType.ELEMENT
    wait = Gst.CLOCK_TIME_NONE
    while message := pipeline.get_bus().timed_pop_filtered(wait, kinds):
        if message.type == Gst.MessageType.ELEMENT:
            report["frames"].append(json.loads(message.get_structure().get_string("json")))
            continue
        if message.type == Gst.MessageType.ERROR:
            report["errors"].append(message.parse_error()[0].message)
        wait = Gst.SECOND // 10 if report["errors"] else 0
    pipeline.set_state(Gst.State.NULL)
    return report


def resources():
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return {
        "descriptors": len(os.listdir("/proc/self/fd")),
        "resident_kb": pages * os.sysconf("SC_PAGE_SIZE") // 1024,
    }


if __name__ == "__main__":
    Gst.init(None)
    reports = [play(line) | resources() for line in sys.argv[2:]]
    Path(sys.argv[1]).write_text(json.dumps(reports))
