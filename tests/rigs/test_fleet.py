"""The shipped shop counter, watched by Prometheus with the shipped config and rules."""

import json
import re
import shutil
import subprocess
from contextlib import closing
from urllib.parse import quote

from background import running, wait_until
from examples import MARKER_LINE, filled_in, looping_camera
from launching import SOURCE
from page import Page, login
from service import Service
from workshop import run

EXAMPLES = SOURCE / "pipelines/appliance/prometheus"
ZONE = 'a "b" \\ ü'
# Series by the minute that must raise each alert, and that alert alone.
ONLINE = {"camera_online{}": "1x30"}
FAULTS = {
    "CameraOffline": {"camera_online{}": "0x30", "reconnects_total{}": "0+4x30"},
    "CameraFlapping": {"camera_online{}": "1 0 " * 10 + "1", "reconnects_total{}": "0+1x30"},
    "NoResults": ONLINE | {'stage_frames_total{outcome="inferred"}': "9x30"},
    "FramesDropped": {"frames_total{}": "0+600x30", "dropped_frames_total{}": "0+200x30"},
    "FramesLate": {
        'frame_latency_seconds_bucket{le="1"}': "0+5x30",
        'frame_latency_seconds_bucket{le="2.5"}': "0+9x30",
        'frame_latency_seconds_bucket{le="+Inf"}': "0+9x30",
    },
    "MessagesDropped": {"dropped_messages_total{}": "0+1x30"},
}


def test_each_fault_raises_its_alert_and_no_other(tmp_path):
    def case(alert, series):
        firing = 'count by (alertname) (ALERTS{alertstate="firing"})'
        expected = [{"labels": f'{{alertname="{alert}"}}', "value": 1}]
        return {
            "interval": "1m",
            "input_series": [{"series": f"gst_npu_{s}", "values": v} for s, v in series.items()],
            "promql_expr_test": [{"expr": firing, "eval_time": "20m", "exp_samples": expected}],
        }

    cases = [case(*fault) for fault in FAULTS.items()]
    rules = {"rule_files": [str(EXAMPLES / "alerts.yml")], "tests": cases}
    (tmp_path / "cases.yml").write_text(json.dumps(rules))
    run("promtool", "test", "rules", tmp_path / "cases.yml")


def test_prometheus_scrapes_the_three_cameras_of_the_shop(tmp_path):
    with looping_camera(tmp_path) as camera, closing(Service(tmp_path)) as service:
        service.start(filled_in("shop", tmp_path, [camera.uri] * 3))
        service.wait_for_log("Results are flowing.", 3)
        page = Page.of(service, headers=login())
        for name in "entrance", "till", "aisle":
            assert page.add_zone(name, ZONE, "line", MARKER_LINE).status == 200

        shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
        shutil.copy(tmp_path / "password", tmp_path / "gst-npu-password")
        config = tmp_path / "prometheus.yml"
        run("promtool", "check", "config", config)
        text = re.sub(r" *- 192.0.2.12.*\n", "", config.read_text()).replace("15s", "2s")
        config.write_text(text.replace("192.0.2.11:8080", f"127.0.0.1:{page.port}"))
        command = ["prometheus", f"--config.file={config}", f"--storage.tsdb.path={tmp_path}/db"]
        log = tmp_path / "prometheus.log"
        with (
            log.open("w") as file,
            running(*command, "--web.listen-address=127.0.0.1:0", stderr=file),
        ):
            wait_until(lambda: "Server is ready" in log.read_text(), log.read_text)
            prometheus = Page(re.search(r'"Listening on" address=\S+:(\d+)', log.read_text())[1])

            def query(expression):
                answer = prometheus.ask(f"/api/v1/query?query={quote(expression)}").json()
                return [sample["metric"] for sample in answer["data"]["result"]]

            counting = 'gst_npu_zone_passes_total{direction="in"} > 0'
            wait_until(lambda: len(query(counting)) == 3, pause_s=0.5)
            assert {labels["zone"] for labels in query(counting)} == {ZONE}
            for name in set(re.findall(r"gst_npu_\w+", (EXAMPLES / "alerts.yml").read_text())):
                assert query(name), name
            metrics = page.ask("/metrics").body
            subprocess.run(["promtool", "check", "metrics"], input=metrics, check=True)
            assert "cross" in (tmp_path / "events.jsonl").read_text()

            camera.unplug()
            wait_until(lambda: len(query('ALERTS{alertname="CameraOffline"}')) == 3, pause_s=0.5)
            service.stop()
            wait_until(lambda: query('ALERTS{alertname="ServiceDown"}'), pause_s=0.5)
