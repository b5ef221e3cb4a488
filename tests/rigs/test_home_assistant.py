"""The shipped security camera, with Mosquitto and Home Assistant's own core."""

import json
import re
from contextlib import closing
from pathlib import Path

from background import running, wait_until
from examples import filled_in, looping_camera
from launching import SOURCE
from mqtt_broker import mosquitto
from page import PAGE_PASSWORD, Page, decoded, login, of
from service import Service
from workshop import run

PORCH = "porch {{ 1/0 }}"


def test_home_assistant_finds_the_camera_and_follows_it(tmp_path):
    python = run(SOURCE / "tools/run/install-python", "home-assistant").splitlines()[-1]
    command = [f"{python}/bin/python", Path(__file__).with_name("home_assistant_core.py"), tmp_path]
    states, log = tmp_path / "states.json", tmp_path / "home-assistant.log"

    def entity(name):
        return json.loads(states.read_text()).get(f"door {name}", {}) if states.exists() else {}

    def wait_for(name, *wanted):
        wait_until(
            lambda: entity(name).get("state") in wanted,
            lambda: log.read_text() + states.read_text()[:2000],
        )

    with (
        mosquitto(tmp_path) as broker,
        looping_camera(tmp_path) as camera,
        closing(Service(tmp_path)) as service,
        log.open("w") as file,
    ):
        broker.start()
        service.start(filled_in("security", tmp_path, [camera.uri], broker=broker.url))
        service.wait_for_log("Results are flowing.")
        page = Page.of(service, headers=login())
        with running(*command, broker.port, stderr=file):
            wait_for("Camera", "on")
            area = [[440, 250], [640, 250], [640, 360], [440, 360]]
            assert page.add_zone("door", PORCH, "area", area).status == 200
            for occupancy, inside in ("on", "1"), ("off", "0"):
                wait_for(f"{PORCH} occupancy", occupancy)
                wait_for(f"{PORCH} inside", inside)
            assert int(entity(f"{PORCH} in")["state"]) >= 1
            wait_until(
                lambda: (
                    entity("Snapshot").get("picture")
                    in [path.read_bytes().hex() for path in tmp_path.glob("clips/*.jpg")]
                )
            )

            address = re.search(r"is at (rtsp\S+)", service.log())[1]
            recorder = f'rtspsrc location={address} user-id=admin user-pw="{PAGE_PASSWORD}"'
            frames = decoded(f"{recorder} ! decodebin ! identity eos-after=6", tmp_path, 640, 360)
            assert len(frames) == 5

            camera.unplug()
            wait_for("Camera", "off")
            wait_for(f"{PORCH} occupancy", "unavailable")
            camera.plug_in()
            wait_for(f"{PORCH} occupancy", "on", "off")
            zones = page.ask(of("door", "zones")).json() | {"zones": []}
            assert page.ask(of("door", "zones"), "PUT", json.dumps(zones)).status == 200
            wait_for(f"{PORCH} occupancy", None)
            service.kill()
            wait_for("Camera", "unavailable")
    assert "mqtt" not in log.read_text(), log.read_text()
