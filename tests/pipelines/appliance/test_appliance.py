"""gst-npu run, with a stand-in for systemd's socket. tests/rigs/test_guest.py has the real one."""

import re
import signal
import socket

import pytest

from launching import BUILD, BUNDLED_MODEL, CODES, quoted
from service import (
    CAMERA,
    CLIP,
    FAILURE,
    PASSWORD,
    WRONG_CONFIG,
    config,
    example,
    frames_in,
    is_fed,
    is_waiting_and_fed,
    lines_in,
    with_keys,
)


@pytest.mark.parametrize("live", ["true", pytest.param("false", marks=pytest.mark.long)])
def test_feeds_the_watchdog_only_while_results_flow(notifying, live):
    service = notifying.start(config(detector=f"live={live}", more="source-timeout = 2"))
    report = service.wait_for_reports(lambda report: is_fed(report) and "fps" in report)
    assert re.match(r"STATUS=\d+\.\d fps, \d+\.\d inferred\n", report)
    assert service.notices()[0] == "READY=1"

    service.stall.touch()
    report = service.wait_for_reports(lambda report: not is_fed(report), 4)
    assert report.endswith(" 0.0 inferred")
    assert report.startswith("STATUS=0.0 fps") == (live == "false")
    assert "Trying again" not in service.log()

    service.stall.unlink()
    service.wait_for_reports(is_fed)
    service.stop()
    assert service.notices()[-1] == "STOPPING=1"


@pytest.mark.long
def test_one_hung_model_of_two_starves_the_watchdog(notifying):
    healthy = f"npudetect model={quoted(BUNDLED_MODEL)} stage=other live=true ! fakesink"
    service = notifying.start(config(detector="live=true", sink=healthy))
    service.wait_for_results()
    service.stall.touch()
    service.wait_for_reports(lambda report: not is_fed(report) and " 0.0 inf" not in report, 3)


def test_a_hung_second_stage_starves_the_watchdog(notifying):
    source = f"{CAMERA} ! npucolordetect ! nputrack"
    service = notifying.start(config(source, detector="region-classes=blue live=true"))
    service.wait_for_results()
    service.stall.touch()
    service.wait_for_reports(lambda report: not is_fed(report) and " 0.0 inf" not in report, 3)
    service.stall.unlink()
    service.wait_for_reports(is_fed)


def test_a_second_stage_with_nothing_to_do_does_not(notifying):
    notifying.stall.touch()
    source = f"{CAMERA} ! npucolordetect ! nputrack"
    service = notifying.start(config(source, detector="regions=objects min-size=999 live=true"))
    service.wait_for_reports(lambda report: is_fed(report) and "fps" in report, 2)


@pytest.mark.long
def test_a_source_that_keeps_ending_does_not_hide_a_hung_model(notifying):
    notifying.stall.touch()
    source = f"{CAMERA} ! identity eos-after=5"
    service = notifying.start(config(source, detector="live=true"))
    service.wait_for_log("Trying again")
    service.wait_for_reports(lambda report: not is_fed(report), 8)


def test_is_ready_and_fed_while_the_camera_is_absent(notifying, tmp_path):
    source = f"v4l2src name=camera device={tmp_path}/video0"
    service = notifying.start(config(source, "jpegenc ! qtmux ! filesink location=out.mov"))
    service.wait_for_log("Trying again in 2 s.")
    assert re.findall(r"<4>camera: .* in (\S+) s", service.log())[:3] == ["0.5", "1", "2"]
    assert "video0" in service.wait_for_reports(is_waiting_and_fed)
    assert service.notices()[0] == "READY=1"
    service.stop()
    assert service.log().count("loads a model") == 1
    assert not list(tmp_path.glob("*.mov"))


def test_waits_for_a_server_that_sends_nothing_and_stops_cleanly(service):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(120)
        source = f"tcpclientsrc host=127.0.0.1 port={server.getsockname()[1]} ! decodebin"
        service.start(config(source))
        server.accept()[0].close()
        service.wait_for_log("Trying again")
        with server.accept()[0]:
            service.stop()


