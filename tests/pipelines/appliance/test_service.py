"""gst-npu run with several pipelines, and what it keeps when cameras, brokers and files fail."""

import json
import random
import shutil
import socket
from collections import Counter
from contextlib import suppress

import pytest

from background import wait_until
from cameras import BALL, PHOTO, SOUND, RtspCamera
from launching import BUILD, BUNDLED_MODEL, quoted
from service import (
    CAMERA,
    CLIP,
    FAILURE,
    WRONG_CONFIG,
    Service,
    config,
    events_in,
    example,
    is_fed,
    is_waiting_and_fed,
    lines_in,
    with_keys,
)

DETECTOR = f"[detector]\nmodel = {BUNDLED_MODEL}\nbackend = stalling\nthreads = 1\n"
PUBLISH = "npupublish name=results location=out.jsonl ! fakesink"
BLUE_BALL = CAMERA.replace("is-live", "pattern=ball foreground-color=0xff0000ff is-live")


def pipelines(more="", **sources):
    return (
        "".join(
            f"[pipeline {name}]\nlaunch = {source} ! npudetect name=detector ! {PUBLISH}\n"
            for name, source in sources.items()
        )
        + DETECTOR
        + more
    )


def counter(folder, source=BLUE_BALL, more=""):
    """The ball is always in the hall."""
    (folder / "zones.ini").write_text("[hall]\narea = 0,0; 160,0; 160,120; 0,120\n")
    return (
        f"[pipeline]\nlaunch = {source} ! npucolordetect ! nputrack min-hits=1 "
        f"! npuzones location=zones.ini ! {PUBLISH}\n{more}"
    )


def lines_of(service, name=None):
    lines = lines_in(service.folder / "out.jsonl")
    return [line for line in lines if name in (None, line["pipeline"])]


def wait_for_more(service, name=None):
    count = len(lines_of(service, name))
    service.wait_until(lambda: len(lines_of(service, name)) > count + 1)


def connections_in(lines):
    return [line["frame"] for line in lines].count(0)


def test_cameras_share_a_model_and_fail_one_at_a_time(notifying, rtsp):
    service = notifying.start(pipelines(a=CAMERA, b=f"{rtsp.source} ! decodebin", c=CAMERA))
    service.wait_for_results(pipeline="b")
    rtsp.unplug()
    report = service.wait_for_reports(lambda text: is_fed(text) and text.count(" fps") == 2)
    assert "| b: Waiting for the source. " in report
    rtsp.plug_in()
    service.wait_for_results(2, "b")
    service.stop()
    assert [connections_in(lines_of(service, name)) for name in "abc"] == [1, 2, 1]
    assert all("unix_ms" in line for line in lines_of(service))
    assert service.log().count("loads a model") == 1
    assert "<4>b: " in service.log()


def test_the_example_of_two_cameras_runs(service, rtsp, tmp_path):
    text = with_keys(example("cameras"), model=BUNDLED_MODEL)
    for name in ("front", "back"):
        text = text.replace(f"rtsp://user:password@{name}.invalid:554/stream", rtsp.uri)
    service.start(text).wait_until(
        lambda: (
            {line["pipeline"] for line in lines_in(tmp_path / "results.jsonl") if line["objects"]}
            == {"front", "back"}
        )
    )


def test_every_example_bounds_its_results():
    texts = [path.read_text() for path in BUILD.glob("pipelines/*/*.conf")]
    bounded = ["max-file-size = " in text for text in texts if "results.jsonl" in text]
    assert bounded == [True] * 5


def test_a_pipelines_own_section_wins_wherever_it_stands(service):
    source = CLIP.replace("video/x-raw,width=160,height=120", "capsfilter name=size")
    more = "[B.size]\ncaps = video/x-raw,width=64\n[size]\ncaps = video/x-raw,width=96\n"
    assert service.start(pipelines(more, a=source, b=source)).exit_status() == 0, service.log()
    widths = Counter((line["pipeline"], line["width"]) for line in lines_of(service))
    assert widths == {("a", 96): 3, ("b", 64): 3}


def test_a_failing_pipeline_is_retried_and_ends_no_other(notifying, tmp_path):
    broken = f"{CAMERA} ! tee name=t ! queue ! filesink location=later/out t. ! queue"
    service = notifying.start(pipelines(good=CAMERA, bad=broken))
    service.wait_for_reports(lambda report: is_fed(report) and "bad: Failed." in report)
    (tmp_path / "later").mkdir()
    service.wait_for_results(pipeline="bad")
    service.stop()
    assert connections_in(lines_of(service, "good")) == 1


