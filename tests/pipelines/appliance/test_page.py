"""What the service's HTTP port gives. The rig test_browser.py drives the page itself."""

import csv
import json
import re
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from background import running, wait_until
from launching import BUNDLED_MODEL, CLIP, environment
from page import BALL, COUNTING, GATE, Page, decoded, is_closed, need_http, need_module, of
from service import PASSWORD, events_in, lines_in
from sophgo_board import SMALL
from toolbox import COMMAND, refusal

NAME = 'a/<b> "Tür" \\'
ZONE = '=1+"<i>" \\'


def start(service, after="", zones=f"# Keep me.\n[{ZONE}]\n{GATE}"):
    need_http()
    if zones:
        (service.folder / "zones.ini").write_text(zones)
    service.start(
        f"[gst-npu]\nlisten = 0\n[pipeline {NAME}]\nlaunch = {BALL} ! {COUNTING} {after} "
        "! npupublish location=results.jsonl ! fakesink\n"
    )
    service.wait_for_log("Results are flowing.")
    return Page.of(service)


def passes(page, zone=0):
    zones = page.pipeline()["zones"]
    return zones[zone]["in"] + zones[zone]["out"] if len(zones) > zone else 0


def test_counts_agree_everywhere_and_outlast_a_restart(service):
    page = start(service)
    service.wait_until(lambda: passes(page) >= 2)
    service.stop()
    events = events_in(lines_in(service.folder / "results.jsonl"))
    ins = sum(event["direction"] == "in" for event in events)

    service.start(service.config.read_text().replace("pattern=ball", "pattern=black"))
    page = Page.of(service)
    service.wait_for_log("Results are flowing.")
    assert page.events() == events[::-1]
    rows = list(csv.DictReader(page.ask("/api/counts.csv").body.decode("utf-8-sig").splitlines()))
    assert {(row["pipeline"], row["zone"]) for row in rows} == {(NAME, "'" + ZONE)}
    assert sum(int(row["in"]) for row in rows) == ins
    assert sum(int(row["out"]) for row in rows) == len(events) - ins
    (series,) = page.ask("/api/counts").json()
    assert sum(hour[1] for hour in series["hours"]) == ins
    labels = f"pipeline={json.dumps(NAME, ensure_ascii=False)},zone={json.dumps(ZONE)}"
    assert f'passes_total{{{labels},direction="in"}} {ins}\n' in page.ask("/metrics").body.decode()


def test_viewers_share_each_picture_and_its_results_fit_it(service, tmp_path):
    page = start(service)

    def watch(_):
        seen = {0: None}
        while len(seen) < 12:
            seen |= {picture["number"]: picture for picture in page.pictures(max(seen))}
        return seen

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(watch, range(2))
    shared = sorted(first.keys() & second.keys() - {0})
    assert shared and all(first[number] == second[number] for number in shared)

    with_ball = [picture for picture in first.values() if picture and picture["results"]["objects"]]
    for picture in with_ball[0], with_ball[-1]:
        (pixels,) = decoded(picture["jpeg"], tmp_path)
        assert np.median(pixels) < 4, "black is black"
        rows, columns = np.nonzero(pixels[..., 2] > 128)
        x1, y1, x2, y2 = picture["results"]["objects"][0]["box"]
        assert (columns.mean(), rows.mean()) == pytest.approx(((x1 + x2) / 2, (y1 + y2) / 2), abs=3)


def test_a_saved_zone_counts_at_once_and_nothing_is_lost(service):
    zones = service.folder / "zones.ini"
    page = start(service)
    zones.rename(service.folder / "real.ini")
    zones.symlink_to("real.ini")
    zones.chmod(0o604)
    service.wait_until(lambda: passes(page) > 0)
    stale = page.ask(of(NAME, "zones")).body
    before = zones.read_text()

    for name, points, reason in [
        ("far", [[900, 0], [900, 9]], b"lies outside"),
        ("dot", [[5, 5], [5, 5]], b"two different points"),
        ("x]\n[y", [[0, 0], [9, 9]], b"cannot be named"),
        ("tiny", [[0.1, 0.1], [0.9, 0.9]], b"within one pixel"),
        ("odd", [[0], [9, 9]], b"not a list of zones"),
    ]:
        answer = page.add_zone(NAME, name, "line", points)
        assert answer.status in (400, 422) and reason in answer.body
    assert page.ask(of(NAME, "zones"), "PUT", "[" * 100_000).status == 422
    assert zones.read_text() == before

    assert page.add_zone(NAME, "new", "line", [[0, 70], [160, 70]]).status == 200
    assert zones.read_text() == before + "\n[new]\nline = 0,70; 160,70\n"
    assert zones.is_symlink() and zones.stat().st_mode & 0o777 == 0o604
    assert page.ask(of(NAME, "zones"), "PUT", stale).status == 409
    service.wait_until(lambda: passes(page, 1) > 0)
    # The service knows what it saved, so this changes nothing.
    service.process.send_signal(signal.SIGHUP)
    service.wait_for_log("Reloaded")
    service.stop()

    lines = lines_in(service.folder / "results.jsonl")
    assert [line["frame"] for line in lines] == list(range(len(lines)))
    old = lines[-1]["zones"][0]
    assert old["in"] + old["out"] == sum(event["zone"] == ZONE for event in events_in(lines))


