"""What docs/limits.md says is refused, and that what users bring lies below it."""

import os
import shutil

import numpy as np
import pytest

import tiny_onnx
from launching import CODES, SOURCE, launch, need_backend, play_in_one_process
from toolbox import answer, gst_npu, refusal

MIB, GIB = 1 << 20, 1 << 30
DETECT = "npudetect model=tiny.onnx"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The current one. It holds a detector that finds four objects in any picture."""
    need_backend("onnxruntime")
    shutil.copy(SOURCE / "tests/data/release-0.1/tiny.onnx", tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def frame(width, height):
    caps = f"video/x-raw,format=GRAY8,width={width},height={height}"
    return f"videotestsrc num-buffers=1 pattern=black ! {caps}"


# A file's name, a command line that reads it, and its largest size.
FILES = {
    "model": ("big.onnx", "inspect big.onnx", 4 * GIB),
    "labels": ("big.txt", "inspect tiny.onnx --labels big.txt", 4 * MIB),
    "modelinfo": ("tiny.modelinfo", "inspect tiny.onnx", 4 * MIB),
    "config": ("big.conf", "run --check big.conf", 4 * MIB),
    "zones": ("big.ini", "run --check zones.conf", 4 * MIB),
    "dump": ("dump.json", "inspect .", 4 * MIB),
    "data.yaml": ("data.yaml", "eval tiny.onnx data.yaml", 4 * MIB),
    "list": ("big.txt", "eval tiny.onnx big.txt", 64 * MIB),
    "coco": ("big.json", "eval tiny.onnx big.json", 16 * GIB),
    "picture": ("big.png", "detect tiny.onnx big.png", 512 * MIB),
}


@pytest.mark.parametrize("kind", FILES)
def test_a_file_beyond_its_size_or_without_an_end_is_refused(folder, kind):
    name, line, size = FILES[kind]
    (folder / "zones.conf").write_text(
        f"[pipeline]\nlaunch=videotestsrc ! {DETECT} ! npuzones location=big.ini ! fakesink"
    )
    path = folder / name
    path.touch()
    os.truncate(path, size + 1)
    limit = f"{size // GIB} GiB" if size >= GIB else f"{size // MIB} MiB"
    assert f"larger than {limit}" in gst_npu(*line.split()).stderr

    for make in (os.mkfifo, lambda link: link.symlink_to("/dev/zero")):
        path.unlink()
        make(path)
        run = gst_npu(*line.split())
        assert run.status in (66, 78) and name in run.stderr and "Name a" in run.stderr


def test_frames_have_up_to_16384_pixels_a_side():
    for size in ((16384, 16), (16, 16384), (11648, 8736)):
        run = launch(f"{frame(*size)} ! {DETECT} resize=stretch ! {{publish}} ! fakesink")
        assert len(run.succeeded().frames[0]["objects"]) == 4
    assert "can't handle caps" in launch(f"{frame(16385, 16)} ! {DETECT} ! fakesink").output
    scaled = launch(f"{frame(16385, 16)} ! videoscale ! {DETECT} ! fakesink").succeeded()
    assert "a side" not in scaled.output


@pytest.mark.parametrize("decoder", ["jpegdec", "jpegdec ! videoconvert", "decodebin"])
def test_a_decoded_frame_that_is_too_large_is_explained(folder, decoder):
    launch(f"{frame(16400, 16)} ! jpegenc ! filesink location={folder}/wide.jpg").succeeded()
    # After an error, gst-launch-1.0 may quit before it prints the warnings that came first.
    [report] = play_in_one_process([f"filesrc location=wide.jpg ! {decoder} ! {DETECT} ! fakesink"])
    warnings = " ".join(report["warnings"])
    assert warnings.count("16400x16 are refused. Scale them to at most 16384 pixels") == 1


@pytest.mark.parametrize("converter", ["", "! videoconvert"])
def test_a_refused_format_is_named(folder, converter):
    frames = "videotestsrc num-buffers=1 ! video/x-raw,format=I422_10LE"
    launch(f"{frames} ! avenc_ffv1 ! matroskamux ! filesink location={folder}/deep.mkv").succeeded()
    source = "filesrc location=deep.mkv ! decodebin"
    [report] = play_in_one_process([f"{source} {converter} ! {DETECT} ! fakesink"])
    told = "are refused. Put videoconvert first." in " ".join(report["warnings"])
    assert told != bool(converter)


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        ([1, 3, 8193, 32], "at most 8192 pixels a side"),
        ([257, 3, 32, 32], "batch of at most 256"),
        ([3, 3, 8192, 8192], "larger than 2 GiB"),
    ],
)
def test_an_input_beyond_its_limits_is_refused(folder, shape, words):
    assert words in refusal("inspect", write_flatten(folder, shape, [shape[0], 1]), status=65)


def test_an_output_beyond_its_limit_is_refused(folder):
    model = write_flatten(folder, [1, 3, 32, 32], [1, GIB // 2 + 1])
    assert '"y"' in refusal("inspect", model, status=65)
    run = launch(f"{frame(32, 32)} ! npupreprocess ! npuinfer model={model} ! fakesink")
    assert "larger than 2 GiB" in run.error()
    answer("inspect", write_flatten(folder, [1, 3, 8192, 8192], [1, 3 * 8192 * 8192]))


def test_a_batch_counts_once_towards_the_size_of_an_output(folder):
    answer("inspect", write_flatten(folder, [32, 3, 640, 640], [32, 3 * 640 * 640]))
    model = write_flatten(folder, [32, 3, 32, 32], [32, GIB // 64 + 1])
    assert "larger than 2 GiB" in refusal("inspect", model, status=65)


def write_flatten(folder, shape, output_shape):
    return tiny_onnx.write(
        folder / "flatten.onnx",
        [tiny_onnx.node("Flatten", ["x"], "y")],
        [tiny_onnx.value("x", "float32", shape)],
        [tiny_onnx.value("y", "float32", output_shape)],
    )


def test_a_classifier_may_have_all_the_classes_of_imagenet(folder):
    scores = np.zeros((1, 21_843), np.float32)
    scores[0, -1] = 20
    tiny_onnx.write(
        folder / "many.onnx",
        [tiny_onnx.node("Identity", ["scores"], "y")],
        [tiny_onnx.value("x", "float32", [1, 3, 32, 32])],
        [tiny_onnx.value("y", "float32", scores.shape)],
        [tiny_onnx.constant("scores", scores)],
    )
    (folder / "names.txt").write_text("".join(f"kind {index}\n" for index in range(scores.size)))
    result = answer("detect", "many.onnx", CODES / "wide.jpg", "--labels", "names.txt")
    assert result["classes"][0]["label"] == "kind 21842"


def test_class_counts_and_names_beyond_their_limits_are_refused(folder):
    line = ["inspect", "tiny.onnx", "--labels", "names.txt"]
    (folder / "names.txt").write_text("a\nb\nc\n" + "é" * 2048)
    answer(*line)
    (folder / "names.txt").write_text("a\nb\nc\nd" + "é" * 2048)
    assert "more than 4096 bytes" in refusal(*line)
    (folder / "tiny.modelinfo").write_text("[modelinfo]\nclass-count=100001")
    assert "1 to 100000" in refusal("inspect", "tiny.onnx")


def test_a_list_may_be_as_long_as_cocos(folder):
    shutil.copy(CODES / "wide.jpg", folder)
    (folder / "wide.txt").write_text("0 0.5 0.5 0.1 0.1")
    (folder / "list.txt").write_text("wide.jpg\n" + "# not today\n" * 400_000)
    assert answer("eval", "tiny.onnx", "list.txt")["pictures"] == 1


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("regions=tiles tile-size=32x32", "the limit is 1023"),
        ('regions=rectangles rectangles="' + "0,0,8,8;" * 1025 + '"', "more than 1024"),
    ],
    ids=["tiles", "rectangles"],
)
def test_too_many_regions_are_refused(setting, words):
    assert words in launch(f"{frame(1920, 1080)} ! {DETECT} {setting} ! fakesink").error()


def test_too_many_keys_are_refused(folder):
    (folder / "a.conf").write_text("[a]\n" + "".join(f"key{index}=1\n" for index in range(33)))
    assert "more than 32 keys" in refusal("run", "--check", "a.conf")
