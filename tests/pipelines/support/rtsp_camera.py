"""Usage: rtsp_camera.py PORT PASSWORD LINE SECONDS

Serves the RTP of a launch line at /stream on the loopback interface, and prints the port. It hangs
up on each client after so many seconds of play, or never for 0.
"""

import sys

import gi

gi.require_versions({"Gst": "1.0", "GstRtspServer": "1.0"})
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

port, password, line, seconds = sys.argv[1:]
Gst.init(None)

factory = GstRtspServer.RTSPMediaFactory()
factory.set_launch(f"( {line} name=pay0 )")
rights = "viewer,media.factory.access=true,media.factory.construct=true"
factory.add_role_from_structure(Gst.Structure.new_from_string(rights))
token = GstRtspServer.RTSPToken()
token.set_string("media.factory.role", "viewer")
auth = GstRtspServer.RTSPAuth()
auth.add_basic(GstRtspServer.RTSPAuth.make_basic("user", password), token)

server = GstRtspServer.RTSPServer(address="127.0.0.1", service=port)
server.set_auth(auth)
server.get_mount_points().add_factory("/stream", factory)


def hang_up_soon(client, _context):
    GLib.timeout_add(round(float(seconds) * 1000), client.close)


if float(seconds) > 0:
    server.connect(
        "client-connected", lambda _, client: client.connect("play-request", hang_up_soon)
    )
server.attach()
print(server.get_bound_port(), flush=True)
GLib.MainLoop().run()
