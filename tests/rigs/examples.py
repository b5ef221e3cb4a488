"""The shipped configs, with only what a user fills in, on cameras that show the bundled clip."""

import re

from cameras import RtspCamera
from launching import BUNDLED_MODEL, CLIP, launch, quoted
from page import write_password
from service import example, with_keys

# The marker goes up and down across this.
MARKER_LINE = [[440, 230], [630, 230]]


def looping_camera(folder, mirrored=False):
    raw = folder / f"frames-{mirrored}"
    launch(
        f"filesrc location={quoted(CLIP)} ! decodebin ! videorate ! video/x-raw,framerate=10/1 "
        f"{'! videoflip video-direction=180' * mirrored} ! filesink location={quoted(raw)}"
    ).succeeded()
    return RtspCamera(
        f"multifilesrc location={quoted(raw)} loop=true ! rawvideoparse format=i420 width=640 "
        "height=360 framerate=10/1 ! openh264enc gop-size=10 bitrate=1000000 complexity=low "
        "! rtph264pay config-interval=1"
    )


def filled_in(name, folder, addresses, **keys):
    text = example(name).replace("0.0.0.0:8080", "0").replace("0.0.0.0:8554", "0")
    waiting = list(addresses)
    text = re.sub(r"rtsp://user:password@\S+", lambda _: waiting.pop(0), text)
    keys |= {"model": BUNDLED_MODEL, "classes": "0,1,2", "password_file": write_password(folder)}
    return with_keys(text, **keys) + "\n"
