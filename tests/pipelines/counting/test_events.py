"""Each event reaches each publisher once, whatever happens to the frames on the way."""

import numpy as np
import pytest

from launching import launch, quoted
from service import events_in, lines_in

WIDTH, HEIGHT = 160, 120


@pytest.fixture(scope="module")
def crossings(tmp_path_factory):
    """A line up to npuzones. A square crosses six times, the last time in the last frames."""
    folder = tmp_path_factory.mktemp("crossings")
    there_and_back = [*range(30, 110, 4), *range(110, 30, -4)]
    with (folder / "video").open("wb") as video:
        for left in (there_and_back * 3)[:-6]:
            frame = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
            frame[45:75, left - 5 : left + 25, 2] = 255
            video.write(frame.tobytes())
    (folder / "zones.ini").write_text("[gate]\nline = 80,0; 80,120\n")
    return (
        f"filesrc location={quoted(folder / 'video')} ! rawvideoparse format=rgb width={WIDTH} "
        f"height={HEIGHT} framerate=30/1 ! npucolordetect ! nputrack "
        f"! npuzones location={quoted(folder / 'zones.ini')}"
    )


@pytest.mark.parametrize(
    "between",
    [
        "queue",
        "videorate ! video/x-raw,framerate=5/1",
        "videorate ! video/x-raw,framerate=60/1",
        "videorate drop-only=true ! video/x-raw,framerate=1/100",
        "queue leaky=downstream max-size-buffers=1 ! identity sleep-time=100000",
        "queue leaky=upstream max-size-buffers=1 ! identity sleep-time=100000",
        "videorate ! video/x-raw,framerate=5/1 ! videoscale ! video/x-raw,width=80,height=60",
    ],
)
@pytest.mark.parametrize("events_only", [False, True])
def test_six_crossings_are_six_events(crossings, between, events_only, tmp_path):
    direct = tmp_path / "direct.jsonl"
    frames = (
        launch(
            f"{crossings} ! npupublish location={quoted(direct)} ! {between} "
            f"! {{publish}} events-only={events_only} ! fakesink"
        )
        .succeeded()
        .frames
    )
    events = events_in(frames)
    assert events == events_in(lines_in(direct))
    assert [event["direction"] for event in events] == ["out", "in"] * 3
    assert [event["id"] for event in events] == sorted({event["id"] for event in events})
    assert (frames[-1]["zones"][0]["in"], frames[-1]["zones"][0]["out"]) == (3, 3)


def test_another_run_gives_other_ids(crossings):
    first, second = (
        events_in(launch(f"{crossings} ! {{publish}} ! fakesink").succeeded().frames)
        for _ in range(2)
    )
    assert first[-1]["id"] < second[0]["id"] < 2**53


def test_an_alarm_of_the_camera_is_not_dropped_either():
    line = (
        "videotestsrc pattern=black num-buffers=90 ! npuhistogram alarm-delay=500 freeze-delay=-1 "
        "! videorate ! video/x-raw,framerate=1/1 ! {publish} ! fakesink"
    )
    assert [event["type"] for event in events_in(launch(line).succeeded().frames)] == ["covered"]


@pytest.mark.parametrize("is_live", [False, True])
def test_every_line_of_a_live_source_has_the_time(is_live):
    line = f"videotestsrc is-live={is_live} num-buffers=3 ! npuhistogram ! queue ! {{publish}}"
    frames = launch(f"{line} ! fakesink").succeeded().frames
    assert ["unix_ms" in frame for frame in frames] == [is_live] * 3
