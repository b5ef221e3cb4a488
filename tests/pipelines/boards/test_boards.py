"""Each board family's example config, on stand-ins and Sophgo's simulator, and with no display."""

import json
import re
import socket
import subprocess
from contextlib import closing
from select import select

import pytest

import dpu
from hisilicon_board import HiSiliconBoard
from launching import BUILD, BUNDLED_MODEL, CODES, SOURCE
from mqtt_broker import mosquitto, whole_lines
from service import Service
from sophgo_board import MODEL, SophgoBoard
from toolbox import refusal

CODES_IN_PHOTO = {0, 1, 2}
NO_DISPLAY = {r"(kms|fbdev)sink .*": "npupublish location=results.jsonl ! fakesink"}


def example(family, model, changes):
    text = (BUILD / f"pipelines/boards/{family}.conf").read_text()
    for pattern, replacement in {r"(?m)^model = .*": f"model = {model}", **changes}.items():
        text, count = re.subn(pattern, replacement, text)
        assert count == 1, pattern
    return text


def tracks_the_codes(frames):
    return any(
        {found["class_id"] for found in frame["objects"] if "track_id" in found} == CODES_IN_PHOTO
        for frame in frames
    )


def run_until_tracked(folder, config, env, also=lambda: True):
    def frames():
        return map(json.loads, whole_lines(folder / "results.jsonl"))

    with closing(Service(folder)) as service:
        service.start(config, **env).wait_until(lambda: tracks_the_codes(frames()) and also())
        service.process.terminate()
        assert service.process.wait() == 0, service.log()


def test_amd(tmp_path):
    photo = f"multifilesrc location={CODES}/landscape.jpg caps=image/jpeg,framerate=10/1 ! jpegdec"
    changes = {
        "v4l2src name=camera io-mode=dmabuf": f"{photo} ! videoconvert ! identity sync=true",
        "width=1280,height=720": "width=640,height=480",
        r"\[camera\]\n.*": "",
    }
    env = dpu.vart()
    config = example("amd", dpu.codes_xmodel(tmp_path), changes | NO_DISPLAY)
    run_until_tracked(tmp_path, config, env)


def test_amd_with_another_kmssink_is_told_what_to_install(tmp_path):
    about = subprocess.run(["gst-inspect-1.0", "kmssink"], capture_output=True, text=True)
    if about.returncode != 0 or "fullscreen-overlay" in about.stdout:
        pytest.skip("this needs GStreamer's own kmssink")
    config = tmp_path / "amd.conf"
    config.write_text(example("amd", BUNDLED_MODEL, {}))
    assert "Install AMD's GStreamer" in refusal("run", "--check", config, status=78)


def test_amds_page_has_the_line_of_its_config():
    def links(text):
        line = re.search(r"v4l2src .*", text.replace("\\\n", ""))[0]
        return re.sub(r" (name|model)=\S+", "", line).split()

    page = links((SOURCE / "docs/boards/amd.md").read_text())
    assert page == links((BUILD / "pipelines/boards/amd.conf").read_text())
    assert not {"videoconvert", "videoscale"} & set(page)


def test_hisilicon(tmp_path):
    board = HiSiliconBoard(tmp_path).seeing(CODES / "landscape.jpg", (640, 480))
    with socket.socket(type=socket.SOCK_DGRAM) as viewer:
        viewer.bind(("127.0.0.1", 0))
        changes = {"port = 5000": f"port = {viewer.getsockname()[1]}"}
        config = example("hisilicon", board.codes_model(), changes)
        run_until_tracked(tmp_path, config, board.env(), lambda: select([viewer], [], [], 0)[0])
    board.assert_is_clean()


def test_sophgo(tmp_path):
    board = SophgoBoard(tmp_path).with_tpu().seeing(CODES / "landscape.jpg")
    with mosquitto(tmp_path) as broker:
        broker.start()
        broker.subscribe()
        changes = {
            "broker = .*": f"broker = {broker.url}\ntopic = duo",
            # Without the sensor's black borders, the model sees the smallest code too.
            "requests=1": "requests=1 resize=crop",
        }
        config = example("sophgo", MODEL, changes)
        run_until_tracked(
            tmp_path,
            config,
            board.env(),
            lambda: tracks_the_codes(broker.received("results", "duo")),
        )
    board.assert_is_clean()
