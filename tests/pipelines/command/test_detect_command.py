"""gst-npu detect, and the picture reader that the other subcommands share."""

import json
import shutil
import struct

import numpy as np
import pytest

import tiny_onnx
from launching import BUNDLED_MODEL, CLIP, CODES, infer, launch
from toolbox import answer, gst_npu, refusal, with_orientation

pytestmark = pytest.mark.usefixtures("cpu")

PICTURES = sorted(CODES.glob("*.jpg"))
JPEG = (CODES / "wide.jpg").read_bytes()


def lines_in(text):
    return [json.loads(line) for line in text.splitlines()]


def detect(*arguments):
    return lines_in(gst_npu("detect", BUNDLED_MODEL, *arguments, "--json").succeeded().stdout)


def test_a_folder_gives_the_objects_of_a_pipeline():
    frames = detect(CODES)
    assert [frame["file"] for frame in frames] == list(map(str, PICTURES))
    pipeline = infer(BUNDLED_MODEL, PICTURES, jpeg="idct-method=islow")
    for frame, published in zip(frames, pipeline.frames, strict=True):
        assert frame["objects"] and frame["objects"] == published["objects"]


def test_copies_are_annotated_and_named_apart(tmp_path):
    namesake = shutil.copy(PICTURES[1], tmp_path / PICTURES[0].name.upper())
    plain, drawn = tmp_path / "plain", tmp_path / "drawn"
    detect(PICTURES[0], "--output", plain, "--score-threshold", 1)
    frames = detect(PICTURES[0], namesake, "--output", drawn)

    assert {path.name for path in drawn.iterdir()} == {
        "landscape.jpg",
        "LANDSCAPE-2.jpg",
        "results.jsonl",
    }
    assert lines_in((drawn / "results.jsonl").read_text()) == frames
    assert (drawn / "landscape.jpg").read_bytes() != (plain / "landscape.jpg").read_bytes()
    assert len(detect(plain)[0]["objects"]) == len(frames[0]["objects"])


def test_a_video_keeps_its_frames_and_times(tmp_path):
    frames = detect(CLIP, "--frames", 4, "--output", tmp_path)
    assert [frame["frame"] for frame in frames] == [0, 1, 2, 3]
    times = [frame["pts_ns"] for frame in frames]
    assert times == sorted(set(times))
    assert [frame["pts_ns"] for frame in detect(tmp_path / "codes.webm")] == times


@pytest.mark.parametrize("name", ["adas.avi", "bottle-detection.mp4"])
def test_h264_is_decoded(data, name):
    assert len(detect(data / "video" / name, "--frames", 2)) == 2


def test_a_bitmap_is_decoded(tmp_path):
    pixels = bytes(64 * 48 * 3)
    header = struct.pack("<2sIIIIiiHH24x", b"BM", 54 + len(pixels), 0, 54, 40, 64, 48, 1, 24)
    (tmp_path / "black.bmp").write_bytes(header + pixels)
    assert [(frame["width"], frame["height"]) for frame in detect(tmp_path)] == [(64, 48)]


@pytest.mark.parametrize("order", "<>")
def test_photos_are_turned_as_exif_says(tmp_path, order):
    photos = [tmp_path / f"{number}.JPG" for number in range(1, 10)]
    for photo in photos:
        photo.write_bytes(with_orientation(JPEG, int(photo.stem), order))
    model = tiny_onnx.write_echo(tmp_path / "echo.onnx", [1, 3, 32, 32])
    options = ["--resize=stretch", "--mean=0", "--scale=1", "--outputs-only", "-o", tmp_path / "d"]
    dumps = answer("dump", model, *photos, *options)["dumps"]
    seen = [np.load(f"{dump['folder']}/{dump['tensors'][0]['file']}")[0, 1] for dump in dumps]

    flips = [seen[0], seen[0][:, ::-1], seen[0][::-1, ::-1], seen[0][::-1]]
    turned = seen[0].T
    upright = [*flips, turned, turned[:, ::-1], turned[::-1, ::-1], turned[::-1]]
    nearest = [np.argmin([np.abs(each - other).mean() for other in upright]) for each in seen]
    assert nearest == [0, 1, 2, 3, 4, 5, 6, 7, 0]


def test_a_video_is_turned_as_its_container_says(tmp_path):
    video = tmp_path / "portrait.MOV"
    source = "videotestsrc num-buffers=2 ! video/x-raw,format=I420,width=64,height=48"
    launch(f"{source} ! jpegenc ! qtmux ! filesink location={video}").succeeded()
    level = struct.pack(">5i", 1 << 16, 0, 0, 0, 1 << 16)
    turned = struct.pack(">5i", 0, 1 << 16, 0, -1 << 16, 0)
    before, mark, track = video.read_bytes().partition(b"tkhd")
    video.write_bytes(before + mark + track.replace(level, turned, 1))
    assert [(frame["width"], frame["height"]) for frame in detect(video)] == [(48, 64)] * 2


def test_a_preview_after_a_photo_is_no_second_frame(tmp_path):
    (tmp_path / "phone.jpg").write_bytes(JPEG + (CODES / "portrait.jpg").read_bytes())
    frames = detect(tmp_path / "phone.jpg", "--output", tmp_path / "out")
    assert [frame["width"] for frame in frames + detect(tmp_path / "out")] == [640, 640]


