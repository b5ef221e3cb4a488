"""Plays launch lines one after another in this one process, as an application would.

Writes a JSON list with each one's errors, warnings and frames, and the resources held after it.
"""

import ctypes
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
    report = {"errors": [], "warnings": [], "frames": []}
    kinds = Gst.MessageType.ERROR | Gst.MessageType.EOS | Gst.MessageType.ELEMENT
    kinds |= Gst.MessageType.WARNING
    wait = Gst.CLOCK_TIME_NONE
    while message := pipeline.get_bus().timed_pop_filtered(wait, kinds):
        if message.type == Gst.MessageType.ELEMENT:
            report["frames"].append(json.loads(message.get_structure().get_string("json")))
            continue
        if message.type == Gst.MessageType.WARNING:
            report["warnings"].append(message.parse_warning()[0].message)
            continue
        if message.type == Gst.MessageType.ERROR:
            report["errors"].append(message.parse_error()[0].message)
        wait = Gst.SECOND // 10 if report["errors"] else 0
    pipeline.set_state(Gst.State.NULL)
    return report


class HeapInfo(ctypes.Structure):
    """glibc's struct mallinfo2."""

    _fields_ = [("values", ctypes.c_size_t * 10)]


LIBC = ctypes.CDLL(None)


def heap_bytes():
    mallinfo2 = LIBC.mallinfo2
    mallinfo2.restype = HeapInfo
    _, _, _, _, mapped, _, _, in_use, _, _ = mallinfo2().values
    return mapped + in_use


def resources():
    return {"descriptors": len(os.listdir("/proc/self/fd")), "heap_kb": heap_bytes() // 1024}


if __name__ == "__main__":
    Gst.init(None)
    reports = [play(line) | resources() for line in sys.argv[2:]]
    Path(sys.argv[1]).write_text(json.dumps(reports))
