"""Finds objects in a video. Shows them in a window, or with no display writes a video."""

import argparse
import fcntl
import os
import re
import shlex
import shutil
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from download import DownloadError, Pinned, fetch
from launch import Element, Launch, setting
from tally import Tally

SCRIPTS = Path(__file__).resolve().parent
ROOT = SCRIPTS.parents[1]
BUILD = ROOT / "build"
BUNDLED_MODEL = ROOT / "pipelines/models/codes.onnx"
BUNDLED_CLIP = ROOT / "pipelines/media/codes.webm"
STREET_CLIP = Path("/usr/share/doc/opencv-doc/examples/data/vtest.avi")

YOLOX = Pinned(3_659_407, "c789161ed43c8269fcd4e67c67eeeb4e80c622da2eb296a20bc6007bd18a0b7d")
YOLOX_URLS = (
    "https://github.com/Megvii-BaseDetection/YOLOX/releases/download/0.1.1rc0/yolox_nano.onnx",
    "https://huggingface.co/hr16/yolox-onnx/resolve/main/yolox_nano.onnx",
)
SECONDS_PER_URL = 5
CPU_MODELS = (".onnx", ".weights", ".cfg", ".caffemodel", ".prototxt")

RESULTS, VIDEO, STILL = "results.jsonl", "annotated.webm", "still.jpg"

VIDIOC_QUERYCAP = 0x80685600
V4L2_CAP_CAPTURE = 0x1 | 0x1000  # One plane or several.
V4L2_CAP_OUTPUT = 0x2 | 0x2000


class DemoError(Exception):
    pass


def say(text: str) -> None:
    print(text, flush=True)


def is_uri(text: str) -> bool:
    return re.match(r"[a-zA-Z][a-zA-Z0-9+.-]*://", text) is not None


def is_camera(device: Path) -> bool:
    """Codecs, scalers and a webcam's metadata are /dev/videoN too."""
    try:
        with device.open("rb", buffering=0) as file:
            capability = fcntl.ioctl(file, VIDIOC_QUERYCAP, bytes(104))
    except OSError:
        return False
    (device_caps,) = struct.unpack_from("I", capability, 88)
    return bool(device_caps & V4L2_CAP_CAPTURE) and not device_caps & V4L2_CAP_OUTPUT


def find_camera() -> Path | None:
    devices = sorted(Path("/dev").glob("video[0-9]*"), key=lambda path: (len(path.name), path))
    return next(filter(is_camera, devices), None)


def check_file(option: str, name: str) -> Path:
    # Links stay as they are: the model's .modelinfo and labels lie beside the name given.
    path = Path(name).absolute()
    if not name or not os.path.exists(path):
        raise DemoError(f"{option}: there is no file '{name}'")
    # Bytes that are not UTF-8, or a backslash that would escape the closing quote.
    if re.search(r"[\udc80-\udcff]|\\$", str(path)):
        raise DemoError(f"{option}: gst-launch-1.0 cannot take this name; rename {name!r}")
    if path.is_dir():
        raise DemoError(f"{option}: '{name}' is a folder, not a file")
    if not os.access(path, os.R_OK):
        raise DemoError(f"{option}: no permission to read '{name}'")
    if path.is_file() and path.stat().st_size == 0:
        raise DemoError(f"{option}: '{name}' is empty")
    return path


def check_model(name: str) -> Path:
    path = check_file("--model", name)
    if path.suffix.lower() in (".pt", ".pth"):
        raise DemoError(
            f"--model: '{name}' is a PyTorch file. Export it to ONNX first; with Ultralytics:\n"
            f"yolo export model={shlex.quote(name)} format=onnx"
        )
    return path


def check_input(name: str, output: Path) -> str:
    if is_uri(name):
        return name
    path = check_file("--input", name)
    if path.is_char_device() and not is_camera(path):
        raise DemoError(f"--input: '{name}' is not a camera")
    if path.resolve() in [(output / written).resolve() for written in (RESULTS, VIDEO, STILL)]:
        raise DemoError(f"--input: the demo overwrites '{name}'; choose another --output")
    return str(path)


