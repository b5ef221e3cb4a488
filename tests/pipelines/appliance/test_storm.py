"""Three RTSP cameras on one model, while everything around them fails in a seeded order."""

import itertools
import random
import shutil
import time
from collections import Counter
from contextlib import ExitStack

import pytest

from background import wait_until
from cameras import H264, RtspCamera
from launching import BUNDLED_MODEL, CLIP, launch, quoted
from service import events_in, frames_in, lines_in

NAMES = ["steady", "left", "right"]
FPS = 5
CLIP_SECONDS, CLIPS = 2, 5
# The sink cuts at the last key frame that fits. With no slack, jitter would halve some clips.
CLIP_LIMIT_NS = CLIP_SECONDS * 10**9 * 6 // 5
ZONES = "[top]\narea = 440,0; 640,0; 640,190; 440,190\n[bar]\nline = 0,225; 640,225\n"
ZONES += "[all]\narea = 0,0; 640,0; 640,480; 0,480\n"


class Storm:
    def __init__(self, service, broker, disk, cameras, seed):
        self.service, self.broker, self.disk, self.cameras = service, broker, disk, cameras
        self.random = random.Random(seed)
        self.version = 0
        self.runs = []  # When each began, in milliseconds since 1970.
        self.killed_at = []
        self.is_broker_up = False
        self.is_disk_full = False
        self.away = set()
        (service.folder / "zones.ini").write_text(ZONES)

    def config(self):
        text = "[gst-npu]\nstate-directory = disk/state\n"
        for name, camera in self.cameras.items():
            text += (
                f"[pipeline {name}]\nlaunch = {camera.source} ! rtph264depay ! h264parse "
                "! tee name=t ! queue ! h264parse ! splitmuxsink name=ring muxer=matroskamux "
                "t. ! queue ! decodebin ! npudetect name=detector live=true ! nputrack min-hits=1 "
                f"! npuzones location=zones.ini ! npupublish location=disk/{name}.jsonl "
                "! queue leaky=downstream max-size-buffers=1 ! npupublish name=events "
                f"topic={name} ! fakesink async=false\n"
                f"[{name}.ring]\nlocation = disk/{name}-%03d.mkv\n"
            )
        return (
            f"{text}[ring]\nmax-size-time = {CLIP_LIMIT_NS}\nmax-files = {CLIPS}\n"
            f"[detector]\nmodel = {BUNDLED_MODEL}\nthreads = 1\n"
            f"[right.detector]\nmax-detections = {100 + self.version}\n"
            f"[events]\nbroker = {self.broker.url}\nevents-only = true\nqueue-size = 8\n"
        )

    def lines(self, name):
        return lines_in(self.disk.path / f"{name}.jsonl")

    def start(self):
        self.runs.append(time.time() * 1000)
        self.service.start(self.config()).wait_for_results(pipeline="steady")

    def reload(self, text, answer):
        count = self.service.log().count(answer)
        self.service.reload(text)
        self.service.wait_for_log(answer, count + 1)

    def toggle_camera(self):
        name = self.random.choice(NAMES[1:])
        self.away ^= {name}
        (self.cameras[name].unplug if name in self.away else self.cameras[name].plug_in)()

    def toggle_broker(self):
        self.is_broker_up ^= True
        (self.broker.start if self.is_broker_up else self.broker.stop)()

    def toggle_disk(self):
        self.is_disk_full ^= True
        (self.disk.fill if self.is_disk_full else self.disk.free)()

    def good_reload(self):
        self.version += 1
        self.reload(self.config(), "Reloaded")

    def refused_reload(self):
        self.reload(self.config() + "[left.detector]\nclasses = persn\n", "keeps running.")

    def mistyped_reload(self):
        uri = self.cameras["left"].uri
        self.reload(self.config().replace(uri, uri + "x"), "Reloaded")
        time.sleep(1)
        self.reload(self.config(), "Reloaded")

    def kill(self):
        self.service.kill()
        self.killed_at.append(time.time() * 1000)
        self.start()

    def blow(self, rounds):
        self.toggle_broker()
        self.broker.subscribe()
        self.start()
        self.service.wait_until(lambda: all(map(self.lines, NAMES)))
        toggles = [self.toggle_camera, self.toggle_broker, self.toggle_disk]
        blows = [self.good_reload, self.refused_reload, self.mistyped_reload, self.kill]
        for _ in range(rounds):
            for blow in self.random.sample(toggles * 2 + blows, 10):
                blow()
                time.sleep(self.random.uniform(0.5, 2))

    def calm_down(self):
        """The toggles of the broker and the disk have come in pairs."""
        time.sleep(3 * CLIP_SECONDS)
        for name, camera in self.cameras.items():
            if name not in self.away:
                camera.unplug()
        self.service.stop()
        # With no camera, a last run delivers what was still queued.
        self.service.start(self.config())


