"""What phones record: pictures that lie on their side or are mirrored, and 10-bit samples."""

import numpy as np
import pytest

import tiny_onnx
from fixed_models import fixed_model, mask_model, oriented_model, pose_model
from launching import CODES, SOURCE, Run, iou, launch, need_backend, quoted, run_launcher
from masks import pixels_of
from test_privacy import is_blocks
from toolbox import answer, with_orientation

# In the order of EXIF's numbers. "flip" is left for right, and comes before a clockwise rotation.
TAGS = [
    *("rotate-0", "flip-rotate-0", "rotate-180", "flip-rotate-180"),
    *("flip-rotate-270", "rotate-90", "flip-rotate-90", "rotate-270"),
]
YOLOX = "cpu/yolox_nano.onnx"


def quarters_of(tag):
    return int(tag.rpartition("-")[2]) // 90


def as_viewed(stored, tag):
    return np.rot90(stored[:, ::-1] if tag.startswith("flip") else stored, -quarters_of(tag))


def as_stored(viewed, tag):
    turned = np.rot90(viewed, quarters_of(tag))
    return turned[:, ::-1] if tag.startswith("flip") else turned


def points_as_viewed(points, frame, tag):
    x, y = np.array(points, float).reshape(-1, 2).T
    width, height = frame["width"], frame["height"]
    if tag.startswith("flip"):
        x = width - x
    for _ in range(quarters_of(tag)):
        x, y, width, height = height - y, x, height, width
    return np.stack([x, y], 1)


def box_as_viewed(box, frame, tag):
    corners = points_as_viewed(box, frame, tag)
    return [*corners.min(0), *corners.max(0)]


def run_tagged(viewed, tag, line, folder):
    """The results of an RGB picture that is stored as `tag` says, and the output as viewed."""
    stored = as_stored(viewed, tag)
    stored.tofile(folder / "in.rgb")
    run = launch(
        f"filesrc location={quoted(folder / 'in.rgb')} "
        f"! rawvideoparse format=rgb width={stored.shape[1]} height={stored.shape[0]} "
        f"! taginject tags=image-orientation={tag} ! {line} "
        f"! filesink location={quoted(folder / 'out.rgb')}"
    )
    [frame] = run.succeeded().frames
    return frame, as_viewed(np.fromfile(folder / "out.rgb", np.uint8).reshape(stored.shape), tag)


def found_in_each_turn(model, folder):
    """The tag, the frame and the one object, for a black picture of 128x64."""
    line = f"npudetect model={quoted(model)} ! {{publish}} masks=true"
    for tag in TAGS:
        frame, _ = run_tagged(np.zeros((64, 128, 3), np.uint8), tag, line, folder)
        [found] = frame["objects"]
        yield tag, frame, found


def test_masks_lie_on_the_stored_frame(tmp_path):
    expected = np.zeros((64, 128))
    expected[16:48, 16:64] = 1
    for tag, frame, found in found_in_each_turn(mask_model(tmp_path), tmp_path):
        assert box_as_viewed(found["box"], frame, tag) == [16, 16, 112, 48], tag
        assert np.array_equal(as_viewed(pixels_of(found["mask"], frame), tag), expected), tag


def test_keypoints_lie_on_the_stored_frame(tmp_path):
    for tag, frame, found in found_in_each_turn(pose_model(tmp_path), tmp_path):
        points = points_as_viewed(np.array(found["keypoints"])[:, :2], frame, tag)
        assert points.tolist() == [[40, 28], [88, 40]], tag


def test_corners_lie_on_the_stored_frame_and_stay_clockwise(tmp_path):
    for tag, frame, found in found_in_each_turn(oriented_model(tmp_path), tmp_path):
        corners = points_as_viewed(found["corners"], frame, tag).tolist()
        assert sorted(corners) == [[42, 28], [54, 12], [74, 52], [86, 36]], tag
        (ax, ay), (bx, by) = np.diff(found["corners"], axis=0)[:2]
        assert ax * by - ay * bx > 0, tag


@pytest.mark.parametrize("resize", ["letterbox", "crop"])
def test_class_maps_and_text_are_as_on_an_upright_picture(tmp_path, resize):
    need_backend("onnxruntime")
    # What it gives depends on the place in its input, so a turn that is left out would show.
    bias = np.zeros((1, 3, 32, 32), np.float32)
    bias[0, 2, :14, :9] = 1000
    model = tiny_onnx.write(
        tmp_path / "colours.onnx",
        [tiny_onnx.node("Add", ["x", "bias"], "y")],
        [tiny_onnx.value("x", "float32", bias.shape)],
        [tiny_onnx.value("y", "float32", bias.shape)],
        [tiny_onnx.constant("bias", bias)],
    )
    classes = np.zeros((64, 128), np.uint8)
    classes[32:, 80:] = 1
    picture = np.eye(3, dtype=np.uint8)[classes] * 200
    line = (
        f"npupreprocess resize={resize} ! npuinfer model={quoted(model)} ! npusegdecode "
        f"! npudetect model={quoted(mask_model(tmp_path))} ! {{publish}} masks=true ! npuoverlay"
    )
    seen = []
    for tag in TAGS:
        frame, drawn = run_tagged(picture, tag, line, tmp_path)
        seen.append((as_viewed(pixels_of(frame["segmentations"][0]["mask"], frame), tag), drawn))
        assert set(np.unique(seen[0][0])) == {0, 1, 2}
        assert all(map(np.array_equal, seen[-1], seen[0])), tag


