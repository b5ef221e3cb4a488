"""A board on our stand-in for its libraries and drivers. Its state outlives each process."""

import json
from contextlib import contextmanager

import numpy as np
import pytest

from background import running, wait_until
from launching import BUILD, Run, environment, launch, run_launcher, words_of
from toolbox import COMMAND

FULL_RANGE = "colorimetry=1:4:0:0"


class StandInBoard:
    """`settings` are the stand-in's variables, in lower case and without their prefix."""

    family: str
    sensor_size: tuple[int, int]

    def __init__(self, folder):
        self.stand_in = BUILD / f"subprojects/{self.family}-stand-in"
        if not (self.stand_in / "status").exists():
            pytest.skip(f"the stand-in for {self.family} is not built")
        self.folder = folder
        self.state = folder / "board"
        self.state.mkdir()
        self.libraries = [self.stand_in]
        self.settings = {"state": self.state}

    def seeing(self, photo, size=None, colors=FULL_RANGE):
        """The photo is fitted into the sensor's frame, between black borders."""
        width, height = size or self.sensor_size
        self.settings["picture"] = self.state / "picture.nv21"
        launch(
            f"filesrc location={photo} ! jpegdec ! videoconvert ! videoscale "
            f"! video/x-raw,format=NV21,width={width},height={height},pixel-aspect-ratio=1/1,"
            f"{colors} ! filesink location={self.settings['picture']}"
        ).succeeded()
        return self

    def stand_in_settings(self, **more):
        settings = self.settings | more
        return {f"{self.family}_stand_in_{k}".upper(): str(v) for k, v in settings.items()}

    def env(self, **settings):
        return self.stand_in_settings(**settings) | {
            "LD_LIBRARY_PATH": ":".join(map(str, self.libraries)),
            "GST_NPU_BOARD_LEDGER": str(self.state / "ledger"),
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
        """Kills the process with SIGKILL at the end. `until` names the counts it must raise."""
        before = self.status()

        def has_risen():
            return all(self.status()[count] > before[count] for count in until.split())

        command = self.program("gst-launch-1.0"), "-q", *words_of(line)
        with running(*command, env=environment(self.env())) as process:
            wait_until(lambda: has_risen() or process.poll() is not None, patience_s=60)
            assert process.poll() is None
            yield process

    def status(self):
        raise NotImplementedError


def decode(path, width, height):
    """A file's frames in RGB, as stock decoders show them."""
    raw = path.with_suffix(".rgb")
    launch(
        f"filesrc location={path} ! decodebin ! videoconvert "
        f"! video/x-raw,format=RGB,width={width},height={height} ! filesink location={raw}"
    ).succeeded()
    return np.fromfile(raw, np.uint8).reshape(-1, height, width, 3).astype(int)
