"""What gst-npu run does to the files of filesink, multifilesink and splitmuxsink."""

import os

import pytest

from cameras import BALL, RtspCamera
from launching import BUNDLED_MODEL
from service import CAMERA, CLIP, config, example, frames_in, lines_in, with_keys

FPS = 10


def ring(seconds, files, folder="."):
    return (
        f"splitmuxsink muxer=matroskamux location={folder}/clip-%03d.mkv max-files={files} "
        f"max-size-time={seconds}000000000"
    )


def old_clips(folder, count, name="clip-%03d.mkv"):
    """Oldest first."""
    clips = [folder / (name % number) for number in range(count)]
    for age, clip in enumerate(clips):
        clip.write_text("earlier")
        os.utime(clip, (age, age))
    return clips


def is_old(clip):
    return clip.exists() and clip.read_bytes() == b"earlier"


def new_frames(folder):
    return [frames_in(clip, "matroskademux") for clip in folder.glob("clip-*") if not is_old(clip)]


@pytest.mark.parametrize(
    ("sink", "earlier", "written"),
    [
        ("filesink location=a.jpg", ["a.jpg", "a-0007.jpg"], ["a-0008.jpg"]),
        (
            "multifilesink location=a%02d.jpg",
            ["a00.jpg", "a05.jpg"],
            ["a06.jpg", "a07.jpg", "a08.jpg"],
        ),
        ("multifilesink location=a%.3d.jpg", ["a000.jpg"], ["a001.jpg", "a002.jpg", "a003.jpg"]),
        ("splitmuxsink muxer=qtmux location=a%d.mov", ["a0.mov", "a9.mov"], ["a10.mov"]),
        ("splitmuxsink muxer=qtmux location=a.mov", ["a.mov", "a-0000.mov"], ["a-0001.mov"]),
    ],
)
def test_keeps_earlier_recordings(service, tmp_path, sink, earlier, written):
    for name in earlier:
        (tmp_path / name).write_text("earlier")
    assert service.start(config(CLIP, f"jpegenc ! {sink}")).exit_status() == 0, service.log()
    changed = [path.name for path in tmp_path.glob("a*") if path.read_bytes() != b"earlier"]
    assert sorted(changed) == written


@pytest.mark.parametrize("pattern", ["a%3d.jpg", "a%%%d.jpg", "a%s.jpg"])
def test_refuses_a_file_pattern_that_it_cannot_follow(service, pattern):
    text = config(CLIP, f"jpegenc ! multifilesink location={pattern}")
    assert service.start(text).exit_status() == 78
    assert f"{pattern} could replace earlier recordings" in service.log()


def test_the_recording_example_goes_on_with_its_ring(service, tmp_path):
    clips = old_clips(tmp_path, 3, "clip-%03d.webm")
    os.utime(clips[0])
    text = example("recording").replace("v4l2src", "videotestsrc").replace("device", "num-buffers")
    text = with_keys(text, num_buffers=15, model=BUNDLED_MODEL, max_files=3, max_size_time=10**9)
    for kept in ([True, True, True], [True, False, True]):
        assert service.start(text).exit_status() == 0, service.log()
        assert list(map(is_old, clips)) == kept
    assert frames_in(tmp_path / "clip-003.webm", "matroskademux") == 15


def test_a_steady_ring_has_max_files_clips_with_the_latest_frames(service, tmp_path):
    source = f"videotestsrc num-buffers=95 ! video/x-raw,width=160,height=120,framerate={FPS}/1"
    assert service.start(config(source, f"jpegenc ! {ring(1, 4)}")).exit_status() == 0
    assert sorted(clip.name for clip in tmp_path.glob("clip-*")) == [
        f"clip-00{number}.mkv" for number in range(4)
    ]
    assert sorted(new_frames(tmp_path)) == [5, 10, 10, 10]
    assert "WARNING" not in service.log()


@pytest.mark.parametrize("drops", [8, pytest.param(150, marks=pytest.mark.long)])
def test_a_flapping_camera_replaces_old_footage_only_with_as_much(service, tmp_path, drops):
    seconds = 2 if drops < 100 else 20
    clips = old_clips(tmp_path, 10)
    with RtspCamera(BALL, hangs_up_after=0.6) as camera:
        service.start(config(f"{camera.source} ! decodebin", f"jpegenc ! {ring(seconds, 10)}"))
        for count in range(drops):
            service.wait_for_log("Trying again", count + 1)
        service.stop()
    frames = new_frames(tmp_path)
    assert all(frames)
    gone = [clip for clip in clips if not is_old(clip)]
    assert gone == clips[: len(gone)]
    # A frame more for each clip, whose last frame lasts for a while too.
    assert sum(frames) // (seconds * FPS) - 1 <= len(gone)
    assert len(gone) * seconds * FPS <= sum(frames) + len(frames)


def test_restarts_on_a_full_disk_leave_the_ring_whole(service, disk):
    clips = old_clips(disk.path, 5)
    for _ in range(6):
        disk.fill()
        text = config(CLIP.replace("160", "1600"), f"jpegenc ! {ring(10, 5, 'disk')}")
        assert service.start(text).exit_status() == 0, service.log()
        assert "No space left on device" in service.log()
    assert list(map(is_old, clips[1:])) == [True] * 4
    assert all(clip.stat().st_size for clip in disk.path.glob("clip-*"))


def test_a_full_disk_stops_neither_the_camera_nor_costs_a_line(service, disk):
    sink = f"npupublish location=disk/out.jsonl ! jpegenc ! {ring(600, 5, 'disk')}"
    service.start(config(CAMERA, sink)).wait_for_results()
    disk.fill()
    service.wait_for_log("Nothing is recorded until there is room.")
    service.wait_for_log("New lines wait until there is room.")
    disk.free()
    service.wait_for_log("Recording again.")
    service.wait_for_log("has room again. 0 lines were dropped.")
    service.stop()
    frames = [line["frame"] for line in lines_in(disk.path / "out.jsonl")]
    assert frames == list(range(len(frames)))
    assert frames_in(disk.path / "clip-001.mkv", "matroskademux") > 0


def test_max_files_of_multifilesink_holds_across_connections(service, tmp_path):
    sink = "jpegenc ! multifilesink location=a%03d.jpg max-files=5"
    service.start(config(f"{CAMERA} ! identity eos-after=4", sink)).wait_for_log("Trying again", 4)
    service.stop()
    numbers = sorted(int(path.stem[1:]) for path in tmp_path.glob("a*.jpg"))
    assert numbers[0] > 5
    assert numbers == list(range(numbers[0], numbers[0] + 5))


def test_kills_while_the_camera_is_away_pile_up_no_files(service, tmp_path):
    source = "udpsrc address=127.0.0.1 port=0 caps=image/jpeg ! jpegdec"
    (tmp_path / "out.mkv").write_text("earlier")
    for _ in range(3):
        service.start(config(source, "jpegenc ! matroskamux ! filesink location=out.mkv"))
        service.wait_until((tmp_path / "out-0001.mkv").exists)
        service.kill()
    assert sorted(path.name for path in tmp_path.glob("out*")) == ["out-0001.mkv", "out.mkv"]
