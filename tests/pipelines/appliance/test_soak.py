"""Objects come and go for a long time, and the process that watches them stays the same size."""

import json
import select
import subprocess
import sys

import numpy as np
import pytest

from background import running, wait_until
from launching import PATIENCE_S, SUPPORT, environment, need_backend, quoted
from mqtt_broker import TOPIC, mosquitto
from tiny_onnx import constant, node, value, write, write_echo

WIDTH, HEIGHT = 64, 48
LANES = 2
CLIP_FRAMES = 1000
ZONES = """
[middle]
area=20,0; 44,0; 44,48; 20,48
[gate]
line=32,0; 32,48
[choosy]
line=28,0; 28,48
classes=1,2,3,class 4,class 5
"""
# Without these caches of freed blocks, the heap's count is exact.
EXACT_HEAP = {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=0", "G_SLICE": "always-malloc"}


def write_detector(path):
    """It reads a box, a score and a class for each lane from the red of the picture's first row."""
    nodes = [
        node("Flatten", ["x"], "pixels"),
        node("Gather", ["pixels", "places"], "fields", axis=1),
        node("Round", ["fields"], "whole"),
        node("Mul", ["whole", "units"], "y"),
    ]
    constants = [
        constant("places", np.arange(LANES * 6).reshape(LANES, 6)),
        constant("units", np.float32([1, 1, 1, 1, 0.01, 1])),
    ]
    inputs = [value("x", "float32", [1, 3, HEIGHT, WIDTH])]
    path.with_suffix(".modelinfo").write_text("[modelinfo]\nfamily=yolov10\n[x]\nranges=0,255")
    return write(path, nodes, inputs, [value("y", "float32", [1, LANES, 6])], constants)


def write_clip(path):
    """In each lane, one object after another walks a while. Some are too brief to get an id."""
    random = np.random.default_rng(0)
    rows = np.zeros((CLIP_FRAMES, LANES, 6))
    for lane in range(LANES):
        frame = 0
        while frame < CLIP_FRAMES - 30:
            class_id, start, step = random.integers(255), *random.choice([(8, 2), (46, -2)])
            for x in range(start, start + step * random.integers(1, 20), step):
                score = random.integers(40, 100)
                rows[frame, lane] = x, 12 * lane + 1, x + 10, 12 * lane + 11, score, class_id
                frame += 1
            frame += random.integers(4, 8)
    pictures = np.zeros((CLIP_FRAMES, HEIGHT, WIDTH, 3), np.uint8)
    pictures[:, 0, : LANES * 6, 0] = rows.reshape(CLIP_FRAMES, -1)
    np.save(path, pictures)
    return path


def line_for(folder, broker, log):
    (folder / "zones.ini").write_text(ZONES)
    classifier = write_echo(folder / "classifier.onnx", [1, 3, 2, 2])
    return (
        f"npudetect model={quoted(write_detector(folder / 'detector.onnx'))} threads=1 "
        "! nputrack max-age=200 "
        f"! npupreprocess regions=objects ! npuinfer model={quoted(classifier)} threads=1 "
        f"! npuclassdecode top-k=1 ! npuzones location={quoted(folder / 'zones.ini')} max-age=200 "
        f"! npupublish location={quoted(log)} broker={broker.url} topic={quoted(TOPIC)} "
        "! npuoverlay"
    )


def take_counts(log):
    """Also deletes the file, as when it is rotated."""
    text = log.read_bytes()
    log.unlink()
    kinds = ("enter", "leave", "cross")
    return {"lines": text.count(b"\n")} | {
        kind: text.count(f'"type":"{kind}"'.encode()) for kind in kinds
    }


@pytest.mark.parametrize(
    ("parts", "frames"), [(3, CLIP_FRAMES), pytest.param(10, 100_000, marks=pytest.mark.long)]
)
def test_resources_stay_flat(tmp_path, parts, frames):
    need_backend("onnxruntime")
    log = tmp_path / "results.jsonl"
    program = [sys.executable, SUPPORT / "soaking.py"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with mosquitto(tmp_path) as broker:
        broker.start()
        broker.subscribe(f"{TOPIC}/status")
        program += [write_clip(tmp_path / "clip.npy"), line_for(tmp_path, broker, log)]
        with running(*program, env=environment(EXACT_HEAP), **pipes) as player:

            def play(count):
                player.stdin.write(b"%d\n" % count)
                assert select.select([player.stdout], [], [], PATIENCE_S)[0], "it hangs"
                return json.loads(player.stdout.readline()), take_counts(log)

            def restart_broker():
                broker.stop()
                broker.start()
                wait_until(lambda: " as gstnpu" in (tmp_path / "mosquitto.log").read_text())

            history = []
            # The first part fills the caches, the pools and the log of the latest events.
            for count in [15 * CLIP_FRAMES, *[frames] * parts]:
                history.append(play(count))
                print(*history[-1])
                restart_broker()
            player.stdin.close()
            assert player.wait(PATIENCE_S) == 0
        wait_until(
            lambda: any(
                not status["online"] and "dropped" in status for status in broker.received("status")
            )
        )
        dropped = max(status.get("dropped", 0) for status in broker.received("status"))
        print(f"MQTT dropped {dropped}")

    (first, _), *_, (last, counts) = history
    assert counts["lines"] == frames and counts["enter"] > frames / 20 and counts["cross"] > 0
    assert all(earlier == counts for _, earlier in history[1:]), "the clip gives other events"
    assert dropped < parts * frames / 2
    # libunwind opens a pipe for the first exception, which the broker's first restart causes.
    for resource in ("descriptors", "threads"):
        assert last[resource] <= history[1][0][resource], resource
    # In the long run, the heap's limit is less than a byte for each track.
    assert last["heap"] - first["heap"] < 32 << 10
    assert last["resident"] - first["resident"] < 4 << 20