def test_zones_can_be_drawn_from_nothing(service):
    page = start(service, zones="")
    assert page.add_zone(NAME, "gate", "line", [[80, 0], [80, 120]]).status == 200
    assert "size = 160x120" in (service.folder / "zones.ini").read_text()
    service.wait_until(lambda: passes(page) > 0)


def test_it_serves_the_files_of_events_and_no_others(service):
    page = start(service, "! npuclips seconds-before=0 seconds-after=0")
    event = service.wait_until(page.events)[-1]
    clips = service.folder / "clips"
    path = of(NAME, f"files/{event['snapshot']}")
    whole = service.wait_until(
        lambda: (got := page.ask(path)).body[-2:] == b"\xff\xd9" and got
    ).body
    assert whole == (clips / event["snapshot"]).read_bytes()
    assert page.ask(path, Range="bytes=2-9").body == whole[2:10]
    assert page.ask(path, Range="bytes=-3").body == whole[-3:]
    assert page.ask(path, Range=f"bytes={len(whole)}-").status == 416

    (clips / "notes.jpg").write_text("private")
    (clips / "20200101-000000-000000.jpg").symlink_to(service.config)
    for name in "notes.jpg", "20200101-000000-000000.jpg", "../test.conf", "..%2Ftest.conf", "":
        assert page.ask(of(NAME, f"files/{name}")).status == 404


def test_a_new_connection_leaves_the_files_of_earlier_events_alone(service):
    page = start(service, "! npuclips seconds-before=0 seconds-after=0")
    first = service.wait_until(page.events)[-1]
    snapshot = service.folder / "clips" / first["snapshot"]
    service.wait_until(lambda: snapshot.exists() and snapshot.read_bytes().endswith(b"\xff\xd9"))
    picture = snapshot.read_bytes()
    service.reload(service.config.read_text().replace("pattern=ball", "pattern=black"))
    service.wait_for_log("Results are flowing.", 2)
    service.stop()
    assert snapshot.read_bytes() == picture


def test_a_clip_that_a_kill_cuts_off_still_plays(service, tmp_path):
    page = start(service, "! npuclips seconds-after=600")
    clip = tmp_path / "clips" / service.wait_until(page.events)[0]["clip"]
    service.wait_until(lambda: clip.exists() and clip.read_bytes().count(b"moof") > 1)
    service.kill()
    assert not is_closed(clip) and len(decoded(clip, tmp_path)) >= 90


def test_a_change_that_would_be_lost_or_stop_clips_is_refused(service):
    page = start(service, "! npuclips zones=Gate", f"[gate]\n{GATE}")
    file = page.ask(of(NAME, "zones")).json()
    for change, reason in [
        ({"name": "door", "was": "gate"}, b"would miss them"),
        ({"loiter": "2s"}, b"set the rest in the file"),
    ]:
        changed = json.dumps(file | {"zones": [file["zones"][0] | change]})
        answer = page.ask(of(NAME, "zones"), "PUT", changed)
        assert answer.status == 422 and reason in answer.body
    assert page.ask(of(NAME, "zones")).json() == file


def test_a_lost_camera_is_told_without_its_password(service, refusing_port):
    need_http()
    address = f"rtsp://user:{PASSWORD}@127.0.0.1:{refusing_port}/a?token={PASSWORD}"
    service.start(
        f"[gst-npu]\nlisten = 0\n[pipeline]\nlaunch = rtspsrc location={address} ! decodebin "
        "! videoconvert ! npucolordetect ! fakesink\n"
    )
    page = Page.of(service)
    service.wait_until(lambda: page.pipeline()["state"] == "waiting")
    assert str(refusing_port) in page.pipeline()["status"]
    assert page.metric("camera_online") == 0 and page.metric("reconnects") > 0
    for path in "/api/pipelines", "/metrics", of("test", "snapshot.jpg"):
        assert PASSWORD.encode() not in page.ask(path).body


def test_clients_that_never_read_do_not_hold_up_the_video(service):
    page = start(service)
    with socket.socket() as stuck:
        stuck.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
        stuck.connect(("127.0.0.1", page.port))
        stuck.sendall(b"GET /api/live HTTP/1.1\r\nHost: localhost\r\n\r\n" * 2000)
        frames = page.pipeline()["frames"]
        service.wait_until(lambda: page.pipeline()["frames"] > frames + 30)
        assert service.wait_until(page.pictures)
        service.stop()


def roughness(frames):
    return np.abs(np.diff(frames[..., 1], axis=2)).mean()


