"""Network cameras on the loopback interface."""

import socket
import subprocess
import sys
from pathlib import Path

from launching import CODES, quoted
from service import PASSWORD

H264 = "openh264enc gop-size=5 bitrate=2000000 ! rtph264pay config-interval=1"
PHOTO = (
    f"filesrc location={quoted(CODES / 'landscape.jpg')} ! jpegdec ! videoconvert ! imagefreeze "
    f"! video/x-raw,format=I420,framerate=10/1 ! {H264}"
)
BALL = (
    "videotestsrc is-live=true pattern=ball foreground-color=0xff0000ff "
    f"! video/x-raw,format=I420,width=160,height=120,framerate=10/1 ! {H264}"
)
SOUND = "audiotestsrc is-live=true ! alawenc ! rtppcmapay"


class RtspCamera:
    """gst-rtsp-server. While it is unplugged, its port refuses connections."""

    def __init__(self, line=PHOTO, hangs_up_after=0):
        self.line, self.hangs_up_after = line, hangs_up_after
        self.reserved = socket.socket()
        self.reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.reserved.bind(("127.0.0.1", 0))
        self.port = self.reserved.getsockname()[1]
        self.uri = f"rtsp://user:{PASSWORD}@127.0.0.1:{self.port}/stream"
        self.source = f"rtspsrc location={self.uri} latency=0 protocols=tcp"

    def __enter__(self):
        self.plug_in()
        return self

    def __exit__(self, *_):
        self.unplug()
        self.reserved.close()

    def plug_in(self):
        program = Path(__file__).with_name("rtsp_camera.py")
        arguments = map(str, [self.port, PASSWORD, self.line, self.hangs_up_after])
        self.server = subprocess.Popen(
            [sys.executable, program, *arguments], stdout=subprocess.PIPE
        )
        with self.server.stdout as printed:
            assert int(printed.readline()) == self.port

    def unplug(self):
        self.server.kill()
        self.server.wait()
