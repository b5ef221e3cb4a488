"""What Home Assistant finds on a real broker. The rig test_home_assistant.py runs it too."""

import json
import subprocess

from page import BALL, COUNTING, GATE

ODD = "{{ 1/0 }} +/# Tür"
AREA = f"[{ODD}]\narea = 0,0; 160,0; 160,120; 0,120\n"


def retained(broker):
    command = f"mosquitto_sub -h 127.0.0.1 -p {broker.port} -t # --retained-only -W 1 -F %t\\t%x"
    printed = subprocess.run(command.split(), capture_output=True, text=True, check=False).stdout
    return {t: bytes.fromhex(x) for t, x in (line.split("\t") for line in printed.splitlines())}


def entities_in(messages):
    configs = [json.loads(text) for topic, text in messages.items() if topic.endswith("/config")]
    return {config["name"]: config for config in configs}


def test_entities_follow_the_zones_through_restarts(service, broker):
    config = (
        f"[gst-npu]\nhome-assistant = true\n[pipeline door]\nlaunch = {BALL} ! {COUNTING} "
        f"! npupublish events-only=true broker={broker.url} topic=site/door ! fakesink\n"
    )
    (service.folder / "zones.ini").write_text(f"{AREA}[gate]\n{GATE}")
    service.start(config).wait_for_log("Results are flowing.")
    # A broker that comes late is told all the same.
    broker.start()
    messages = service.wait_until(lambda: "site/door/snapshot" in (all := retained(broker)) and all)
    entities = entities_in(messages)
    of_area = {f"{ODD} {what}" for what in ("in", "out", "inside", "occupancy")}
    assert entities.keys() == {"Camera", "Snapshot", "gate in", "gate out", *of_area}
    assert messages[entities["Snapshot"]["image_topic"]].startswith(b"\xff\xd8")
    assert json.loads(messages[entities[f"{ODD} in"]["state_topic"]])["in"] >= 1
    assert not any("1/0" in topic for topic in messages)
    service.stop()

    (service.folder / "zones.ini").write_text(AREA)
    gate = entities["gate in"]["state_topic"]
    service.start(config)
    messages = service.wait_until(lambda: gate not in (all := retained(broker)) and all)
    assert entities_in(messages).keys() == {"Camera", "Snapshot", *of_area}
    service.reload(config.replace("home-assistant = true", ""))
    service.wait_until(lambda: retained(broker).keys() == {"site/door/status"})
