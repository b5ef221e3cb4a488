"""Usage: swap_model.py REPORT LINE MODEL

Plays an endless launch line, and gives its element "infer" another model after the first frame.
Writes the frames that were published, until some time after that model took over.
"""

import json
import sys
from pathlib import Path

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

report, line, model = sys.argv[1:]
Gst.init(None)
pipeline = Gst.parse_launch(line)
pipeline.set_state(Gst.State.PLAYING)

frames, wanted = [], None
while len(frames) != wanted:
    kinds = Gst.MessageType.ELEMENT | Gst.MessageType.ERROR | Gst.MessageType.WARNING
    news = pipeline.get_bus().timed_pop_filtered(Gst.CLOCK_TIME_NONE, kinds).get_structure()
    if news.has_field("gerror"):
        # Where ONNX Runtime is missing, that is told.
        text = news.get_value("gerror").message
        assert text.startswith("Using the opencv backend"), text
    elif news.get_name() == "npu-model":
        wanted = len(frames) + 6  # More than were in flight.
    else:
        frames.append(json.loads(news.get_string("json")))
        if len(frames) == 1:
            pipeline.get_by_name("infer").set_property("model", model)
pipeline.set_state(Gst.State.NULL)
Path(report).write_text(json.dumps(frames))
