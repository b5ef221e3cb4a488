"""Runs `gst-npu run` as systemd would, and keeps what it is told."""

import json
import os
import re
import signal
import socket
import subprocess
from contextlib import suppress

from background import wait_until
from launching import BUILD, BUNDLED_MODEL, environment, launch, quoted
from toolbox import COMMAND

STALLING_BACKEND = BUILD / "tests/rigs/libstalling-backend.so"
CAMERA = "videotestsrc is-live=true ! video/x-raw,width=160,height=120,framerate=10/1"
CLIP = "videotestsrc num-buffers=3 ! video/x-raw,width=160,height=120"
PASSWORD = "hunter2"
WRONG_CONFIG, FAILURE = 78, 70


def config(source=CAMERA, sink="fakesink", detector="", more=""):
    return (
        f"[pipeline]\nlaunch = {source} \\\n  ! npudetect name=detector {detector} ! {sink}\n"
        f"{more}\n[detector]\nmodel = {BUNDLED_MODEL}\nbackend = stalling\nthreads = 1\n"
    )


def example(name):
    return (BUILD / f"pipelines/appliance/{name}.conf").read_text()


def with_keys(text, **keys):
    for key, value in keys.items():
        name = key.replace("_", "-")
        text, count = re.subn(rf"(?m)^{name} = .*", f"{name} = {value}", text, count=1)
        assert count == 1
    return text


def lines_in(path):
    text = path.read_text() if path.exists() else ""
    return [json.loads(line) for line in text.split("\n")[:-1]]


def events_in(lines):
    return [event for line in lines for event in line.get("events", [])]


def frames_in(recording, demuxer="qtdemux", is_whole=True):
    line = f"-v filesrc location={quoted(recording)} ! {demuxer} ! fakesink silent=false"
    run = launch(line)
    return (run.succeeded() if is_whole else run).stdout.count("chain")


def is_fed(report):
    return "\nWATCHDOG=1" in report


def is_waiting_and_fed(report):
    return "Waiting for the source" in report and is_fed(report)


class Service:
    """It works in `folder`. A model with backend=stalling hangs while `stall` exists."""

    def __init__(self, folder):
        self.config = folder / "test.conf"
        self.stall = folder / "stall"
        self.folder = folder
        self.wrapper = []
        self.process = None
        self.received = []
        self.socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)
        self.socket.bind(str(folder / "notify"))

    def start(self, config, *options, **variables):
        self.config.write_bytes(config.encode())
        with (self.folder / "log").open("w") as log:
            stream = os.fstat(log.fileno())
            variables |= {
                "JOURNAL_STREAM": f"{stream.st_dev}:{stream.st_ino}",
                "LD_PRELOAD": str(STALLING_BACKEND),
                "NOTIFY_SOCKET": self.socket.getsockname(),
                "NPU_STALL_FILE": str(self.stall),
            }
            self.process = subprocess.Popen(
                [*self.wrapper, COMMAND, "run", *options, self.config.name],
                cwd=self.folder,
                env=environment(variables),
                stdout=log,
                stderr=log,
            )
        return self

    def close(self):
        if self.process:
            self.kill()
        self.socket.close()

    def log(self):
        return (self.folder / "log").read_text()

    def notices(self):
        with suppress(BlockingIOError):
            while True:
                self.received.append(self.socket.recv(4096).decode())
        return self.received

    def wait_until(self, holds):
        def holds_while_running():
            self.notices()
            has_exited = self.process.poll() is not None
            assert (answer := holds()) or not has_exited, self.log()
            return answer

        return wait_until(holds_while_running, lambda: f"{self.log()}\n{self.received[-5:]}")

    def wait_for_log(self, text, count=1):
        self.wait_until(lambda: self.log().count(text) >= count)

    def wait_for_results(self, count=1, pipeline=None):
        self.wait_for_log(f"<6>{pipeline + ': ' if pipeline else ''}Results are flowing.", count)

    def wait_for_reports(self, holds, count=1):
        """Returns the last of so many new reports in a row for which it holds."""
        start = len(self.notices())

        def latest():
            reports = [text for text in self.received[start:] if text.startswith("STATUS=")]
            return len(reports) >= count and all(map(holds, reports[-count:])) and reports[-1]

        return self.wait_until(latest)

    def reload(self, config):
        self.config.write_text(config)
        self.process.send_signal(signal.SIGHUP)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def exit_status(self):
        self.wait_until(lambda: self.process.poll() is not None)
        return self.process.returncode

    def stop(self):
        self.process.terminate()
        assert self.exit_status() == 0, self.log()
