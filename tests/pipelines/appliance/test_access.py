"""Who gets in at the service's HTTP and RTSP ports."""

import os
import re
import signal
import socket
import ssl
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from background import playing
from launching import launch, quoted
from page import (
    BALL,
    PAGE_PASSWORD,
    Page,
    decoded,
    login,
    need_http,
    need_module,
    of,
    write_password,
)
from service import WRONG_CONFIG

LINE = f"[pipeline door]\nlaunch = {BALL} ! npucolordetect ! fakesink\n"
LOCKED = "listen = 0\nrtsp = 0\npassword-file = password\n"


def start(service, settings):
    need_http()
    need_module("gst/rtsp/librtsp-server.so")
    write_password(service.folder)
    service.start(f"[gst-npu]\n{settings}\n{LINE}")
    service.wait_for_log("Results are flowing.")


def addresses_of(process):
    """Of all its IP sockets, as /proc writes them."""
    links = {os.readlink(path) for path in Path(f"/proc/{process.pid}/fd").iterdir()}
    tables = [Path("/proc/net", name) for name in ("tcp", "tcp6", "udp", "udp6")]
    rows = [row.split() for t in tables if t.exists() for row in t.read_text().splitlines()[1:]]
    return [row[1].split(":")[0] for row in rows if f"socket:[{row[9]}]" in links]


def rtsp_of(service):
    return re.search(r"is at (rtsp\S+)", service.log())[1]


def player(service, password=PAGE_PASSWORD, more=""):
    return (
        f"rtspsrc location={rtsp_of(service)} latency=0 user-id=admin user-pw={quoted(password)} "
        f"{more} ! decodebin ! identity eos-after=4"
    )


def test_nothing_listens_unless_asked_and_then_only_on_loopback(service):
    start(service, "")
    assert addresses_of(service.process) == []
    maps = Path(f"/proc/{service.process.pid}/maps").read_text()
    assert "microhttpd" not in maps and "rtspserver" not in maps
    service.reload(f"[gst-npu]\nlisten = 0\nrtsp = 0\n{LINE}")
    service.wait_for_log("Reloaded")
    assert addresses_of(service.process) == ["0100007F"] * 2


@pytest.mark.parametrize(
    ("settings", "password", "reason"),
    [
        ("listen = 0.0.0.0:0", "", "Set password-file"),
        ("rtsp = [::]:0", "", "Set password-file"),
        (LOCKED, "\n", "has 0 lines"),
        (LOCKED, "admin\nlong enough\n", "has 2 lines"),
        (LOCKED, "tiny\n", "must have 8"),
        ("listen = 0\ntls-key = password", "", "Set both"),
        ("tls-key = password\ntls-certificate = password", "", "not in the PEM format"),
        ("listen = 8080\nrtsp = localhost:8080", "", "a port of its own"),
        ("home-assistant = true", "", "needs a broker"),
    ],
)
def test_an_unsafe_config_is_refused(service, settings, password, reason):
    (service.folder / "password").write_text(password)
    assert service.start(f"[gst-npu]\n{settings}\n{LINE}", "--check").exit_status() == WRONG_CONFIG
    assert reason in service.log()


def test_other_sites_and_large_requests_are_refused(service):
    start(service, "listen = 0\nrtsp = 0\nhost-names = Door.Example.org")
    page = Page.of(service)
    for host in "localhost:1", "[::1]:1", "door.example.org", socket.gethostname():
        assert page.ask("/", Host=host).status == 200
    for host in "other.example", "localhost.other.example", "127.0.0.1.other.example:80":
        assert page.ask("/", Host=host).status == 421
    zones = of("door", "zones")
    assert page.ask(zones, "PUT", "{}", Origin=f"http://127.0.0.1:{page.port}").status == 404
    for origin in "http://other.example", "http://127.0.0.1:1", "null":
        assert page.ask(zones, "PUT", "{}", Origin=origin).status == 403
    assert page.ask(zones, "PUT", "{}", **{"Sec-Fetch-Site": "same-site"}).status == 403
    tunnel = (
        f"rtspsrc location={rtsp_of(service).replace('rtsp:', 'rtsph:')} ! fakesink num-buffers=1"
    )
    assert "401" in launch(tunnel).output
    assert page.ask(zones, "POST", "{}").status == 405
    assert page.ask(zones, "PUT", **{"Content-Length": "300000"}).status == 413


