"""Usage: watching.py COMMAND MODEL

What the page, RTSP and the metrics add to a 720p camera. The services that are compared run at the
same time, so that they meet the same load.
"""

import http.client
import json
import re
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

COMMAND, MODEL = sys.argv[1:]
SECONDS = 20
LINE = (
    "videotestsrc is-live=true horizontal-speed=2 "
    "! video/x-raw,format=NV12,width=1280,height=720,framerate=15/1 "
    f"! npudetect model={MODEL} interval=15 threads=1 ! nputrack ! npuzones location=zones.ini "
    "! fakesink"
)


class Service:
    def __init__(self, process, log):
        self.folder, self.log = Path(f"/proc/{process.pid}"), log
        while "Results are flowing" not in log.read_text():
            if process.poll() is not None:
                sys.exit(log.read_text())
            time.sleep(0.1)
        self.clock = (~process.pid << 3) | 2  # As clock_getcpuclockid() gives it.

    def address(self, scheme):
        return re.search(rf"is at ({scheme}://\S+)", self.log.read_text())[1]

    def cpu_seconds(self):
        return time.clock_gettime(self.clock)

    def megabytes(self, kind):
        return int(re.search(rf"{kind}:\s*(\d+)", (self.folder / "status").read_text())[1]) / 976.6


@contextmanager
def service(settings):
    with tempfile.TemporaryDirectory() as folder:
        config, log = Path(folder, "bench.conf"), Path(folder, "log")
        config.write_text(f"[gst-npu]\n{settings}\n[pipeline camera]\nlaunch = {LINE}\n")
        Path(folder, "zones.ini").write_text("[gate]\nline = 600,0; 600,720\n")
        with log.open("w") as file:
            process = subprocess.Popen([COMMAND, "run", config], cwd=folder, stderr=file)
        try:
            yield Service(process, log)
        finally:
            process.terminate()
            process.wait()


@contextmanager
def viewer(watched):
    """Asks as the page does."""
    connection = http.client.HTTPConnection(watched.address("http").split("/")[2])
    has_left = threading.Event()

    def get(path):
        connection.request("GET", path)
        return connection.getresponse().read()

    def watch():
        last, next_report = 0, 0
        while not has_left.is_set():
            if head := get(f"/api/live?after={last}").partition(b"\n")[0]:
                last = json.loads(head)["number"]
            if time.monotonic() > next_report:
                next_report = time.monotonic() + 1
                get("/api/pipelines")
                get("/api/events")

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield
    finally:
        has_left.set()
        thread.join()


@contextmanager
def player(watched):
    line = f"gst-launch-1.0 -q rtspsrc location={watched.address('rtsp')} ! fakesink"
    with subprocess.Popen(line.split()) as process:
        try:
            yield
            if process.poll() is not None:
                sys.exit("An RTSP player has failed.")
        finally:
            process.terminate()


def percents(*services):
    time.sleep(3)
    before = [one.cpu_seconds() for one in services]
    time.sleep(SECONDS)
    return [100 * (one.cpu_seconds() - start) / SECONDS for one, start in zip(services, before)]


def verdict(is_met):
    return "met" if is_met else "MISSED"


def compare_idle():
    with (
        service("") as plain,
        service("listen = 0") as page,
        service("listen = 0\nrtsp = 0") as both,
    ):
        base, *others = percents(plain, page, both)
        print(f"With nothing served: {base:.1f}% of a core")
        for name, other, percent in zip(("listen", "listen and rtsp"), (page, both), others):
            own, files = (other.megabytes(k) - plain.megabytes(k) for k in ("RssAnon", "RssFile"))
            print(
                f"{name}, with no viewer: {percent - base:+.2f}% of a core, under 1%: "
                f"{verdict(percent - base < 1)}; {own:+.1f} MB of its own and {files:+.1f} MB of "
                f"libraries' pages, together under 3: {verdict(own + files < 3)}"
            )


def compare_audiences(name, settings, client):
    with ExitStack() as stack:
        services = [stack.enter_context(service(settings)) for _ in range(3)]
        for watched, count in zip(services, (0, 1, 5)):
            for _ in range(count):
                stack.enter_context(client(watched))
        none, one, five = percents(*services)
    print(
        f"{name}: {none:.1f}% of a core with no viewer, {one:.1f}% with one, "
        f"{five:.1f}% with five; {five / one:.2f}x, at most 1.2: {verdict(five / one <= 1.2)}; "
        f"{(five - none) / (one - none):.2f}x for the viewing alone"
    )


compare_idle()
compare_audiences("The page", "listen = 0", viewer)
compare_audiences("RTSP", "rtsp = 0", player)
