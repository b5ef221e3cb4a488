#!/usr/bin/env python3
"""Writes docs/settings.md from what `gst-npu settings` lists."""

import json
import subprocess
import sys
from pathlib import Path

OPENING = """# Settings

These say how a model is loaded, fed and decoded. Most models need none. A setting has the same name
as a property and as an option of the command. Where a table says so, it is also a key of the
[`.modelinfo`](models.md#the-modelinfo-file).

    ... ! npudetect model=net.onnx family=yolov5 resize=stretch ! ...
    gst-npu detect net.onnx photo.jpg --family yolov5 --resize stretch

`npudetect` has the properties of all three elements below. A setting without a default comes from
[the model](models.md). This page is made from `gst-npu settings`, which also lists those of
[your own decoders](decoders.md).
"""


def page(command: str) -> str:
    listed = subprocess.run([command, "settings", "--json"], capture_output=True, check=True)
    lines = [OPENING]
    for group in json.loads(listed.stdout)["groups"]:
        lines += [f"## {group['title']}", "", f"Set these on {group['where']}.", ""]
        lines += ["| Setting | Values | Default | Meaning |", "|---|---|---|---|"]
        for key in group["settings"]:
            cells = (f"`{key['name']}`", key["values"], key["default"] or "", key["help"])
            lines.append(f"| {' | '.join(cells)} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(page(sys.argv[1]))
