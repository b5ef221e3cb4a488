"""Usage: soaking.py CLIP.npy LINE

Plays the clip's pictures in a loop through the line, which is between an appsrc and a fakesink.
For each number on standard input, it plays so many frames and prints the process's resources.
"""

import json
import os
import sys
import threading
import time
from pathlib import Path

import numpy as np

from in_process import Gst, heap_bytes

PERIOD_NS = Gst.SECOND // 10
START_NS = 400 * 86_400 * Gst.SECOND


def resources():
    resident_pages = int(Path("/proc/self/statm").read_text().split()[1])
    return {
        "heap": heap_bytes(),
        "resident": resident_pages * os.sysconf("SC_PAGE_SIZE"),
        "descriptors": len(os.listdir("/proc/self/fd")),
        "threads": len(os.listdir("/proc/self/task")),
    }


def resources_at_rest():
    """Frames and messages that are on their way would count too."""
    before = None
    while (now := resources()) != before:
        before = now
        time.sleep(0.2)
    return now


def main(clip, line):
    Gst.init(None)
    pictures = np.load(clip)
    _, height, width, _ = pictures.shape
    pictures = [picture.tobytes() for picture in pictures]
    pipeline = Gst.parse_launch(
        f"appsrc name=in format=time block=true caps=video/x-raw,format=RGB,width={width},"
        f"height={height},framerate=10/1 ! {line} ! fakesink name=out enable-last-sample=false"
    )
    source, sink, bus = pipeline.get_by_name("in"), pipeline.get_by_name("out"), pipeline.get_bus()

    def watch_bus():
        """After an error, the main thread waits for ever for room in the source."""
        error = bus.timed_pop_filtered(Gst.CLOCK_TIME_NONE, Gst.MessageType.ERROR)
        print(error.parse_error()[0].message, file=sys.stderr, flush=True)
        os._exit(1)

    threading.Thread(target=watch_bus, daemon=True).start()
    pipeline.set_state(Gst.State.PLAYING)
    pushed = 0
    for count in sys.stdin:
        for number in range(pushed, pushed := pushed + int(count)):
            frame = Gst.Buffer.new_wrapped(pictures[number % len(pictures)])
            frame.pts = START_NS + number * PERIOD_NS
            source.emit("push-buffer", frame)
        while sink.props.stats.get_value("rendered") < pushed:
            time.sleep(0.01)
        print(json.dumps(resources_at_rest()), flush=True)
    pipeline.set_state(Gst.State.NULL)


if __name__ == "__main__":
    main(*sys.argv[1:])
