"""./run demo with no display, on the real plugin."""

import os
import re
import shutil
import signal
import struct
import subprocess
import time
import urllib.request
import wave
from pathlib import Path

import numpy as np
import pytest

from demo import (
    BUILD,
    BUNDLED_CLIP,
    BUNDLED_MODEL,
    ROOT,
    STREET_CLIP,
    exif_reader,
    find_camera,
    pipeline,
)
from launch import Launch, Notes, setting
from loopback import serve
from tally import Tally

PICTURE = ROOT / "tests/data/codes/wide.jpg"

needs_plugin = pytest.mark.skipif(
    not (BUILD / "gst/libgstnpu.so").exists(), reason="the plugin is not built"
)


@pytest.fixture
def start(tmp_path, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("GST_REGISTRY", str(BUILD / "demo-test-registry.bin"))
    monkeypatch.setenv("GST_NPU_DEMO_URLS", "")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    processes = []

    def start(*arguments):
        command = [ROOT / "run", "demo", "--no-build", "--output", "out", *arguments]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        processes.append(subprocess.Popen(command, cwd=tmp_path, start_new_session=True, **pipes))
        return processes[-1]

    yield start
    for process in processes:
        process.terminate()
        process.wait()


def finish(process, status=0):
    output = process.communicate(timeout=120)[0]
    assert process.returncode == status, output
    return output


def luma(path, tmp_path):
    """The frames of a 640x360 file."""
    raw = tmp_path / "luma"
    source = [["filesrc", setting("location", path)], ["decodebin"], ["videoconvert"]]
    sink = [["video/x-raw,format=GRAY8"], ["filesink", setting("location", raw)]]
    assert Launch(source + sink).succeeds(60)
    return np.fromfile(raw, np.uint8).reshape(-1, 360, 640).astype(np.int16)


@needs_plugin
def test_falls_back_to_the_bundled_model_and_clip(start, tmp_path, monkeypatch):
    if find_camera():
        pytest.skip("the demo would use this machine's camera")
    with serve(b"not the model") as address:
        monkeypatch.setenv("GST_NPU_DEMO_URLS", f"{address}/missing {address}/good")
        output = finish(start())
    assert "wrong SHA-256" in output or not STREET_CLIP.exists()
    assert "bundled model" in output and "bundled clip" in output
    assert re.search(r"Frames: +90\nSpeed: +[\d.]+ fps\nObjects: +2\d\d \(.*QR code", output)

    video = luma(tmp_path / "out/annotated.webm", tmp_path)
    assert 1 < np.abs(video - luma(BUNDLED_CLIP, tmp_path)).mean() < 10
    # The still's range of grey differs from the video's, so compare their shapes.
    still = luma(tmp_path / "out/still.jpg", tmp_path)
    assert max(np.corrcoef(still.ravel(), frame.ravel())[0, 1] for frame in video) > 0.995


@needs_plugin
@pytest.mark.parametrize("name", ["a b ! c", "it's", '"a', 'a" ! b="c', "a\\b $HOME %d;é"])
def test_odd_names_work_and_the_printed_line_runs(start, tmp_path, name):
    folder = tmp_path / name
    folder.mkdir()
    for path in (BUNDLED_MODEL, f"{BUNDLED_MODEL}.modelinfo"):
        shutil.copy(path, folder)
    shutil.copy(PICTURE, folder / name)
    arguments = ["--model", f"{name}/codes.onnx", "--input", f"{name}/{name}", "--output", name]
    output = finish(start(*arguments))
    assert "Objects:  3 " in output
    assert (folder / "still.jpg").exists()

    (folder / "results.jsonl").unlink()
    subprocess.run(["sh", "-c", output.splitlines()[-1]], check=True, timeout=120)
    assert "QR code" in (folder / "results.jsonl").read_text()


@needs_plugin
def test_a_photo_on_its_side_is_written_upright(start, tmp_path):
    if not exif_reader("photo.jpg"):
        pytest.skip("jpegparse is not installed")
    source = [["filesrc", setting("location", PICTURE)], ["jpegdec"], ["videoconvert"]]
    turn = [["videoflip", "video-direction=90l"], ["jpegenc", "quality=95"]]
    assert Launch([*source, *turn, ["filesink", "location=side.jpg"]]).succeeds(60, tmp_path)
    jpeg = (tmp_path / "side.jpg").read_bytes()
    exif = b"Exif\0\0MM" + struct.pack(">HIHHHIH6x", 42, 8, 1, 0x112, 3, 1, 6)
    segment = struct.pack(">HH", 0xFFE1, 2 + len(exif)) + exif
    (tmp_path / "side.jpg").write_bytes(jpeg[:2] + segment + jpeg[2:])

    stills = []
    for picture in (PICTURE, "side.jpg"):
        finish(start("--model", BUNDLED_MODEL, "--input", picture))
        stills.append(luma(tmp_path / "out/still.jpg", tmp_path).ravel())
    assert np.corrcoef(*stills)[0, 1] > 0.98


@needs_plugin
def test_reads_a_uri(start):
    assert "Objects:  3 " in finish(start("--model", BUNDLED_MODEL, "--input", PICTURE.as_uri()))


@needs_plugin
def test_says_what_was_assumed_of_the_model(start, tmp_path):
    shutil.copy(BUNDLED_MODEL, tmp_path)
    described = Path(f"{BUNDLED_MODEL}.modelinfo").read_text()
    (tmp_path / "codes.onnx.modelinfo").write_text(re.sub(r"(?m)^resize=.*", "", described))
    output = finish(start("--model", "codes.onnx", "--input", PICTURE))
    assert len(re.findall(r"(?m)^Assumed for .*resize=", output)) == 1


def test_notes_come_whole_and_once(tmp_path):
    warning = b"WARNING: from element /GstPipeline:p/GstNpuInfer:i: Slow: very.\nAdditional\n"
    with (tmp_path / "output").open("w+b", buffering=0) as output:
        notes = Notes(output)
        for part, expected in (
            (b"Setting pipeline to PAUSED ...\nINFO:\nAssu", []),
            (b"med.\n" + warning, ["Assumed.", "Warning: Slow: very."]),
            (warning, []),
        ):
            output.write(part)
            assert list(notes.new()) == expected


@needs_plugin
def test_ctrl_c_finishes_the_video_and_prints_the_summary(start, tmp_path):
    clip, results = tmp_path / "long.avi", tmp_path / "out/results.jsonl"
    source = [["videotestsrc", "pattern=black", "num-buffers=20000"]]
    caps = [["video/x-raw,format=I420,width=16,height=16"]]
    sink = [["avimux"], ["filesink", setting("location", clip)]]
    assert Launch(source + caps + sink).succeeds(60)

    process = start("--model", BUNDLED_MODEL, "--input", clip)
    deadline = time.monotonic() + 60
    while not (results.exists() and results.stat().st_size) and time.monotonic() < deadline:
        time.sleep(0.02)
    os.killpg(process.pid, signal.SIGINT)
    frames = int(re.search(r"Frames: +(\d+)", finish(process))[1])
    assert 0 < frames < 20000
    assert frames == len(results.read_text().splitlines())
    assert (tmp_path / "out/still.jpg").exists()


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--model", "absent.onnx", "--model: there is no file 'absent.onnx'"),
        ("--model", "", "--model: there is no file ''"),
        ("--model", ".", "is a folder"),
        ("--model", "empty", "is empty"),
        ("--model", "best.PT", "yolo export model=best.PT format=onnx"),
        ("--input", "absent.mp4", "--input: there is no file 'absent.mp4'"),
        ("--input", "/dev/null", "is not a camera"),
        ("--input", "out/annotated.webm", "overwrites"),
        ("--input", os.fsdecode(b"\xff"), "cannot take this name"),
        ("--output", "empty/out", "cannot write to"),
        pytest.param("--model", "text", "is not a known kind of model", marks=needs_plugin),
        pytest.param("--input", "text", "appears to be a text file", marks=needs_plugin),
        pytest.param("--input", "sound.wav", "has no video", marks=needs_plugin),
    ],
    ids=ascii,
)
def test_bad_arguments_are_explained(start, tmp_path, option, value, message):
    (tmp_path / "out").mkdir()
    (tmp_path / "empty").touch()
    for name in ("text", "best.PT", "out/annotated.webm", os.fsdecode(b"\xff")):
        (tmp_path / name).write_text("Only words in here.\n" * 50)
    with wave.open(str(tmp_path / "sound.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16000))

    output = finish(start("--model", BUNDLED_MODEL, "--input", PICTURE, option, value), status=1)
    assert message in output
    assert "Traceback" not in output
    assert (tmp_path / "out/annotated.webm").read_text().startswith("Only words")
    assert not list((tmp_path / "out").glob("earlier-*"))


@pytest.fixture
def without_onnxruntime(monkeypatch):
    if not (BUILD / "lib/backends/opencv/libopencv-backend.so").exists():
        pytest.skip("the opencv backend is not built")
    monkeypatch.setenv("GST_NPU_ONNXRUNTIME", "libonnxruntime.so.0")


def test_without_onnxruntime_the_bundled_model_runs(start, tmp_path, without_onnxruntime):
    output = finish(start("--input", PICTURE))
    assert "Using the opencv backend" in output
    assert '"QR code"' in (tmp_path / "out/results.jsonl").read_text()


def test_a_model_that_needs_onnxruntime_says_how_it_comes(start, tmp_path, without_onnxruntime):
    model = tmp_path / "new.onnx"
    model.write_bytes(BUNDLED_MODEL.read_bytes().replace(b"Relu", b"Newu"))
    output = finish(start("--model", model, "--input", PICTURE), status=1)
    assert "which the demo installs once it has a network" in output


def test_a_camera_does_not_wait_for_the_model_and_a_file_does():
    def line(source):
        return str(Launch(pipeline(source, BUNDLED_MODEL, "ximagesink", Path("out"))))

    assert re.search("v4l2src device=/dev/null .* live=true .* sync=false$", line("/dev/null"))
    assert not re.search("live=|sync", line(str(BUNDLED_CLIP)))


def test_the_tally_waits_for_whole_lines(tmp_path):
    tally = Tally(tmp_path / "results")
    with tally.path.open("w") as file:
        for part, frames in (('{"objects":[]}\n{"objects":[{"la', 1), ('bel":"dog"}]}\n', 2)):
            print(part, end="", file=file, flush=True)
            tally.update()
            assert tally.frames == frames
    assert (tally.objects(), tally.busiest_frame) == ("1 (dog 1)", 1)


@pytest.mark.skipif(not (BUILD / "lib/serve/libhttp-server.so").exists(), reason="needs HTTP")
def test_view_serves_the_page(start):
    process = start("--view", "0", "--input", PICTURE)
    address = next(filter(None, (re.match(r"Open (\S+)", line) for line in process.stdout)))[1]
    with urllib.request.urlopen(address + "api/pipelines", timeout=60) as answer:
        assert b'"name":"view"' in answer.read()