def test_reopens_an_rtsp_camera_and_closes_each_recording(notifying, rtsp, tmp_path):
    source = f"rtspsrc location={rtsp.uri} latency=0 protocols=tcp ! decodebin"
    sink = "npupublish location=out.jsonl ! jpegenc ! qtmux ! filesink location=out.mov"
    service = notifying.start(config(source, sink))
    service.wait_for_results()
    rtsp.unplug()
    service.wait_for_reports(is_waiting_and_fed)
    first = (tmp_path / "out.mov").read_bytes()
    rtsp.plug_in()
    service.wait_for_results(2)
    service.stop()

    assert (tmp_path / "out.mov").read_bytes() == first
    assert sorted(path.name for path in tmp_path.glob("*.mov")) == ["out-0001.mov", "out.mov"]
    lines = lines_in(tmp_path / "out.jsonl")
    assert sum(path.read_bytes().count(b"JFIF") for path in tmp_path.glob("*.mov")) == len(lines)
    assert all(map(frames_in, tmp_path.glob("*.mov")))
    assert [line["frame"] for line in lines].count(0) == 2
    assert len(lines[-1]["objects"]) == 3
    assert service.log().count("loads a model") == 1


@pytest.mark.long
def test_the_rtsp_example_outlasts_a_camera_that_falls_silent(notifying, rtsp, tmp_path):
    keys = {"location": rtsp.uri, "model": BUNDLED_MODEL}
    service = notifying.start(with_keys(example("rtsp"), source_timeout=3, **keys))
    service.wait_until(
        lambda: any(line["objects"] for line in lines_in(tmp_path / "results.jsonl"))
    )
    service.wait_for_results()
    rtsp.server.send_signal(signal.SIGSTOP)
    service.wait_for_log("camera: Nothing has arrived within source-timeout.", 2)
    service.wait_for_reports(is_waiting_and_fed)
    rtsp.server.send_signal(signal.SIGCONT)
    service.wait_for_results(2)
    service.stop()


@pytest.mark.parametrize(
    "uri",
    [
        "rtsp://user:{0}@127.0.0.1:{1}/stream",
        "rtsp://user:{0}#{0} {0}@127.0.0.1:{1}/stream",
        "rtsp://127.0.0.1:{1}/user=admin&password={0}&channel=1",
        "rtsp://127.0.0.1:{1}/stream?loginuse=admin&loginpas={0}&auth={0};sig={0}",
        "rtsp://127.0.0.1:{1}/stream?a=1&b=two {0}&c=and {0}",
        "rtsp://127.0.0.1:{1}/stream?{0}",
        "rtsp://127.0.0.1:{1}/name=admin_word={0}_channel=1.sdp",
    ],
)
def test_keeps_passwords_out_of_its_log(service, refusing_port, uri):
    more = f"[camera]\nlocation = {uri.format(PASSWORD, refusing_port)}"
    service.start(config("rtspsrc name=camera ! decodebin", more=more), GST_DEBUG="rtspsrc:5")
    service.wait_for_log("<4>camera: ")
    service.stop()
    assert "***" in service.log()
    assert PASSWORD not in service.log() + str(service.notices())


def test_keeps_passwords_out_of_the_warnings_of_libraries(service):
    more = f"[caption]\ntext = http://camera/?user=admin&password={PASSWORD};"
    service.start(config(f"{CLIP} ! textoverlay name=caption", more=more), G_DEBUG="")
    assert service.exit_status() == 0
    assert re.search(r"Pango-WARNING .*password=\*\*\*", service.log())
    assert PASSWORD not in service.log()


def test_stops_a_picture_that_repeats_for_ever(service, tmp_path):
    source = f"filesrc location={quoted(CODES / 'wide.jpg')} ! jpegdec ! imagefreeze"
    service.start(config(source, "jpegenc ! qtmux ! filesink location=out.mov"))
    service.wait_for_results()
    service.stop()
    assert frames_in(tmp_path / "out.mov") > 0