def options(port):
    """A connection that the RTSP server has taken, or None."""
    client = socket.create_connection(("127.0.0.1", port), timeout=60)
    try:
        client.sendall(b"OPTIONS * RTSP/1.0\r\nCSeq: 1\r\n\r\n")
        if client.recv(1000):
            return client
    except ConnectionError:
        pass
    client.close()
    return None


def test_connections_are_limited(service):
    start(service, "listen = 0\nrtsp = 0")
    page = Page.of(service)
    with ExitStack() as stack:
        for _ in range(32):
            connection = page.connect()
            stack.callback(connection.close)
            connection.request("GET", "/icon.svg")
            connection.getresponse().read()
        with pytest.raises(ConnectionError):
            page.ask("/")
        port = int(re.search(r":(\d+)/", rtsp_of(service))[1])
        clients = [options(port) for _ in range(20)]
        assert len([stack.enter_context(client) for client in clients if client]) == 16
        service.stop()


def test_one_password_guards_both_ports_and_guessing_ends(service, tmp_path):
    start(service, LOCKED)
    page = Page.of(service)
    for path in "/", "/metrics", "/api/live", of("door", "snapshot.jpg"), "/absent":
        assert page.ask(path).status == 401
    assert page.ask("/metrics", **login()).status == 200
    frames = decoded(player(service), tmp_path)
    # A box is drawn around the ball, which is all blue.
    assert len(frames) == 3 and frames[-1, ..., 1].max() > 100
    assert "401" in launch(f"rtspsrc location={rtsp_of(service)} ! fakesink").output
    assert "401" in launch(player(service, "wrong") + " ! fakesink").output

    statuses = [page.ask("/", **login("wrong")).status for _ in range(10)]
    assert statuses[0] == 401 and statuses[-1] == 429
    assert page.ask("/", **login()).status == 429
    assert launch(player(service) + " ! fakesink").status != 0
    assert PAGE_PASSWORD not in service.log()


def test_a_player_goes_on_through_a_reconnect_and_beside_a_stuck_one(service):
    start(service, "rtsp = 0")
    line = f"-v rtspsrc location={rtsp_of(service)} latency=0 ! fakesink silent=false sync=false"
    with playing(line) as stuck, playing(line) as other:

        def wait_for_more(player):
            before = player.output().count("chain")
            service.wait_until(lambda: player.output().count("chain") > before + 50)

        wait_for_more(stuck)
        stuck.send_signal(signal.SIGSTOP)
        service.reload(f"[gst-npu]\nrtsp = 0\n{LINE.replace('width=160', 'width=320')}")
        service.wait_for_log("Results are flowing.", 2)
        wait_for_more(other)
        service.stop()


def test_a_reload_takes_a_new_password_and_survives_a_taken_port(service):
    start(service, LOCKED)
    (service.folder / "password").write_bytes(b"\xef\xbb\xbfanother one \r\n\r\n")
    service.reload(f"[gst-npu]\n{LOCKED}{LINE}")
    page = Page.of(service, 2)
    assert page.ask("/", **login()).status == 401
    with socket.create_server(("127.0.0.1", 0)) as taken:
        service.reload(f"[gst-npu]\nlisten = {taken.getsockname()[1]}\n{LINE}")
        service.wait_for_log("The old config keeps running.")
    assert Page.of(service, 3, headers=login("another one")).pipeline()["state"] == "flowing"
    assert service.log().count("Results are flowing.") == 1


def test_both_ports_speak_tls(service, tmp_path):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key "
    command += "-out certificate -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    start(service, f"{LOCKED}tls-certificate = certificate\ntls-key = key")
    trust = ssl.create_default_context(cafile=tmp_path / "certificate")
    page = Page.of(service, headers=login(), tls=trust)
    assert page.ask(of("door", "snapshot.jpg")).body.startswith(b"\xff\xd8")
    with pytest.raises(ConnectionError):
        Page(page.port, login()).ask("/")
    assert rtsp_of(service).startswith("rtsps://")
    assert len(decoded(player(service, more="tls-validation-flags=0"), tmp_path)) == 3