def test_a_file_that_fails_is_not_read_again_and_shows_in_the_exit_status(service):
    text = pipelines(good=CLIP, bad=f"{CLIP} ! identity error-after=3")
    assert service.start(text).exit_status() == FAILURE
    assert len(lines_of(service, "good")) == 3
    assert connections_in(lines_of(service, "bad")) <= 1


def test_a_reload_touches_only_the_pipelines_that_change(service):
    service.start(pipelines(same=CAMERA, changed=CAMERA, gone=CAMERA))
    for name in ("same", "changed", "gone"):
        service.wait_for_results(pipeline=name)
    service.reload(pipelines(same=CAMERA, changed=CAMERA.replace("160", "128"), new=CAMERA))
    service.wait_for_results(2, "changed")
    service.wait_for_results(pipeline="new")
    before = lines_of(service, "gone")
    wait_for_more(service, "same")
    service.stop()
    assert connections_in(lines_of(service, "same")) == 1
    assert lines_of(service, "changed")[-1]["width"] == 128
    assert lines_of(service, "gone") == before


def test_files_that_are_half_copied_wait_for_a_reload_that_succeeds(service, broker, tmp_path):
    shutil.copy(BUNDLED_MODEL, tmp_path / "model.onnx")
    (tmp_path / "labels.txt").write_text("a\nb\nc\n")
    (tmp_path / "login").write_text("[mqtt]\nusername = cam\n")
    source = f"{BLUE_BALL} ! identity eos-after=5 ! npudetect model=model.onnx labels=labels.txt"
    text = counter(tmp_path, source, f"[results]\nbroker = {broker.url}\ncredentials = login\n")
    service.start(text).wait_for_results()
    for count, name in enumerate(["model.onnx", "labels.txt", "zones.ini", "login"], 1):
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:4])
        service.reload(text)
        service.wait_for_log("The old config keeps running.", count)
        service.wait_for_results(service.log().count("Results are flowing.") + 2)
    service.stop()


@pytest.mark.parametrize("is_away", [False, True])
def test_a_reload_with_a_mistyped_path_falls_back(service, rtsp, is_away):
    text = config(f"{rtsp.source} ! decodebin", PUBLISH)
    service.start(text).wait_for_results()
    if is_away:
        rtsp.unplug()
        service.wait_for_log("Trying again")
    service.reload(text.replace("/stream", "/straem"))
    if is_away:
        service.wait_for_log("Trying the old config.")
        rtsp.plug_in()
    service.wait_for_log("The old config runs again.")
    wait_for_more(service)
    service.stop()


@pytest.mark.parametrize(
    "change", [("latency=0", "latency=1"), ("name=detector", "name=detector ")]
)
def test_a_good_reload_while_the_camera_is_away_holds(service, rtsp, tmp_path, change):
    text = config(f"{rtsp.source} ! decodebin", PUBLISH)
    service.start(text).wait_for_results()
    rtsp.unplug()
    service.reload(text.replace(*change).replace("out.jsonl", "new.jsonl"))
    service.wait_for_log("Reloaded")
    service.wait_for_log("Trying again", service.log().count("Trying again") + 1)
    rtsp.plug_in()
    service.wait_until(lambda: len(lines_in(tmp_path / "new.jsonl")) > 5)
    assert "The old config runs again." not in service.log()


@pytest.mark.parametrize("choice", ["", "! application/x-rtp,media=video"])
def test_a_camera_that_sends_only_sound_at_first_is_waited_for(service, choice):
    with RtspCamera(SOUND) as camera:
        service.start(config(f"{camera.source} {choice} ! decodebin ! videoconvert"))
        service.wait_for_log("Trying again", 2)
        camera.unplug()
        camera.line = PHOTO
        camera.plug_in()
        service.wait_for_results()
        service.stop()


def test_garbage_into_a_demuxer_is_logged_and_retried(notifying):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(120)
        source = f"tcpclientsrc host=127.0.0.1 port={server.getsockname()[1]} ! tsdemux ! decodebin"
        service = notifying.start(config(source, more="source-timeout = 1"))
        with server.accept()[0] as client:

            def send_and_look():
                with suppress(ConnectionError):
                    client.sendall(random.Random(0).randbytes(1000))
                return "no video has come of it within source-timeout" in service.log()

            service.wait_until(send_and_look)
        with server.accept()[0]:
            service.wait_for_reports(is_waiting_and_fed)
            service.stop()


def test_few_frames_after_a_videorate_are_no_garbage(service):
    source = f"{CAMERA} ! videorate drop-only=true ! video/x-raw,framerate=1/4"
    service.start(config(source, PUBLISH, more="source-timeout = 1"))
    service.wait_until(lambda: len(lines_of(service)) == 2)
    assert "Trying again" not in service.log()


