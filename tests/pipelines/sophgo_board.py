"""A Sophgo board on our stand-in for its libraries and drivers. Its state outlives each process."""

import json
import subprocess
from contextlib import contextmanager

import numpy as np
import pytest

from background import running, wait_until
from launching import (
    BUILD,
    BUNDLED_MODEL,
    SOURCE,
    Run,
    environment,
    launch,
    need_backend,
    run_launcher,
    words_of,
)
from subjects import cvi_simulator
from toolbox import COMMAND

STAND_IN = BUILD / "subprojects/sophgo-stand-in"
SENSOR_FILE = SOURCE / "subprojects/sophgo-stand-in/sensor_cfg.ini"
MODEL = BUNDLED_MODEL.with_name("codes_cv181x.cvimodel")
SMALL = "video/x-raw,width=640,height=360"
FULL_RANGE = "colorimetry=1:4:0:0"


class SophgoBoard:
    sensor_size = (1920, 1080)

    def __init__(self, folder):
        if not (STAND_IN / "status").exists():
            pytest.skip("the Sophgo stand-in is not built")
        self.folder = folder
        self.state = folder / "board"
        self.state.mkdir()
        self.sensor_file = self.state / "sensor_cfg.ini"
        self.sensor_file.write_text(SENSOR_FILE.read_text())
        (self.state / "tuning").write_text("tuned")
        self.libraries = [STAND_IN]
        self.settings = {"state": self.state, "tuning": self.state / "tuning"}
        self.at_rest = None

    def with_tpu(self):
        need_backend("cvi")
        self.libraries.append(cvi_simulator()["LD_LIBRARY_PATH"])
        return self

    def seeing(self, photo, size=None):
        """The photo is fitted into the sensor's frame, between black borders."""
        width, height = size or self.sensor_size
        self.settings["picture"] = self.state / "picture.nv21"
        launch(
            f"filesrc location={photo} ! jpegdec ! videoconvert ! videoscale "
            f"! video/x-raw,format=NV21,width={width},height={height},pixel-aspect-ratio=1/1,"
            f"{FULL_RANGE} ! filesink location={self.settings['picture']}"
        ).succeeded()
        return self

    def running_a_program(self, group=0, **settings):
        """Another program runs the sensor, and gives 1280x720 on channel 0 of that group."""
        self.settings |= {"program": group, **settings}
        self.at_rest = self.status()["held"]
        return self

    def stand_in_settings(self, **more):
        return {f"SOPHGO_STAND_IN_{k.upper()}": str(v) for k, v in (self.settings | more).items()}

    def env(self, **settings):
        return self.stand_in_settings(**settings) | {
            "LD_LIBRARY_PATH": ":".join(map(str, self.libraries)),
            "GST_NPU_BOARD_LEDGER": str(self.state / "ledger"),
            "GST_NPU_SENSOR_CONFIG": str(self.sensor_file),
        }

    def program(self, name):
        return COMMAND if name == "gst-npu" else name

    def run(self, name, *arguments, **settings):
        command = [str(word) for word in (self.program(name), *arguments)]
        status, stdout, stderr = run_launcher(command, self.env(**settings))
        frames = [json.loads(line) for line in stdout.splitlines() if line.startswith('{"version')]
        return Run(status, stdout, stderr, frames)

    def launch(self, line, **settings):
        """Results that go to standard output become `frames`."""
        return self.run("gst-launch-1.0", "--no-fault", *words_of(line), **settings)

    @contextmanager
    def playing(self, line, until):
        """Kills the process with SIGKILL at the end. `until` names a count that it must raise."""
        before = self.status()[until]
        command = self.program("gst-launch-1.0"), "-q", *words_of(line)
        with running(*command, env=environment(self.env())) as process:
            wait_until(
                lambda: self.status()[until] > before or process.poll() is not None, patience_s=60
            )
            assert process.poll() is None
            yield process

    def status(self):
        printed = subprocess.check_output([STAND_IN / "status"], env=self.stand_in_settings())
        return json.loads(printed)

    def assert_is_clean(self):
        status = self.status()
        assert status["held"] == (self.at_rest or dict.fromkeys(status["held"], 0)), status
        assert status["refused"] == 0, status


def decode(path, width, height):
    """A file's frames in RGB, as stock decoders show them."""
    raw = path.with_suffix(".rgb")
    launch(
        f"filesrc location={path} ! decodebin ! videoconvert "
        f"! video/x-raw,format=RGB,width={width},height={height} ! filesink location={raw}"
    ).succeeded()
    return np.fromfile(raw, np.uint8).reshape(-1, height, width, 3).astype(int)
