"""npumotion before a real model."""

import numpy as np
import pytest

from launching import BUNDLED_MODEL, CLIP, SOURCE, launch, need_backend, quoted
from page import decoded
from service import events_in

WIDTH, HEIGHT = 320, 180


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    """Frames of the bundled clip."""
    line = (
        f"filesrc location={quoted(CLIP)} ! decodebin ! identity eos-after=11 ! videoscale "
        f"! video/x-raw,width={WIDTH},height={HEIGHT}"
    )
    return decoded(line, tmp_path_factory.mktemp("scenes"), WIDTH, HEIGHT)


def play(frames, folder, detector="", rest="fakesink"):
    """At 10 frames a second, with noise of 6 levels."""
    noise = np.random.default_rng(1).normal(0, 6, (2 * HEIGHT, WIDTH, 3)).astype(np.float32)
    with (folder / "video").open("wb") as video:
        for number, frame in enumerate(frames):
            top = number * 37 % HEIGHT
            video.write((frame + noise[top : top + HEIGHT]).clip(0, 255).astype(np.uint8).tobytes())
    (folder / "zones.ini").write_text("[all]\narea = 0,0; 320,0; 320,180; 0,180\n")
    run = launch(
        f"filesrc location={quoted(folder / 'video')} ! rawvideoparse format=rgb width={WIDTH} "
        f"height={HEIGHT} framerate=10/1 ! npumotion "
        f"! npudetect model={quoted(BUNDLED_MODEL)} {detector} ! nputrack "
        f"! npuzones location={quoted(folder / 'zones.ini')} ! {{publish}} ! {rest}"
    )
    return run.succeeded().frames


def has_run(line):
    return line.get("inferred", True) and not line.get("stages", [{}])[0].get("rested")


def test_the_model_rests_through_noise_and_changing_light(cpu, scenes, tmp_path):
    light = np.interp(range(300), [0, 80, 81, 160, 220], [1, 1, 0.7, 0.7, 1.05])
    lines = play((scenes[0] * gain for gain in light), tmp_path)
    runs = [line["frame"] for line in lines if has_run(line)]
    print(f"\nThe model ran on {len(runs)} of {len(lines)} frames")
    assert len(runs) <= 0.05 * len(lines) and max(np.diff(runs)) == 50

    ids = {found["track_id"] for found in lines[0]["objects"]}
    assert ids and all({found["track_id"] for found in line["objects"]} >= ids for line in lines)
    assert {event["type"] for event in events_in(lines)} == {"enter"}
    assert max(found["stays"][0]["dwell_ns"] for found in lines[-1]["objects"]) == 29_900_000_000


@pytest.mark.parametrize("detector", ["", "interval=7"])
def test_motion_wakes_it_and_it_sees_how_things_end_up(cpu, scenes, tmp_path, detector):
    lines = play([scenes[0]] * 20 + [np.full_like(scenes[0], 128)] * 30, tmp_path, detector)
    assert lines[19]["objects"] and not has_run(lines[19]) and has_run(lines[20])
    assert not lines[-1]["objects"] and not has_run(lines[-1])
    assert lines[-1]["zones"][0]["inside"] == 0


def test_a_resting_model_hides_objects_and_not_the_whole_picture(cpu, scenes, tmp_path):
    overlay = "npuoverlay pixelate=0 show-boxes=false show-zones=false"
    play([scenes[0]] * 30, tmp_path, rest=f"{overlay} ! filesink location={tmp_path}/out")
    given, shown = (
        np.fromfile(tmp_path / name, np.uint8).reshape(30, -1) for name in ("video", "out")
    )
    assert 0.01 < (given[-1] != shown[-1]).mean() < 0.5


@pytest.mark.long
def test_no_crossing_of_the_campus_is_lost(data, vtest):
    need_backend("opencv")

    def crossings(gate):
        run = launch(
            f"filesrc location={vtest} ! decodebin ! videoconvert ! {gate} ! npudetect "
            f"model={data}/cpu/yolo-fastest-1.1-xl.weights labels={data}/labels/coco80.txt "
            "classes=person score-threshold=0.1 ! nputrack "
            f"! npuzones location={quoted(SOURCE / 'pipelines/counting/campus.ini')} "
            "! {publish} ! fakesink"
        ).succeeded()
        found = [e["direction"] for e in events_in(run.frames) if e["type"] == "cross"]
        print(f"\n{gate}: {len(found)} crossings; {sum(map(has_run, run.frames))} runs")
        return found

    assert crossings("npumotion") == crossings("identity") != []
