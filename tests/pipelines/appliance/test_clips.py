"""npuclips, on a video whose frames show their numbers."""

import numpy as np
import pytest

from launching import launch, quoted
from page import decoded
from service import events_in

RATE = 10
# The frames around which the square crosses the line.
CROSSINGS = [40, 60, 140]


def frame_number(frame):
    return sum(1 << bit for bit in range(8) if frame[8, 8 + 16 * bit, 0] > 128)


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    """Up to npuzones, from raw frames and from H.264 with a key frame each 1.5 s."""
    folder = tmp_path_factory.mktemp("clips")
    steps = [(frame + side * 8, 80 + side * way * 32) for frame, way in zip(CROSSINGS, (1, -1, 1))
             for side in (-1, 1)]  # fmt: skip
    noise = np.random.default_rng(1)
    with (folder / "raw").open("wb") as video:
        for number in range(180):
            frame = np.zeros((120, 160, 3), np.uint8)
            frame[96:] = noise.integers(0, 255, (24, 160, 1))
            for bit in range(8):
                frame[:16, 16 * bit : 16 * bit + 16] = 255 * (number >> bit & 1)
            middle = round(np.interp(number, *zip(*steps)))
            frame[45:75, middle - 15 : middle + 15, 2] = 255
            video.write(frame.tobytes())
    (folder / "zones.ini").write_text("[gate]\nline = 80,0; 80,120\n")
    raw = (
        f"filesrc location={quoted(folder / 'raw')} ! rawvideoparse format=rgb width=160 "
        f"height=120 framerate={RATE}/1"
    )
    launch(
        f"{raw} ! videoconvert ! openh264enc gop-size=15 bitrate=500000 scene-change-detection=0 "
        f"! h264parse ! mp4mux ! filesink location={quoted(folder / 'camera.mp4')}"
    ).succeeded()
    zones = f"npucolordetect ! nputrack ! npuzones location={quoted(folder / 'zones.ini')}"
    camera = f"filesrc location={quoted(folder / 'camera.mp4')} ! decodebin"
    return {"raw": f"{raw} ! {zones}", "h264": f"{camera} ! queue ! {zones}", "camera": camera}


def clips(folder, settings=""):
    return (
        f"npuclips location={quoted(folder / 'clips')} seconds-before=2 seconds-after=1 {settings}"
    )


@pytest.mark.parametrize("source", ["raw", "h264"])
def test_clips_surround_their_events_and_overlapping_ones_are_joined(lines, source, tmp_path):
    run = launch(f"{lines[source]} ! {clips(tmp_path)} ! {{publish}} ! fakesink").succeeded()
    at = [line["frame"] for line in run.frames if "events" in line]
    events = events_in(run.frames)
    assert at == pytest.approx(CROSSINGS, abs=3)
    assert events[0]["clip"] == events[1]["clip"] != events[2]["clip"]
    names = {event[key] for event in events for key in ("clip", "snapshot")}
    assert names == {path.name for path in (tmp_path / "clips").iterdir()}
    assert frame_number(decoded(tmp_path / "clips" / events[1]["snapshot"], tmp_path)[0]) == at[1]

    for event, first, last in (events[0], at[0], at[1]), (events[2], at[2], at[2]):
        frames = decoded(tmp_path / "clips" / event["clip"], tmp_path)
        numbers = list(map(frame_number, frames))
        assert numbers == list(range(numbers[0], last + RATE + 1))
        assert first - 4 * RATE <= numbers[0] <= first - 2 * RATE
    if source == "h264":
        original = decoded(lines["camera"], tmp_path)
        assert np.array_equal(frames, original[numbers[0] : numbers[-1] + 1])


def test_a_cropped_picture_does_not_get_the_cameras_stream(lines, tmp_path):
    line = lines["h264"].replace("queue", "videocrop bottom=24")
    run = launch(f"{line} ! {clips(tmp_path)} ! {{publish}} ! fakesink").succeeded()
    frames = decoded(tmp_path / "clips" / events_in(run.frames)[0]["clip"], tmp_path, height=96)
    assert np.all(np.diff(list(map(frame_number, frames))) == 1)


def test_events_name_their_files_through_dropped_frames(lines, tmp_path):
    slow = "videorate ! video/x-raw,framerate=1/3"
    line = f"{lines['raw']} ! {clips(tmp_path)} ! {slow} ! {{publish}} ! fakesink"
    events = events_in(launch(line).succeeded().frames)
    assert [(tmp_path / "clips" / event["clip"]).exists() for event in events] == [True] * 3


def test_the_folder_stays_within_its_limit(lines, tmp_path):
    folder = tmp_path / "clips"
    folder.mkdir()
    for number in range(10):
        (folder / f"20260101-000000-00000{number}.mp4").write_bytes(bytes(99_000))
    (folder / "mine.mp4").write_bytes(bytes(2_000_000))
    line = f"{lines['h264']} ! {clips(tmp_path, 'max-megabytes=1')} ! {{publish}} ! fakesink"
    events = events_in(launch(line).succeeded().frames)
    assert 2_500_000 < sum(path.stat().st_size for path in folder.iterdir()) <= 3_000_000
    assert (folder / "mine.mp4").exists() and (folder / events[-1]["clip"]).exists()
    assert not (folder / "20260101-000000-000000.mp4").exists()


@pytest.mark.parametrize(
    ("rest", "reason"),
    [
        ("{clips} ! npuoverlay pixelate=blue", "Put npuclips after it"),
        (
            "tee name=t ! queue ! npuoverlay pixelate=blue ! fakesink t. ! queue ! {clips}",
            "after it",
        ),
        ("{clips} events=crossing", "Use one of enter, leave, cross"),
        ("{clips} classes=purple", "purple"),
        ("npuclips location=/dev/null/clips", "Cannot write to the folder"),
    ],
)
def test_mistakes_are_refused_before_anything_is_saved(lines, rest, reason, tmp_path):
    run = launch(f"{lines['raw']} ! {rest.format(clips=clips(tmp_path))} ! fakesink")
    assert reason in run.error()
    assert not list(tmp_path.glob("clips/*"))