def default_model(cache: Path, has_input: bool) -> Path:
    path = cache / "yolox_nano.onnx"
    urls = os.environ.get("GST_NPU_DEMO_URLS", " ".join(YOLOX_URLS)).split()
    if not has_input and not STREET_CLIP.exists():
        say("There is no camera, and no street clip from the package opencv-doc.")
    else:
        try:
            fetch(path, YOLOX, urls, SECONDS_PER_URL)
            return path
        except DownloadError as error:
            say(f"YOLOX-Nano cannot be had ({error}).")
            say(f"To use it, save {YOLOX_URLS[0]} as {path}.")
    say("Using the bundled model instead. It finds only QR codes, barcodes and ArUco markers.")
    return BUNDLED_MODEL


def default_clip(model: Path) -> Path:
    if model.resolve().parent != BUNDLED_MODEL.parent and STREET_CLIP.exists():
        return STREET_CLIP
    say("Using the bundled clip, which shows generated codes.")
    return BUNDLED_CLIP


def find_display() -> str | None:
    """Tries each sink, because autovideosink discards the video in silence when none works."""
    sinks = {"waylandsink": "WAYLAND_DISPLAY", "xvimagesink": "DISPLAY", "ximagesink": "DISPLAY"}
    for sink, variable in sinks.items():
        if os.environ.get(variable) and Launch([["fakesrc", "num-buffers=0"], [sink]]).succeeds(10):
            return sink
    return None


def is_live(source: str) -> bool:
    return re.match(r"(rtsps?|rtmps?|udp|srt|v4l2)://", source) is not None or (
        not is_uri(source) and Path(source).is_char_device()
    )


def exif_reader(path: str) -> list[Element]:
    """Only jpegparse reads which way up a photo is, and decodebin need not use it."""
    if Path(path).suffix.lower() not in (".jpg", ".jpeg"):
        return []
    lookup = subprocess.run(["gst-inspect-1.0", "--exists", "jpegparse"], check=False)
    return [["jpegparse"]] if lookup.returncode == 0 else []


def pipeline(source: str, model: Path, display: str | None, output: Path) -> list[Element]:
    if is_uri(source):
        head = [["uridecodebin", setting("uri", source)]]
    elif is_live(source):
        head = [["v4l2src", setting("device", source)], ["decodebin"]]
    else:
        head = [["filesrc", setting("location", source)], *exif_reader(source), ["decodebin"]]
    # With a slow model every frame is late, and by default a sink drops those.
    sink = [display, "max-lateness=-1", "qos=false"] if display else []
    if is_live(source):
        sink.append("sync=false")
    encoder = ["vp8enc", "deadline=1", "cpu-used=8", "target-bitrate=0", "max-quantizer=20"]
    recorder = [encoder, ["webmmux"], ["filesink", setting("location", output / VIDEO)]]
    return [
        *head,
        ["videoconvert"],
        # The model needs no such help, but these sinks and WebM ignore a phone's orientation tag.
        ["videoflip", "video-direction=auto"],
        ["npupreprocess"],
        ["npuinfer", setting("model", model), *(["live=true"] if is_live(source) else [])],
        ["npudecode"],
        ["npupublish", setting("location", output / RESULTS)],
        ["npuoverlay"],
        ["videoconvert"],
        *([sink] if display else recorder),
    ]


def write_still(output: Path, frame: int) -> None:
    # A few damaged frames can follow identity's EOS, so the last picture is not the one to keep.
    elements = [
        ["filesrc", setting("location", output / VIDEO)],
        ["decodebin"],
        ["identity", f"eos-after={frame + 2}"],
        ["videoconvert"],
        ["jpegenc", "quality=90"],
        ["multifilesink", "location=%d.jpg"],
    ]
    with tempfile.TemporaryDirectory(dir=output) as folder:
        picture = Path(folder, f"{frame}.jpg")
        if Launch(elements).succeeds(60, picture.parent) and picture.exists():
            picture.replace(output / STILL)


def move_files(origin: Path, destination: Path) -> None:
    for name in (RESULTS, VIDEO, STILL):
        if (origin / name).is_file():
            (origin / name).replace(destination / name)


