"""Usage: service.py COMMAND MODEL

What gst-npu run costs while its camera is away, and for one more camera on a model.
"""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

COMMAND, MODEL = sys.argv[1:]
AWAY_SECONDS = 30
CAMERA = "videotestsrc is-live=true ! video/x-raw,format=NV12,width=640,height=360,framerate=5/1"


@contextmanager
def service(sources, settings=lambda number: ""):
    with tempfile.TemporaryDirectory() as folder:
        config, log = Path(folder, "bench.conf"), Path(folder, "log")
        config.write_text(
            "".join(
                f"[pipeline camera{number}]\nlaunch = {source} "
                f"! npudetect name=detector live=true {settings(number)} ! fakesink\n"
                for number, source in enumerate(sources)
            )
            + f"[detector]\nmodel = {MODEL}\n"
        )
        with log.open("w") as file:
            process = subprocess.Popen([COMMAND, "run", config], cwd=folder, stderr=file)

        def wait_for(text, count):
            while log.read_text().count(text) < count:
                if process.poll() is not None:
                    sys.exit(log.read_text())
                time.sleep(0.1)

        try:
            yield Path(f"/proc/{process.pid}"), wait_for
        finally:
            process.terminate()
            process.wait()


def cpu_seconds(process):
    fields = (process / "stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def percent_while_away(source):
    """From the first failure on, when the tries are most frequent."""
    with service([source]) as (process, wait_for):
        wait_for("Trying again", 1)
        before = cpu_seconds(process)
        time.sleep(AWAY_SECONDS)
        return 100 * (cpu_seconds(process) - before) / AWAY_SECONDS


def megabytes(cameras, settings):
    with service([CAMERA] * cameras, settings) as (process, wait_for):
        wait_for("Results are flowing", cameras)
        time.sleep(3)
        return int((process / "statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def third_camera(settings):
    return megabytes(3, settings) - megabytes(2, settings)


def main():
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        address = f"rtsp://127.0.0.1:{refusing.getsockname()[1]}/stream"
        for name, source in [
            ("An RTSP camera", f"rtspsrc location={address} ! decodebin ! videoconvert"),
            ("A V4L2 camera", "v4l2src device=/dev/v4l/by-id/absent ! videoconvert"),
        ]:
            percent = percent_while_away(source)
            verdict = "met" if percent < 1 else "MISSED"
            print(f"{name} that is away: {percent:.2f}% of a core; under 1%: {verdict}")

    shared = third_camera(lambda number: "threads=1 requests=1")
    # Other settings get a copy of their own.
    apart = third_camera(lambda number: f"threads={number + 1} requests=1")
    print(f"A third camera on {Path(MODEL).name}: {shared:.1f} MB, or {apart:.1f} MB unshared")


main()
