"""A Sophgo board on our stand-in."""

import json
import subprocess

from launching import BUNDLED_MODEL, SOURCE, need_backend
from stand_in_board import StandInBoard
from subjects import cvi_simulator

SENSOR_FILE = SOURCE / "subprojects/sophgo-stand-in/sensor_cfg.ini"
MODEL = BUNDLED_MODEL.with_name("codes_cv181x.cvimodel")
SMALL = "video/x-raw,width=640,height=360"


class SophgoBoard(StandInBoard):
    family = "sophgo"
    sensor_size = (1920, 1080)

    def __init__(self, folder):
        super().__init__(folder)
        self.sensor_file = self.state / "sensor_cfg.ini"
        self.sensor_file.write_text(SENSOR_FILE.read_text())
        (self.state / "tuning").write_text("tuned")
        self.settings["tuning"] = self.state / "tuning"
        self.at_rest = None

    def with_tpu(self):
        need_backend("cvi")
        self.libraries.append(cvi_simulator()["LD_LIBRARY_PATH"])
        return self

    def running_a_program(self, group=0, **settings):
        """Another program runs the sensor, and gives 1280x720 on channel 0 of that group."""
        self.settings |= {"program": group, **settings}
        self.at_rest = self.status()["held"]
        return self

    def env(self, **settings):
        return super().env(**settings) | {"GST_NPU_SENSOR_CONFIG": str(self.sensor_file)}

    def status(self):
        printed = subprocess.check_output([self.stand_in / "status"], env=self.stand_in_settings())
        return json.loads(printed)

    def assert_is_clean(self):
        status = self.status()
        assert status["held"] == (self.at_rest or dict.fromkeys(status["held"], 0)), status
        assert status["refused"] == 0, status