def test_a_cut_off_photo_gets_a_warning(tmp_path):
    (tmp_path / "half.jpg").write_bytes(JPEG[: len(JPEG) // 2])
    (tmp_path / "whole.jpg").write_bytes(JPEG + b"a camera's notes")
    run = gst_npu("detect", BUNDLED_MODEL, tmp_path)
    assert "half.jpg is cut off" in run.stderr and "whole.jpg" not in run.stderr
    # GStreamer 1.22 decodes what is there, and 1.26 refuses it.
    assert (run.status == 0) == ("half.jpg" in run.stdout) and "whole.jpg" in run.stdout


@pytest.mark.parametrize(
    ("name", "muxer"),
    [("a.webm", "vp8enc ! webmmux"), ("a.avi", "jpegenc ! avimux")],
)
def test_a_cut_off_video_gets_a_warning(tmp_path, name, muxer):
    video = tmp_path / name
    source = "videotestsrc num-buffers=8 pattern=snow ! video/x-raw,format=I420,width=64,height=48"
    launch(f"{source} ! {muxer} ! filesink location={video}").succeeded()
    assert "cut off" not in gst_npu("detect", BUNDLED_MODEL, video).succeeded().stderr
    video.write_bytes(video.read_bytes()[: video.stat().st_size * 2 // 3])
    assert "may be cut off" in gst_npu("detect", BUNDLED_MODEL, video).succeeded().stderr


def jpeg_of(width, height, channels):
    at = JPEG.index(b"\xff\xc0") + 5
    return JPEG[:at] + struct.pack(">HHB", height, width, channels) + JPEG[at + 5 :]


@pytest.mark.parametrize(
    ("contents", "words"),
    [
        (jpeg_of(30000, 20000, 3), "It is 30000x20000"),
        (b"\x89PNG\r\n\x1a\n" + struct.pack(">I4sII", 13, b"IHDR", 9, 16385), "It is 9x16385"),
        (jpeg_of(640, 360, 4), "CMYK"),
    ],
    ids=["jpeg", "png", "cmyk"],
)
def test_a_picture_is_refused_by_its_header(tmp_path, contents, words):
    (tmp_path / "a.jpg").write_bytes(contents)
    assert words in refusal("detect", BUNDLED_MODEL, tmp_path)


def test_no_file_is_replaced_by_surprise(tmp_path):
    picture = shutil.copy(PICTURES[0], tmp_path)
    line = ["detect", BUNDLED_MODEL, picture, "--output"]
    assert "one of the inputs" in refusal(*line, tmp_path, "--force", status=73)
    assert (tmp_path / PICTURES[0].name).read_bytes() == PICTURES[0].read_bytes()

    gst_npu(*line, tmp_path / "out").succeeded()
    assert "--force" in refusal(*line, tmp_path / "out", status=73)
    gst_npu(*line, tmp_path / "out", "--force").succeeded()


@pytest.mark.parametrize("name", ["m.onnx", "m.modelinfo", "m.data", "named.txt", "given.txt"])
def test_force_replaces_no_file_of_the_model(tmp_path, name):
    model, labels = tmp_path / "m.onnx", tmp_path / "given.txt"
    shutil.copy(BUNDLED_MODEL, model)
    (tmp_path / "m.modelinfo").write_text("[modelinfo]\nfamily=yolov8\nlabels=named.txt\n")
    for other in ("m.data", "named.txt", "given.txt"):
        (tmp_path / other).write_text("QR code\nbarcode\nArUco marker\n")
    target = tmp_path / name
    before = target.read_bytes()
    (tmp_path / "results.jsonl").symlink_to(target)
    shutil.copy(PICTURES[0], tmp_path / "labelled.jpg")
    (tmp_path / "labelled.txt").write_text("0 0.5 0.5 0.2 0.2\n")

    for line in (
        ["compare", BUNDLED_MODEL, model, PICTURES[0], "--html", target],
        ["detect", model, PICTURES[0], "--output", tmp_path],
        ["eval", model, tmp_path, "--detections", target],
    ):
        assert "one of the inputs" in refusal(*line, "--labels", labels, "--force", status=73)
    assert target.read_bytes() == before


@pytest.mark.parametrize("contents", [b"", b"text\n" * 99, PICTURES[0].read_bytes()[:200]], ids=len)
def test_a_damaged_picture_is_named_and_passed_over(tmp_path, contents):
    (tmp_path / "a.jpg").write_bytes(contents)
    shutil.copy(PICTURES[0], tmp_path / "b.jpg")
    run = gst_npu("detect", BUNDLED_MODEL, tmp_path, "--json")
    assert run.status == 78 and f"Cannot decode {tmp_path}/a.jpg" in run.stderr
    assert [frame["file"] for frame in lines_in(run.stdout)] == [f"{tmp_path}/b.jpg"]


def test_names_stay_text(tmp_path):
    picture = shutil.copy(PICTURES[0], tmp_path / '猫 ! fakesink "%s\x1b[2J.jpg')
    assert detect(picture)[0]["file"] == str(picture)
    assert "\x1b" not in gst_npu("detect", BUNDLED_MODEL, picture).succeeded().stdout


def test_missing_inputs_are_named(tmp_path):
    assert "no pictures" in refusal("detect", BUNDLED_MODEL, tmp_path, status=66)
    assert "none.jpg" in refusal("detect", BUNDLED_MODEL, tmp_path / "none.jpg", status=66)