def check_counts(lines):
    events = Counter()
    for line in lines:
        for event in line.get("events", []):
            is_in = event["type"] == "enter" or event.get("direction") == "in"
            events[event["zone"], "in" if is_in else "out"] += 1
        for zone, way in itertools.product(line["zones"], ["in", "out"]):
            assert zone[way] == events[zone["name"], way], line
    assert [zone.get("inside", 0) for zone in lines[-1]["zones"]] == [0, 0, 0]
    ids = [event["id"] for event in events_in(lines)]
    assert ids == sorted(set(ids))


def check_no_frame_is_missed(lines, storm):
    for start, end in zip(storm.runs, [*storm.killed_at, float("inf")], strict=True):
        frames = [line for line in lines if start < line["unix_ms"] < end and line["pts_ns"]]
        # A kill while the disk is full loses the lines that wait for room.
        for before, after in itertools.pairwise(frames):
            assert after["frame"] == before["frame"] + 1
        if frames:
            span = (frames[-1]["pts_ns"] - frames[0]["pts_ns"]) / 10**9
            assert len(frames) >= span * FPS - 1


def check_broker(name, lines, storm):
    def received():
        return {event["id"] for event in events_in(storm.broker.received("events", name))}

    written = {event["id"] for event in events_in(lines)}
    wait_until(lambda: max(written) in received())
    assert received() <= written
    # A message has the events of one or more lines, and each kill may lose one queue of them.
    missed_lines = [
        line for line in lines if {event["id"] for event in line.get("events", [])} - received()
    ]
    wait_until(lambda: storm.broker.received("status", name)[-1]["online"])
    dropped = storm.broker.received("status", name)[-1]["dropped"]
    lost_with_kills = sum(
        min(8, sum(start < line["unix_ms"] < end for line in missed_lines))
        for start, end in zip(storm.runs, storm.killed_at, strict=False)
    )
    print(f"{name}: {len(written)} events, {len(missed_lines)} lines missed, {dropped} dropped")
    assert len(missed_lines) <= dropped + lost_with_kills


def check_ring(name, disk):
    clips = list(disk.path.glob(f"{name}-*.mkv"))
    assert all(clip.stat().st_size for clip in clips)
    clips.sort(key=lambda clip: clip.stat().st_mtime)
    frames = [frames_in(clip, "matroskademux", is_whole=False) for clip in clips]
    seconds = sum(frames) / FPS
    print(f"{name}: {seconds} s in clips of {frames} frames")
    assert (CLIPS - 1) * CLIP_SECONDS * 0.9 <= seconds <= (CLIPS + 2) * CLIP_SECONDS


@pytest.mark.parametrize(
    ("seed", "rounds"),
    [(1, 1), *(pytest.param(seed, 5, marks=pytest.mark.long) for seed in (2, 3, 4))],
)
def test_the_storm_loses_nothing(service, broker, disk, tmp_path, seed, rounds):
    pictures = quoted(tmp_path / "%d.jpg")
    launch(
        f"filesrc location={quoted(CLIP)} ! decodebin ! videorate ! video/x-raw,framerate=10/1 "
        f"! jpegenc ! multifilesink location={pictures}"
    ).succeeded()
    line = f"multifilesrc location={pictures} loop=true caps=image/jpeg,framerate={FPS}/1 ! jpegdec"
    with ExitStack() as stack:
        cameras = {name: stack.enter_context(RtspCamera(f"{line} ! {H264}")) for name in NAMES}
        storm = Storm(service, broker, disk, cameras, seed)
        storm.blow(rounds)
        storm.calm_down()

    # The small disk goes with the test, and a failure needs its files.
    shutil.copytree(disk.path, tmp_path / "kept")
    check_no_frame_is_missed(storm.lines("steady"), storm)
    check_ring("steady", disk)
    for name in NAMES:
        check_counts(storm.lines(name))
        check_broker(name, storm.lines(name), storm)