@pytest.mark.parametrize("hides", [False, True])
def test_every_picture_is_pixelated_where_the_pipeline_pixelates(service, tmp_path, hides):
    need_http()
    need_module("gst/rtsp/librtsp-server.so")
    # Blue stripes come through H.264, as from a camera whose own stream clips would keep.
    stripes = np.zeros((120, 160, 3), np.uint8)
    stripes[..., 2] = 255
    stripes[:, np.arange(160) % 4 < 2, :2] = 110
    stripes.tofile(tmp_path / "stripes")
    (tmp_path / "zones.ini").write_text("[all]\narea = 0,0; 160,0; 160,120; 0,120\n")
    service.start(
        "[gst-npu]\nlisten = 0\nrtsp = 0\n[pipeline]\nlaunch = filesrc location=stripes "
        "! rawvideoparse format=rgb width=160 height=120 ! videoconvert ! imagefreeze "
        "! video/x-raw,format=I420,framerate=20/1 ! identity sync=true "
        f"! openh264enc bitrate=2000000 ! decodebin ! {COUNTING} ! tee name=t ! queue ! npupublish "
        "location=/dev/null ! fakesink t. ! queue ! npuoverlay show-boxes=false show-zones=false "
        f"{'pixelate=blue' * hides} ! npuclips seconds-after=0 seconds-before=0 ! fakesink\n"
    )
    page = Page.of(service)
    # A short clip can be complete before the service counts the camera as online.
    service.wait_for_results()
    (event,) = service.wait_until(lambda: [e for e in page.events() if "clip" in e])
    service.wait_until(lambda: is_closed(tmp_path / "clips" / event["clip"]))
    address = re.search(r"is at (rtsp\S+)", service.log())[1]
    sources = {
        "page": service.wait_until(page.pictures)[0]["jpeg"],
        "snapshot": page.ask(of("test", "snapshot.jpg")).body,
        "event": tmp_path / "clips" / event["snapshot"],
        "clip": tmp_path / "clips" / event["clip"],
        "rtsp": f"rtspsrc location={address} latency=0 ! decodebin ! identity eos-after=3",
    }
    for name, source in sources.items():
        # The middle, where RTSP has nothing drawn.
        middle = decoded(source, tmp_path)[:, 50:70, 40:120]
        assert roughness(middle) < 5 if hides else roughness(middle) > 20, name


def test_a_boards_encoders_do_the_work_and_only_while_someone_watches(service, board):
    need_http()
    need_module("gst/rtsp/librtsp-server.so")
    config = f"[gst-npu]\nlisten = 0\nrtsp = 0\n[pipeline]\nlaunch = npuvpsssrc ! {SMALL} "
    service.start(config + "! npuhistogram freeze-delay=-1 ! fakesink", **board.env())
    page = Page.of(service)
    service.wait_until(lambda: page.pipeline()["frames"] > 5)
    assert board.status()["encoded"] == 0
    (picture,) = service.wait_until(page.pictures)
    assert len(decoded(picture["jpeg"], service.folder, 640, 360)) == board.status()["encoded"] == 1

    address = re.search(r"is at (rtsp\S+)", service.log())[1]
    player = f"rtspsrc location={address} latency=0 ! decodebin ! identity eos-after=4"
    assert len(decoded(player, service.folder, 640, 360)) == 3
    assert board.status()["encoded"] > 3

    def is_idle():
        encoded, frames = board.status()["encoded"], page.pipeline()["frames"]
        service.wait_until(lambda: page.pipeline()["frames"] > frames + 5)
        return board.status()["encoded"] == encoded

    service.wait_until(is_idle)
    service.stop()


def test_view_needs_no_config_and_plays_a_file_again(cpu, tmp_path):
    need_http()
    command = [COMMAND, "view", BUNDLED_MODEL, CLIP, "--listen", "0", "--no-browser"]
    options = {"stdout": subprocess.PIPE, "text": True, "cwd": tmp_path}
    with running(*command, env=environment({"TMPDIR": str(tmp_path)}), **options) as process:
        page = Page(re.search(r"127.0.0.1:(\d+)", process.stdout.readline())[1])
        assert b"<canvas" in page.ask("/").body
        wait_until(lambda: any(picture["results"]["objects"] for picture in page.pictures()))
        assert page.add_zone("view", "gate", "line", [[0, 220], [640, 220]]).status == 200
        times = [0]

        def has_begun_again():
            times.extend(picture["results"]["pts_ns"] for picture in page.pictures())
            return times[-1] < max(times)

        wait_until(has_begun_again)
        assert page.pipeline()["zones"][0]["name"] == "gate"
        process.terminate()
        assert process.wait() == 0
    assert not list(tmp_path.iterdir())


def test_view_refuses_what_it_cannot_do_safely(cpu):
    assert "password-file" in refusal("view", BUNDLED_MODEL, CLIP, "--listen", "0.0.0.0:8080")
    assert "absent.mp4" in refusal("view", BUNDLED_MODEL, "absent.mp4", status=66)
