"""A real mosquitto on the loopback interface."""

import getpass
import json
import os
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager

import pytest

from background import PATIENCE_S, running, wait_until
from launching import BUILD, quoted

MOSQUITTO = shutil.which("mosquitto", path=os.environ["PATH"] + ":/usr/sbin")
PASSWORD = "pä ss=#;\\n"
TOPIC = "site/Tür %s <1>"


def whole_lines(path):
    return path.read_text().split("\n")[:-1] if path.exists() else []


class Mosquitto:
    """A broker that keeps its state across restarts, and a subscriber to all of it."""

    def __init__(self, folder, port, stack):
        self.folder, self.socket, self.stack = folder, port, stack
        self.port = port.getsockname()[1]
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self.settings = "allow_anonymous true"
        self.login = []
        self.subscriber = None

    def secure(self, certificates):
        self.url = self.url.replace("mqtt", "mqtts")
        users = self.folder / "users"
        subprocess.run(["mosquitto_passwd", "-c", "-b", users, "cam", PASSWORD], check=True)
        certificate, key = certificates / "good.crt", certificates / "good.key"
        self.settings = (
            f"password_file {users}\nrequire_certificate true\n"
            f"cafile {certificate}\ncertfile {certificate}\nkeyfile {key}"
        )
        self.login = ["-u", "cam", "-P", PASSWORD]
        self.login += ["--cafile", certificate, "--cert", certificate, "--key", key]

    def start(self):
        settings, log = self.folder / "mosquitto.conf", self.folder / "mosquitto.log"
        settings.write_text(
            f"user {getpass.getuser()}\npersistence true\npersistence_location {self.folder}/\n"
            f"listener {self.port} 127.0.0.1\n{self.settings}\n"
        )
        with log.open("w") as file:
            self.process = self.stack.enter_context(running(MOSQUITTO, "-c", settings, stderr=file))
        wait_until(lambda: " running" in log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, log.read_text()

    def stop(self):
        self.process.terminate()
        self.process.wait(PATIENCE_S)

    def subscribe(self, topics="#"):
        """The broker keeps the session, and so what comes while the subscriber is away."""
        command = ["mosquitto_sub", "-h", "127.0.0.1", "-p", str(self.port), *self.login]
        command += ["-c", "-i", "reader", "-q", "1", "-t", topics]
        # This waits until the session exists. Done again, it would swallow what was kept.
        if not self.subscriber:
            subprocess.run([*command, "-E"], check=True, timeout=PATIENCE_S)
        with (self.folder / "received").open("a") as file:
            self.subscriber = self.stack.enter_context(
                running(*command, "-F", "%t\\t%p", stdout=file)
            )

    def received(self, subtopic, topic=TOPIC):
        messages = [line.split("\t") for line in whole_lines(self.folder / "received")]
        return [json.loads(text) for name, text in messages if name == f"{topic}/{subtopic}"]

    def wait_for_status(self, topic=TOPIC, **status):
        wait_until(lambda: self.received("status", topic)[-1:] == [status])

    def publisher(self, settings=""):
        return f"{{publish}} broker={self.url} topic={quoted(TOPIC)} {settings} ! fakesink"


@contextmanager
def mosquitto(folder):
    """Until it is started, its port refuses connections."""
    if not MOSQUITTO or not (BUILD / "lib/publish/libmosquitto-session.so").exists():
        pytest.skip("needs mosquitto, and a build with MQTT")
    with socket.socket() as reserved, ExitStack() as stack:
        # This lets mosquitto listen on the port, and keeps it ours while mosquitto is away.
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        yield Mosquitto(folder, reserved, stack)
