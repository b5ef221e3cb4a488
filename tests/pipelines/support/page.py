"""Talks to the service's HTTP port, as its page does."""

import base64
import http.client
import json
import re
from dataclasses import dataclass
from urllib.parse import quote

import numpy as np
import pytest

from launching import BUILD, launch, quoted

PAGE_PASSWORD = "pässwort: 1234"
# A blue ball goes to and fro across x=80.
BALL = (
    "videotestsrc is-live=true pattern=ball foreground-color=0xff0000ff "
    "! video/x-raw,format=I420,width=160,height=120,framerate=100/1"
)
COUNTING = "npucolordetect ! nputrack smooth=false ! npuzones location=zones.ini"
GATE = "line = 80,0; 80,120\n"


def need_module(path):
    if not (BUILD / path).exists():
        pytest.skip(f"{path} is not built")


def need_http():
    need_module("lib/serve/libhttp-server.so")


def write_password(folder):
    (folder / "password").write_text(PAGE_PASSWORD + "\n")
    (folder / "password").chmod(0o600)
    return folder / "password"


def login(password=PAGE_PASSWORD):
    return {"Authorization": "Basic " + base64.b64encode(f"admin:{password}".encode()).decode()}


def is_closed(clip):
    """A fragmented MP4 ends in its index."""
    return clip.exists() and b"mfro" in clip.read_bytes()[-16:]


def of(pipeline, rest):
    return f"/api/pipelines/{quote(pipeline, safe='')}/{rest}"


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self):
        assert self.status == 200, self.body
        return json.loads(self.body)


class Page:
    def __init__(self, port, headers=None, tls=None):
        self.port, self.headers, self.tls = int(port), headers or {}, tls

    @staticmethod
    def of(service, count=1, **options):
        service.wait_for_log("The page is at", count)
        return Page(re.findall(r"The page is at \S+:(\d+)/", service.log())[-1], **options)

    def connect(self):
        if self.tls:
            return http.client.HTTPSConnection("localhost", self.port, timeout=60, context=self.tls)
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)

    def ask(self, path, method="GET", body=None, **headers):
        connection = self.connect()
        try:
            connection.request(method, path, body, self.headers | headers)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    def pipeline(self, index=0):
        return self.ask("/api/pipelines").json()["pipelines"][index]

    def events(self):
        return [line["events"][0] for line in self.ask("/api/events").json()]

    def add_zone(self, pipeline, name, kind, points):
        file = self.ask(of(pipeline, "zones")).json()
        file["zones"].append({"name": name, "type": kind, "points": points})
        return self.ask(of(pipeline, "zones"), "PUT", json.dumps(file))

    def pictures(self, after=0):
        return pictures_in(self.ask(f"/api/live?after={after}").body)

    def metric(self, name):
        text = self.ask("/metrics").body.decode()
        return sum(map(float, re.findall(rf"(?m)^gst_npu_{name}\S*?{{.*}} (\S+)$", text)))


def pictures_in(body):
    pictures = []
    while body:
        line, body = body.split(b"\n", 1)
        head = json.loads(line)
        pictures.append(head | {"jpeg": body[: head["bytes"]]})
        body = body[head["bytes"] :]
    return pictures


def decoded(source, folder, width=160, height=120):
    """The RGB frames of a file, of its bytes, or of the start of a launch line."""
    if isinstance(source, bytes):
        (folder / "encoded").write_bytes(source)
        source = folder / "encoded"
    if not isinstance(source, str):
        source = f"filesrc location={quoted(source)} ! decodebin"
    launch(
        f"{source} ! videoconvert ! video/x-raw,format=RGB "
        f"! filesink location={quoted(folder / 'decoded')}"
    ).succeeded()
    return np.fromfile(folder / "decoded", np.uint8).reshape(-1, height, width, 3).astype(int)