def test_reloads_and_keeps_running_after_a_wrong_config(notifying, tmp_path):
    def publishing(name):
        return config(sink=f"npupublish location={name} ! fakesink")

    def wait_for_more(name):
        count = len(lines_in(tmp_path / name))
        service.wait_until(lambda: len(lines_in(tmp_path / name)) > count)

    service = notifying.start(publishing("first"))
    service.wait_for_results()
    service.reload(with_keys(publishing("second"), model="absent.onnx"))
    service.wait_for_log("The old config keeps running.")
    assert "<3>model in [detector] of test.conf" in service.log()
    wait_for_more("first")
    assert [line["frame"] for line in lines_in(tmp_path / "first")].count(0) == 1

    service.reload(publishing("no/such/folder"))
    service.wait_for_log("The old config runs again.")
    wait_for_more("first")

    service.reload(publishing("second"))
    wait_for_more("second")
    service.stop()
    changes = [notice for notice in service.notices() if not notice.startswith("STATUS")]
    assert changes == ["READY=1", *["RELOADING=1", "READY=1"] * 3, "STOPPING=1"]


def test_appends_whole_lines_after_being_killed(service, tmp_path):
    results = tmp_path / "out.jsonl"
    service.start(config("videotestsrc", "npupublish location=out.jsonl ! fakesink"))
    service.wait_until(lambda: len(lines_in(results)) > 3)
    service.process.kill()
    service.exit_status()
    assert results.read_text().endswith("\n")
    before = lines_in(results)
    assert (
        service.start(config(CLIP, "npupublish location=out.jsonl ! fakesink")).exit_status() == 0
    )
    assert lines_in(results)[:-3] == before