def test_counts_outlast_a_lost_camera_a_reload_a_stop_and_a_kill(service, tmp_path):
    def kinds():
        return [event["type"] for event in events_in(lines_of(service))]

    def wait_for(*expected):
        service.wait_until(lambda: kinds() == list(expected))

    visit = ["enter", "leave"]
    with RtspCamera(BALL.replace("pattern=ball", "pattern=solid-color")) as camera:
        text = counter(tmp_path, f"{camera.source} ! decodebin")
        service.start(text)
        wait_for("enter")
        camera.unplug()
        wait_for(*visit)
        camera.plug_in()
        wait_for(*visit, "enter")
        (tmp_path / "zones.ini").write_text(
            "[door]\nline = 0,0; 1,1\n[hall]\narea = 1,1; 160,1; 160,120; 1,120\n"
        )
        service.reload(text)
        wait_for(*visit * 2, "enter")
        service.stop()
        assert kinds() == visit * 3
        service.start(text)
        wait_for(*visit * 3, "enter")
        service.kill()
    service.start(text)
    wait_for(*visit * 4)
    service.stop()
    hall = lines_of(service)[-1]["zones"][1]
    assert (hall["in"], hall["out"], hall["inside"]) == (4, 4, 0)


def test_an_event_that_was_counted_but_not_yet_written_outlasts_a_kill(service, tmp_path):
    text = counter(tmp_path, BLUE_BALL.replace("pattern=ball", "pattern=solid-color"))
    held = text.replace("! npupublish", "! valve drop=true ! npupublish")
    service.start(held).wait_until(
        lambda: any('"enter"' in path.read_text() for path in tmp_path.glob("test.state/*"))
    )
    service.kill()
    service.start(text).wait_until(lambda: len(events_in(lines_of(service))) == 3)
    assert [event["type"] for event in events_in(lines_of(service))] == ["enter", "leave", "enter"]


def test_events_that_wait_for_a_full_disk_outlast_a_reload_and_a_kill(service, disk):
    def text(width):
        source = BLUE_BALL.replace("pattern=ball", "pattern=solid-color").replace("160", width)
        return counter(service.folder, source).replace("out.jsonl", "disk/out.jsonl")

    def kinds():
        return [event["type"] for event in events_in(lines_in(disk.path / "out.jsonl"))]

    disk.fill()
    service.start(text("160")).wait_for_results()
    service.reload(text("200"))
    service.wait_for_results(2)
    service.kill()
    disk.free()
    service.start(text("200")).wait_until(lambda: len(kinds()) >= 3)
    service.stop()
    assert kinds() == ["enter", "leave"] * 3


def test_a_second_instance_does_not_count_in_the_same_files(service, tmp_path):
    service.start(counter(tmp_path)).wait_for_results()
    (tmp_path / "other").mkdir()
    other = Service(tmp_path / "other")
    text = counter(other.folder, more="[gst-npu]\nstate-directory = ../test.state\n")
    assert other.start(text).exit_status() == FAILURE
    assert "Another gst-npu run keeps its state in ../test.state" in other.log()
    other.close()


def test_the_broker_and_the_camera_go_away_together(service, broker, rtsp):
    def publishing(more=""):
        sink = PUBLISH.replace("!", f"broker={broker.url} topic=cam {more} !")
        return config(f"{rtsp.source} ! decodebin", sink)

    broker.start()
    broker.subscribe()
    service.start(publishing()).wait_for_results()
    broker.stop()
    wait_for_more(service)
    rtsp.unplug()
    service.wait_for_log("Trying again in")
    rtsp.plug_in()
    service.wait_for_results(2)
    service.reload(publishing("queue-size=2000"))
    service.wait_for_results(3)
    service.stop()
    rtsp.unplug()
    broker.start()
    service.start(publishing())
    sent = lines_of(service)
    service.wait_until(lambda: sent[-1] in broker.received("results", "cam"))
    assert list({str(line): line for line in broker.received("results", "cam")}.values()) == sent


def test_the_status_tells_the_service_from_the_camera(service, broker, rtsp):
    def changes():
        pairs = [(got["online"], got["camera_online"]) for got in broker.received("status", "cam")]
        return [pair for index, pair in enumerate(pairs) if pairs[index - 1 : index] != [pair]]

    broker.start()
    broker.subscribe()
    rtsp.unplug()
    sink = f"npupublish broker={broker.url} topic=cam ! fakesink"
    service.start(config(f"{rtsp.source} ! decodebin", sink)).wait_for_log("Trying again in 2 s")
    rtsp.plug_in()
    service.wait_until(lambda: (True, True) in changes())
    rtsp.unplug()
    service.wait_for_log("Trying again in 2 s", 2)
    service.kill()
    broker.wait_for_status("cam", online=False, pipeline="test", camera_online=False)
    assert changes() == [(True, False), (True, True), (True, False), (False, False)]


