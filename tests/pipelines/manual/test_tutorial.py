"""Follows docs/tutorial.md as a reader would, with the page's own commands and files."""

import json
import re
import signal
from contextlib import ExitStack, contextmanager
from urllib.request import ProxyHandler, build_opener

import pytest

from background import PATIENCE_S, running, wait_until
from launching import BUNDLED_MODEL
from markdown_pages import DOCS, PORT, Reader, is_as_shown, steps_of
from page import need_http
from service import events_in, lines_in

STEPS = steps_of(DOCS / "tutorial.md")
SERVICE = "gst-npu run counter.conf\n"


class TutorialReader(Reader):
    @contextmanager
    def serving(self, step):
        log = self.root / "log"
        with (
            log.open("w") as file,
            running(*step.text.split(), cwd=self.folder, env=self.env, stderr=file) as service,
        ):
            wait_until(
                lambda: "flowing" in log.read_text() or service.poll() is not None, log.read_text
            )
            assert service.poll() is None, log.read_text()
            self.port = re.search(r"http://127\.0\.0\.1:(\d+)", log.read_text())[1]
            assert set(self.adapted(step.output).splitlines()) <= set(log.read_text().splitlines())
            yield
            service.send_signal(signal.SIGINT)
            assert service.wait(PATIENCE_S) == 0, log.read_text()

    def get(self, path):
        with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{self.port}{path}") as answer:
            return answer.read().decode()

    def crossings(self):
        [pipeline] = json.loads(self.get("/api/pipelines"))["pipelines"]
        return sum(zone["in"] + zone["out"] for zone in pipeline["zones"])


def test_each_step_gives_what_the_page_shows(tmp_path, cpu):
    need_http()
    reader = TutorialReader(tmp_path)
    with ExitStack() as first_terminal:
        for step in STEPS:
            if not step.text.startswith("curl"):
                first_terminal.close()
            if step.text == SERVICE:
                first_terminal.enter_context(reader.serving(step))
                assert "<html" in reader.get("/")
                wait_until(reader.crossings)
            else:
                reader.follow(step)

    for drawn in ("boxes.jpg", "tracks.webm"):
        assert (reader.folder / drawn).stat().st_size > 10_000
    assert f"model = {tmp_path}/opt/" in (tmp_path / "etc/gst-npu/counter.conf").read_text()

    counted = len(events_in(lines_in(reader.folder / "events.jsonl")))
    with reader.serving(next(step for step in STEPS if step.text == SERVICE)):
        assert reader.crossings() >= counted > 0


def test_the_config_for_a_real_camera_is_sound(service):
    need_http()
    [config] = [step.text for step in STEPS if step.file == "people.conf"]
    for theirs, ours in {"yolov8n.onnx": BUNDLED_MODEL, "person": "barcode", PORT: 0}.items():
        assert theirs in config
        config = config.replace(theirs, str(ours))
    assert service.start(config, "--check").exit_status() == 0, service.log()


@pytest.mark.parametrize("printed", ["a 3 0.90", "b 2 0.90", "a 2 0.80", "a 2 0.90 more"])
def test_other_output_does_not_pass_for_the_pages(printed):
    assert is_as_shown("a\n2 0.91", "a 2 0.90")
    assert not is_as_shown(printed, "a 2 0.90")