LAUNCH = "launch in [pipeline] of test.conf"
MISTAKES = {
    "empty": ("", "test.conf needs a section [pipeline]"),
    "no key file": ("v4l2src ! fakesink", "Line 1 of test.conf"),
    "unknown key": (config(more="timeout = 3"), "[pipeline] of test.conf has the key timeout"),
    "number": (config(more="source-timeout = 0"), "source-timeout in [pipeline] of test.conf"),
    "element": (config("nosuchsrc"), LAUNCH),
    "no results": ("[pipeline]\nlaunch = videotestsrc ! fakesink", LAUNCH),
    "appsink": (config(sink="appsink"), LAUNCH),
    "section": (config(more="[camera]\ndevice = a"), "device in [camera] of test.conf"),
    "made-up name": (config(more="[videotestsrc0]\npattern = ball"), "name=videotestsrc0"),
    "comment": (config() + "stage = door ; in front", "seems to end in a comment"),
    "no output": (config(sink="filesink"), "location is missing"),
    "split secret": (config(f"rtspsrc location=rtsp://user:a {PASSWORD}@127.0.0.1"), LAUNCH),
    "property": (config() + "treshold = 1", "treshold in [detector] of test.conf"),
    "value": (config() + "score-threshold = 0,5", "score-threshold in [detector] of test.conf"),
    "labels": (config() + "labels = absent.txt", "labels in [detector] of test.conf"),
    "no model": (with_keys(config(), model="test.conf", backend=""), "model in [detector] of"),
    "address": (config(f"rtspsrc location=rstp://user:{PASSWORD}@127.0.0.1 ! decodebin"), LAUNCH),
    "secret": (config(f"fakesrc sync=rtsp://user:{PASSWORD}@127.0.0.1"), "rtsp://***@127.0.0.1"),
    "input": (config("filesrc location=absent.mp4 ! decodebin"), LAUNCH),
    "formats": (
        config(f"{CAMERA},format=NV12", "capsfilter caps=video/x-raw,width=2 ! fakesink"),
        LAUNCH,
    ),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_wrong_config_is_named_and_not_retried(service, mistake):
    text, expected = MISTAKES[mistake]
    assert service.start(text).exit_status() == WRONG_CONFIG, service.log()
    assert expected in re.search("<3>.*", service.log())[0]
    assert PASSWORD not in service.log()


ZONES = "npuzones name=zones ! fakesink\n[zones]\nlocation = zones.ini"
LATE_MISTAKES = {
    "classes": (config() + "classes = QR code,persn", "classes in [detector] of"),
    "short class": (config() + "classes = cta", "classes in [detector] of"),
    "classes in the line": (config(detector="classes=persn"), LAUNCH),
    "pixelate": (
        config(sink="npuoverlay name=hide ! fakesink", more="[hide]\npixelate = persn"),
        "pixelate in [hide] of",
    ),
    "second stage": (
        config(f"{CAMERA} ! npucolordetect") + "region-classes = bleu",
        "region-classes in [detector] of",
    ),
    "mean": (config() + "mean = 1,2", "mean in [detector] of"),
    "no tracker": (config(sink=ZONES), f"{LAUNCH}: zones: The objects have no tracks"),
    "zone's classes": (config(sink=f"nputrack ! {ZONES}.persn"), "location in [zones] of"),
    "zone outside": (config(sink=f"nputrack ! {ZONES}.far"), "lies outside the 160x120 frame"),
    "no results": (config(f"{CAMERA} ! npuoverlay"), "Frames arrive without results"),
    "topic": (
        config(sink="npupublish name=out broker=127.0.0.1 ! fakesink", more="[out]\ntopic = a/#"),
        "in [out] of",
    ),
    "no location": (config(sink="jpegenc ! splitmuxsink muxer=qtmux"), "location is missing"),
    "home": (config(sink="npupublish location=~/out ! fakesink"), "Only a shell knows ~"),
    "range": (config() + "score-threshold = 50", "Use a number from 0 to 1"),
    "pattern": (
        config(sink="multifilesink name=out", more="[out]\nlocation = %s"),
        "location in [out] of",
    ),
}


@pytest.fixture
def zones_files(tmp_path):
    (tmp_path / "zones.ini").write_text("[gate]\nline = 0,0; 9,9")
    (tmp_path / "zones.ini.persn").write_text("[gate]\nline = 0,0; 9,9\nclasses = persn")
    (tmp_path / "zones.ini.far").write_text("[gate]\nline = 3000,2000; 3100,2000")


@pytest.mark.parametrize("mistake", LATE_MISTAKES)
def test_the_check_finds_what_the_first_frame_would(service, zones_files, mistake):
    text, expected = LATE_MISTAKES[mistake]
    if mistake == "topic" and not (BUILD / "lib/publish/libmosquitto-session.so").exists():
        pytest.skip("needs a build with MQTT")
    assert service.start(text, "--check").exit_status() == WRONG_CONFIG, service.log()
    assert expected in re.search("<3>.*", service.log())[0]


def test_the_check_leaves_places_alone_while_the_frame_size_is_open(service, zones_files):
    text = config("v4l2src", f"nputrack ! {ZONES}.far", "rectangles=3000,2000,64,64")
    assert service.start(text, "--check").exit_status() == 0, service.log()


def test_a_disk_that_is_missing_is_worth_a_restart(service):
    assert service.start(config(sink="filesink location=absent/out")).exit_status() == FAILURE


def test_checks_a_config_as_people_save_it_and_touches_nothing(service, tmp_path):
    text = config(sink="filesink location=out").replace("\\\n", "\\ \n# ! nosuchfilter \\\n\n")
    text = "\ufeff" + text.replace("[pipeline]\nlaunch", "[Pipeline]\nLaunch").replace("\n", "\r\n")
    text += "Color-Order = BGR\r\nlive = True\r\n"
    assert service.start(text, "--check").exit_status() == 0, service.log()
    assert not (tmp_path / "out").exists()
