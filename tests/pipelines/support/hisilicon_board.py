"""A HiSilicon board on our stand-in, with a streamer that runs the camera."""

import subprocess
from collections import Counter

import numpy as np

from nnie_board import nnie_stand_in
from stand_in_board import StandInBoard
from wk_files import bundled_wk

HDMI = (1920, 1080)
PANEL = (480, 800)


class HiSiliconBoard(StandInBoard):
    family = "hisilicon"
    sensor_size = (1280, 720)

    def codes_model(self, *options):
        nnie_stand_in()
        return bundled_wk(self.folder, *options)

    def seeing(self, photo, size=None):
        """In BT.709, as the ISP gives it."""
        self.settings |= {"size": "{}x{}".format(*size or self.sensor_size), "matrix": 709}
        return super().seeing(photo, size, "colorimetry=1:3:0:0")

    def status_command(self):
        return [self.stand_in / "status"]

    def status(self):
        printed = subprocess.check_output(self.status_command(), env=self.stand_in_settings())
        return Counter({k: int(v) for k, v in map(str.split, printed.decode().splitlines())})

    def held(self):
        return {name: many for name, many in self.status().items() if "held-" in name and many}

    def screen(self, size=HDMI):
        """The luma that a viewer sees."""
        width, height = size
        luma = np.fromfile(self.state / "screen.nv21", np.uint8)[: width * height]
        return luma.reshape(height, width).astype(int)

    def last_input(self, *shape):
        return np.fromfile(self.state / "input", np.uint8).reshape(shape).astype(int)

    def assert_is_clean(self):
        assert self.held() == {} and self.status()["refused"] == 0, self.status()