def test_drops_are_counted_across_restarts(service, broker):
    sink = PUBLISH.replace("!", f"broker={broker.url} topic=cam queue-size=2 !")
    for _ in range(2):
        assert service.start(config(CLIP, sink)).exit_status() == 0
    broker.start()
    broker.subscribe()
    service.start(config("udpsrc address=127.0.0.1 port=0 ! decodebin", sink))
    broker.wait_for_status("cam", online=True, dropped=4, pipeline="test", camera_online=False)
    service.wait_until(lambda: broker.received("results", "cam") == lines_of(service)[4:])


def test_a_queue_that_a_kill_has_cost_counts_as_dropped(service, broker, tmp_path):
    sink = PUBLISH.replace("!", f"broker={broker.url} topic=cam !")
    service.start(config(f"{CAMERA} ! identity eos-after=4", sink)).wait_for_log("Trying again")
    service.wait_until(
        lambda: any('"dropped":3' in path.read_text() for path in tmp_path.glob("test.state/*"))
    )
    service.kill()
    broker.start()
    broker.subscribe()
    service.start(config("udpsrc address=127.0.0.1 port=0 ! decodebin", sink))
    assert wait_until(lambda: broker.received("status", "cam"))[-1]["dropped"] >= 3


def test_no_two_pipelines_or_instances_share_a_default_topic(service, broker, tmp_path):
    def senders():
        lines = (tmp_path / "received").read_text().split("\n")[:-1]
        messages = [line.split("\t") for line in lines if "/results\t" in line]
        return {topic: json.loads(text)["pipeline"] for topic, text in messages}

    broker.start()
    broker.subscribe()
    text = pipelines(f"[results]\nbroker = {broker.url}\n", **{"Tür #1": CLIP, "a/+": CLIP})
    (tmp_path / "other").mkdir()
    other = Service(tmp_path / "other")
    for instance in (service, other):
        assert instance.start(text).exit_status() == 0, instance.log()
    other.close()
    wait_until(lambda: len(senders()) == 4)
    assert Counter(senders().values()) == {"Tür #1": 2, "a/+": 2}


@pytest.mark.parametrize(
    ("sink", "expected"),
    [
        ("npupublish ! fakesink", "has neither a location nor a broker"),
        ("npupublish location=a max-file-size=20 ! fakesink", "is in bytes"),
        ("jpegenc ! splitmuxsink muxer=qtmux location=a%d max-size-time=600", "in nanoseconds"),
        ("npupublish location=a ! nputrack ! npuzones location=z ! fakesink", "are not published"),
        ("nputrack ! npuzones location=z ! npuclips zones=gat ! fakesink", "no area or line"),
        (
            "nputrack ! npuzones location=z ! npupublish location=a ! npuclips ! fakesink",
            "do not name their clips",
        ),
    ],
)
def test_check_warns_of_what_would_lose_results(service, tmp_path, sink, expected):
    (tmp_path / "z").write_text("[gate]\nline = 0,0; 9,9")
    assert service.start(config(sink=sink), "--check").exit_status() == 0
    assert expected in service.log()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (pipelines(a=CLIP, A=CLIP), "has two pipelines named A"),
        (pipelines("[c.detector]\nlive = true", a=CLIP, b=CLIP), "live in [c.detector] of"),
        (pipelines("[c.detector]\nlive = true", a=CLIP, b=CLIP), "The pipelines are a, b."),
        (pipelines("[gst-npu]\nstate = here", a=CLIP), "[gst-npu] of test.conf has the key state"),
        (pipelines("[pipeline b]\n", a=CLIP), "[pipeline b] of test.conf needs a launch line"),
        (
            pipelines(a=CLIP, b=CLIP).replace("fakesink", "filesink location=raw"),
            "a and b both use ",
        ),
    ],
)
def test_a_mistake_between_pipelines_is_named(service, text, expected):
    assert service.start(text, "--check").exit_status() == WRONG_CONFIG
    assert expected in service.log()


@pytest.mark.parametrize("is_paced", [False, True])
def test_check_warns_of_a_live_model_on_a_racing_file(service, is_paced):
    source = "filesrc location=/dev/null ! decodebin"
    line = (
        f"{source} ! npudetect model={quoted(BUNDLED_MODEL)} live=true ! fakesink sync={is_paced}"
    )
    assert service.start(f"[pipeline]\nlaunch = {line}", "--check").exit_status() == 0
    assert ("skips most of a file" in service.log()) != is_paced