def hide_with_the_script(model, classes, source, output):
    sink = ["videoconvert", "!", "video/x-raw,format=GRAY8", "!", "filesink", f"location={output}"]
    script = SOURCE / "pipelines/privacy.sh"
    Run(*run_launcher([script, model, classes, source, *sink]), []).succeeded()
    return np.fromfile(output, np.uint8)


@pytest.mark.parametrize("tag", TAGS)
def test_the_privacy_script_follows_the_exif_of_a_photo(tmp_path, tag):
    if run_launcher(["gst-inspect-1.0", "--exists", "jpegparse"])[0] != 0:
        pytest.skip("jpegparse is not installed")
    jpeg = (CODES / "landscape.jpg").read_bytes()
    (tmp_path / "plain").write_bytes(jpeg)
    (tmp_path / "photo").write_bytes(with_orientation(jpeg, TAGS.index(tag) + 1))
    # Whichever way up the photo is, this box is 100 to 260 pixels from its top or its left.
    model = fixed_model(tmp_path, [[10, 10, 26, 26, 0.9, 0]])

    stored = hide_with_the_script(model, "1", tmp_path / "plain", tmp_path / "out")
    viewed = as_viewed(stored.reshape(480, 640), tag)
    hidden = hide_with_the_script(model, "0", tmp_path / "photo", tmp_path / "out")
    hidden = hidden.reshape(viewed.shape)
    assert is_blocks(hidden[100:180, 100:180]) and not is_blocks(viewed[100:180, 100:180])
    assert np.abs(hidden[300:].astype(int) - viewed[300:]).mean() < 1


def readme_line(video, model, folder, before="", overlay=""):
    """The first frame's results, and that frame as it leaves, in grey."""
    run = launch(
        f"filesrc location={quoted(video)} ! decodebin {before} ! npupreprocess "
        f"! npuinfer model={quoted(model)} ! npuyolodecode ! {{publish}} ! npuoverlay {overlay} "
        f"! videoconvert ! video/x-raw,format=GRAY8 ! filesink location={quoted(folder / 'out')}"
    )
    frame = run.succeeded().frames[0]
    shape = frame["height"], frame["width"]
    return frame, np.fromfile(folder / "out", np.uint8).reshape(-1, *shape)[0]


def boxes_of(label, frame):
    return [found["box"] for found in frame["objects"] if found["label"] == label]


def is_hidden(box, picture):
    left, top, right, bottom = map(round, box)
    return is_blocks(picture[top:bottom, left:right])


@pytest.mark.parametrize("before", ["", "! videoflip video-direction=auto"])
def test_the_people_in_a_portrait_video_are_found_and_hidden(cpu, data, tmp_path, before):
    video, model = data / "video/phone_portrait.mp4", data / YOLOX
    people = boxes_of("person", answer("detect", model, video, "--frames", 1))
    assert len(people) >= 3

    options = "pixelate=person show-boxes=false"
    frame, picture = readme_line(video, model, tmp_path, before, options)
    tag = "rotate-0" if before else "rotate-90"
    found = [box_as_viewed(box, frame, tag) for box in boxes_of("person", frame)]
    assert len(found) == len(people)
    for person in people:
        assert max(iou(person, box) for box in found) > 0.98
        assert is_hidden(person, as_viewed(picture, tag))
    assert not is_hidden([0, 0, 816, 200], as_viewed(picture, tag))


@pytest.mark.parametrize("before", ["", "! videoconvert ! video/x-raw,format=P010_10LE"])
def test_the_dog_in_a_ten_bit_video_is_found_drawn_and_hidden(cpu, data, tmp_path, before):
    video, model = data / "video/hevc_10bit.mp4", data / YOLOX
    eight_bits = "! videoconvert dither=none ! video/x-raw,format=I420"
    [dog] = boxes_of("dog", readme_line(video, model, tmp_path, eight_bits)[0])
    _, bare = readme_line(video, model, tmp_path, before, "show-boxes=false")
    assert not is_hidden(dog, bare)

    frame, drawn = readme_line(video, model, tmp_path, before)
    [found] = boxes_of("dog", frame)
    assert iou(found, dog) > 0.97
    left, top, _, bottom = map(round, found)
    edge = np.s_[top + 30 : bottom - 30, left - 1 : left + 3]
    assert np.ptp(drawn[edge], axis=0).min() <= 2 < np.ptp(bare[edge], axis=0).min()

    _, hidden = readme_line(video, model, tmp_path, before, "pixelate=dog show-boxes=false")
    assert is_hidden(dog, hidden // 8)