@contextmanager
def cleared(output: Path) -> Iterator[None]:
    """The files of an earlier run come back if this one gives no results."""
    try:
        output.mkdir(parents=True, exist_ok=True)
        earlier = tempfile.TemporaryDirectory(prefix="earlier-", dir=output)
        move_files(output, Path(earlier.name))
    except OSError as error:
        raise DemoError(f"cannot write to {output}: {error.strerror}") from None
    with earlier:
        try:
            yield
        finally:
            results = output / RESULTS
            if not results.is_file() or results.stat().st_size == 0:
                move_files(Path(earlier.name), output)


def advice_for(error: str) -> str:
    if "Cannot find libonnxruntime" not in error:
        return ""
    return "\n\nThis model needs ONNX Runtime, which the demo installs once it has a network."


def play(source: str, model: Path, output: Path) -> None:
    display = find_display()
    launch = Launch(pipeline(source, model, display, output), BUILD / "gst")
    say(f"Model:    {model}\nInput:    {source}")
    say(
        "Ctrl-C stops." if display else "There is no display, so this writes a video. Ctrl-C stops."
    )
    if not display:
        say("To watch it live in a browser instead, add --view.")

    tally = Tally(output / RESULTS)

    def poll() -> None:
        before = tally.frames
        tally.update()
        if tally.frames != before and sys.stdout.isatty():
            print(f"\rFrame {tally.frames}", end="", flush=True)

    def tell(note: str) -> None:
        say(f"\n{note}" if tally.frames and sys.stdout.isatty() else note)

    error = launch.run(poll, tell)
    say("")
    if error:
        raise DemoError(
            f"cannot run {model.name} on {source}\n{error}\n\n"
            f"Launch line:\n{launch}{advice_for(error)}"
        )

    if not display and tally.frames:
        write_still(output, tally.busiest_frame)
    for title, name in (("Video:", VIDEO), ("Still:", STILL), ("Results:", RESULTS)):
        if tally.frames and (output / name).exists():
            say(f"{title:10}{output / name}")
    say(f"Frames:   {tally.frames}\nSpeed:    {tally.rate()}\nObjects:  {tally.objects()}")
    say(f"Launch line:\n{launch}")


def view(source: str, model: Path, listen: str) -> None:
    command = str(BUILD / "tools/gst-npu/gst-npu")
    say(f"Model:    {model}\nInput:    {source}")
    say("From another machine, forward the port first: ssh -L PORT:localhost:PORT THIS-MACHINE")
    os.environ["GST_PLUGIN_PATH"] = str(BUILD / "gst")
    os.execv(command, [command, "view", "--listen", listen, str(model), source])


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run demo", description=__doc__)
    parser.add_argument("--model", metavar="M", help="a model (default: YOLOX-Nano)")
    parser.add_argument(
        "--input", metavar="FILE|/dev/videoN|URI", help="(default: a camera, else a sample clip)"
    )
    parser.add_argument(
        "--output",
        metavar="FOLDER",
        type=Path,
        default=BUILD / "demo",
        help="(default: build/demo)",
    )
    parser.add_argument(
        "--view",
        metavar="PORT",
        nargs="?",
        const="8080",
        help="show it in a browser, on this port (default: 8080)",
    )
    parser.add_argument("--no-build", action="store_true", help="install and build nothing")
    parser.add_argument("--cache", type=Path, required=True, help=argparse.SUPPRESS)
    return parser.parse_args()


def demo(options: argparse.Namespace) -> None:
    output = options.output.absolute()
    model = None if options.model is None else check_model(options.model)
    source = find_camera() if options.input is None else check_input(options.input, output)

    if not options.no_build:
        subprocess.run([SCRIPTS / "install-packages", "demo"], check=True)
        needs_more = options.view or (model and model.suffix.lower() not in CPU_MODELS)
        subprocess.run([SCRIPTS / "build", *([] if needs_more else ["demo"])], check=True)
    if not shutil.which("gst-launch-1.0"):
        raise DemoError("the demo needs gst-launch-1.0, from the package gstreamer1.0-tools")

    model = model or default_model(options.cache, has_input=source is not None)
    source = str(source or default_clip(model))
    if options.view:
        view(source, model, options.view)
    with cleared(output):
        play(source, model, output)


def main() -> int:
    try:
        demo(parse_arguments())
    except DemoError as error:
        print(f"run: {error}", file=sys.stderr)
        return 1
    except subprocess.CalledProcessError as error:
        return error.returncode
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
