"""The installed unit and examples, under systemd, from the vivid camera to a bochs display."""

import json
import shutil
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from downloads import need
from guest import boot
from installing import install, option
from launching import BUILD, CODES, launch, quoted
from service import STALLING_BACKEND, wait_until
from workshop import run

PREFIX = Path(option("prefix"))
OBJECTS = json.loads((CODES / "expected.json").read_text())["pictures"][0]["objects"]
CLASS_COLORS = [(0x19, 0xE6, 0x8C), (0xFF, 0xD2, 0x1F), (0x1F, 0x63, 0xF2)]
DRM_STAND_IN = BUILD / "tests/rigs/libdrm-stand-in.so"
WEBM_INDEX = bytes.fromhex("1c53bb6b")

# Emulated, the model takes some seconds a frame, and far more on a busy host.
WATCHDOG_S = 60

# Scanning all of GStreamer's plugins would take minutes. The guest has no udev to set the groups.
SET_UP = f"""
mkdir -p /etc/plugins {PREFIX / option("sysconfdir")}/gst-npu /etc/systemd/system/gst-npu@.service.d
for name in coreelements kms matroska multifile video4linux2 'videoconvert*' videorate vpx; do
    ln -s $(pkg-config --variable=pluginsdir gstreamer-1.0)/libgst$name.so /etc/plugins
done
useradd --system --user-group --no-create-home gst-npu
cp /exchange/{STALLING_BACKEND.name} /etc
cat >/etc/systemd/system/gst-npu@.service.d/rig.conf <<END
[Service]
Environment=GST_PLUGIN_SYSTEM_PATH=/etc/plugins
WatchdogSec={WATCHDOG_S}
END
mkdir /etc/systemd/system/gst-npu@stalling.service.d
cat >/etc/systemd/system/gst-npu@stalling.service.d/rig-backend.conf <<END
[Service]
Environment=LD_PRELOAD=/etc/{STALLING_BACKEND.name} NPU_STALL_FILE=/etc/stall
Environment=LD_LIBRARY_PATH={PREFIX / option("libdir")}/gst-npu-1.0
END
systemctl daemon-reload
modprobe bochs
chgrp video /dev/dri/card0
chmod g+rw /dev/dri/card0
"""

# vivid's HDMI output is wired to its HDMI input, so the camera shows a photo. Timings 0 are 640x480
# at 60 frames a second, which the emulated processor could not keep up with.
CAMERA = """
modprobe vivid n_devs=1 node_types=0x101 num_inputs=1 input_types=3 num_outputs=1 output_types=1
v4l2-ctl -d 1 --set-dv-bt-timings=index=0 -x width=640,height=480,pixelformat=YUYV
v4l2-ctl -d 0 --set-dv-bt-timings=index=0 \\
    -c loop_video=1,osd_text_mode=2,percentage_of_dropped_buffers=97
chgrp video /dev/video0
chmod g+rw /dev/video0
"""
SHOW_PHOTO = """
v4l2-ctl -d 1 --stream-out-mmap=3 --stream-from=/exchange/photo.yuy2 --stream-loop \\
    --stream-sleep=0 >/dev/null 2>&1 &
echo $! >/run/photo.pid
"""

UNPLUG = "v4l2-ctl -c disconnect=1"
# vivid comes back when its last descriptor is closed, so one that gst-npu kept would prevent that.
PLUG_IN = "while kill $(cat /run/photo.pid); do sleep 1; done; v4l2-ctl --info" + SHOW_PHOTO


class Unit:
    """An instance whose config is an installed example, edited by sed."""

    def __init__(self, guest, instance):
        self.guest = guest
        self.name = f"gst-npu@{instance}"
        self.config = PREFIX / option("sysconfdir") / f"gst-npu/{instance}.conf"
        self.state = f"/var/lib/gst-npu/{instance}"

    def configure(self, example, *edits):
        edits = ["s/^#driver-name/driver-name/", "/^.overlay.$/a hold-time = 600000", *edits]
        script = " ".join(f"-e '{edit}'" for edit in edits)
        self.guest.shell(
            f"sed {script} {PREFIX}/share/gst-npu/examples/{example}.conf >/run/edited.conf\n"
            f"install -D -m 640 -g gst-npu /run/edited.conf {self.config}"
        )

    def start(self, example, *edits):
        self.configure(example, *edits)
        self.systemctl("start")
        return self

    def systemctl(self, verb):
        return self.guest.shell(
            f"systemctl {verb} {self.name} || {{ {self.journalctl()}; false; }}"
        )

    def show(self, name):
        return self.systemctl(f"show --value -p {name}")

    def journalctl(self, options=""):
        return f"journalctl -q -o cat -u {self.name} {options}"

    def journal(self, options=""):
        return self.guest.shell(self.journalctl(options))

    def wait_until(self, holds):
        return wait_until(holds, self.journal, patience_s=300, pause_s=5)

    def wait_for_journal(self, text, count=1):
        self.wait_until(lambda: self.journal().count(text) >= count)

    def wait_for_overlay(self):
        self.wait_until(lambda: shows_overlay(self.guest.screen()))


def shows_overlay(screen):
    """Whether each object has a line of its class's colour down both sides."""

    def has_line(found, x):
        _, top, _, bottom = map(int, found["box"])
        band = screen[top:bottom, max(0, int(x) - 10) : int(x) + 10].astype(int)
        # The camera has one chroma sample for two pixels, which dulls a thin line.
        is_near = np.abs(band - CLASS_COLORS[found["class_id"]]).max(axis=2) < 72
        return is_near.any(axis=1).mean() > 0.8

    return screen.shape == (480, 640, 3) and all(
        has_line(found, x) for found in OBJECTS for x in found["box"][::2]
    )


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    need("v4l2-ctl")
    folder = tmp_path_factory.mktemp("guest")
    if not PREFIX.is_relative_to("/usr"):
        pytest.skip("the guest needs a build whose prefix is in /usr")
    if not list(install(folder / "root").glob("lib/systemd/system/gst-npu@.service")):
        pytest.skip("the build has no systemd unit")
    preloads = STALLING_BACKEND, DRM_STAND_IN
    run("ninja", "-C", BUILD, *(path.relative_to(BUILD) for path in preloads))
    with boot(folder, folder / "root/usr") as guest:
        for path in preloads:
            shutil.copy(path, guest.exchange)
        launch(
            f"filesrc location={quoted(CODES / 'landscape.jpg')} ! jpegdec ! videoconvert "
            f"! video/x-raw,format=YUY2 ! filesink location={quoted(guest.exchange / 'photo.yuy2')}"
        ).succeeded()
        guest.shell(SET_UP + CAMERA + SHOW_PHOTO)
        yield guest


@pytest.fixture
def unit(guest):
    yield lambda instance: Unit(guest, instance)
    guest.shell("rm -f /etc/stall; systemctl stop 'gst-npu@*'")


def test_shows_the_overlay_and_recovers_from_an_unplugged_camera(guest, unit):
    assert guest.shell("cat /proc/1/comm; ls /sys/class/net").split() == ["systemd", "lo"]
    assert not shows_overlay(guest.screen())
    display = unit("display").start("display")
    display.wait_for_overlay()
    shutil.copy(guest.folder / "screen.ppm", guest.folder / "overlay.ppm")
    assert " fps, " in display.show("StatusText")
    process = display.show("MainPID")
    status = guest.shell(f"cat /proc/{process}/status")
    assert "Uid:\t0" not in status
    assert "CapBnd:\t0000000000000000" in status
    assert "Seccomp:\t2" in status

    guest.shell(UNPLUG)
    display.wait_for_journal("Trying again")
    guest.shell(f"sleep {WATCHDOG_S + 5}")
    assert display.show("StatusText").startswith("Waiting for the source. camera: ")
    assert "Trying again" in display.journal("-p warning..warning")
    guest.shell(PLUG_IN)
    display.wait_for_journal("Results are flowing.", 2)
    display.wait_for_overlay()
    assert display.show("MainPID") == process


def test_the_watchdog_restarts_a_hung_model(guest, unit):
    stalling = unit("stalling").start("display", "/^.infer.$/a backend = stalling")
    stalling.wait_for_journal("Results are flowing.")
    guest.shell("touch /etc/stall")
    stalling.wait_for_journal("Failed with result 'watchdog'")
    guest.shell("rm /etc/stall")
    stalling.wait_for_journal("Results are flowing.", 2)
    stalling.wait_for_overlay()
    assert stalling.show("NRestarts") == "1"


def test_reads_the_cameras_dmabufs_and_survives_a_wrong_reload(guest, unit):
    direct = unit("dmabuf").start("display", "/^.camera.$/a io-mode = dmabuf")
    direct.wait_for_journal("Results are flowing.")
    direct.wait_for_overlay()
    process = direct.show("MainPID")
    assert "dmabuf" in guest.shell(f"ls -l /proc/{process}/fd")

    direct.configure("display", "s/^show-stats/show-state/")
    direct.systemctl("reload")
    direct.wait_for_journal("The old config keeps running.")
    assert f"show-state in [overlay] of {direct.config}" in direct.journal("-p err")
    assert direct.show("MainPID") == process


def test_a_wrong_config_is_not_restarted(guest, unit):
    wrong = unit("wrong")
    wrong.configure("headless", "s/codes.onnx/absent.onnx/")
    guest.shell(f"systemctl start {wrong.name} || sleep 5")
    states = [wrong.show(name) for name in ("ActiveState", "ExecMainStatus", "NRestarts")]
    assert states == ["failed", "78", "0"]
    assert f"model in [detector] of {wrong.config}" in wrong.journal("-p err")


def test_the_headless_example_publishes(guest, unit):
    headless = unit("headless").start("headless")
    headless.wait_for_journal("Results are flowing.")
    line = json.loads(guest.shell(f"head -n 1 {headless.state}/results.jsonl"))
    assert [found["class_id"] for found in line["objects"]] == [2, 1, 0]


def test_the_unit_shares_varts_lock_and_nothing_else_of_tmp(guest, unit):
    if not (rules := guest.shell("find /usr -name gst-npu-vart.conf").strip()):
        pytest.skip("the build has no VART backend")
    guest.shell(f"touch /tmp/other; systemd-tmpfiles --create {rules}")
    its_tmp = f"/proc/{unit('headless').start('headless').show('MainPID').strip()}/root/tmp"
    assert guest.shell(f"ls {its_tmp}").split() == ["DPU_0"]
    own, seen = guest.shell(f"stat -c %d:%i:%a /tmp/DPU_0 {its_tmp}/DPU_0").split()
    assert own == seen and own.endswith(":666")


class Screen:
    """The lines of gst-npu devices, on bochs or on our stand-in under another driver's name."""

    def __init__(self, guest, driver=None):
        self.guest = guest
        self.folder = guest.exchange / "screen"
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        plugin = PREFIX / option("libdir") / "gstreamer-1.0"
        self.env = f"env PATH={PREFIX}/bin:$PATH GST_REGISTRY=/run/registry.bin "
        self.env += f"GST_PLUGIN_SYSTEM_PATH=/etc/plugins GST_PLUGIN_PATH={plugin} "
        if driver:
            self.env += f"LD_PRELOAD=/exchange/{DRM_STAND_IN.name} DRM_STAND_IN_DRIVER={driver} "
            self.env += "DRM_STAND_IN_FOLDER=/exchange/screen "

    def devices(self):
        """The report, and the warnings."""
        warnings = self.guest.shell(f"{self.env} gst-npu devices --json >/exchange/screen/json")
        return json.loads((self.folder / "json").read_text()), warnings

    @contextmanager
    def playing(self, line):
        process = self.guest.shell(f"{self.env} {line} &>/exchange/screen/output & echo $!")
        try:
            yield
        finally:
            self.guest.shell(f"kill -9 {process}; while kill -0 {process}; do sleep 1; done")

    def wait_until(self, holds):
        wait_until(holds, (self.folder / "output").read_text, patience_s=300, pause_s=2)

    def shown(self):
        """What the stand-in's planes have shown."""
        log = self.folder / "log"
        return set(log.read_text().split("\n")[:-1]) if log.exists() else set()

    def yuyv(self):
        """The stand-in's picture, as RGB."""
        packed = np.fromfile(self.folder / "screen", np.uint8).reshape(480, 320, 4).astype(float)
        y = (packed[..., ::2].reshape(480, 640) - 16) * 1.164
        u, v = (packed[..., index].repeat(2, axis=1) - 128 for index in (1, 3))
        return np.dstack([y + 1.596 * v, y - 0.392 * u - 0.813 * v, y + 2.017 * u]).clip(0, 255)


def test_devices_finds_a_format_of_the_primary_plane_and_whoever_holds_it(guest, unit):
    screen = Screen(guest)
    report, warnings = screen.devices()
    ((plane,),) = (display["planes"] for display in report["displays"])
    assert (plane["type"], "XR24" in plane["formats"], warnings) == ("primary", True, "")
    assert "format=BGRx" in report["launch"] and "! npuoverlay ! kmssink" in report["launch"]

    before = guest.screen()
    with screen.playing(report["launch"]):
        screen.wait_until(lambda: abs(guest.screen().mean() - before.mean()) > 20)
        held, _ = screen.devices()
        assert "Another program holds it" in held["displays"][0]["problem"]
        assert "kmssink" not in held["launch"]


def test_the_service_says_what_to_do_about_a_held_display_and_a_wrong_format(guest, unit):
    advice = '"gst-npu devices" tells which'
    screen = Screen(guest)
    with screen.playing("sleep 900 <>/dev/dri/card0"):
        held = unit("held")
        held.configure("display")
        held.systemctl("start --no-block")
        held.wait_for_journal(advice)
        held.systemctl("stop")
    unconverted = unit("unconverted")
    unconverted.configure("display", "s/! videoconvert//")
    unconverted.systemctl("start --no-block")
    unconverted.wait_for_journal(advice)


def test_the_cameras_own_dmabufs_reach_an_overlay_plane_with_the_boxes(guest, unit):
    screen = Screen(guest, "other")
    report, warnings = screen.devices()
    assert "videoconvert" not in report["launch"] and warnings == ""
    with screen.playing(report["launch"]):
        screen.wait_until(lambda: screen.shown() and shows_overlay(screen.yuyv()))
    assert screen.shown() == {"overlay YUYV 640x480 dmabuf"}


def test_a_kria_without_amds_kmssink_is_told_so_and_still_shows_video(guest, unit):
    screen = Screen(guest, "xlnx")
    report, warnings = screen.devices()
    assert "Install AMD's GStreamer" in warnings
    # vivid crashes when it scales the photo up.
    with screen.playing(report["launch"].replace("1280,height=720", "640,height=480")):
        screen.wait_until(screen.shown)
    assert {line[:7] + line[12:] for line in screen.shown()} == {"primary 800x600 own"}


def test_a_stop_closes_the_recording(guest, unit):
    # At full size, the emulated encoder would need longer to drain than a stop allows.
    smaller = "s|! queue|! videoscale ! video/x-raw,width=160,height=120 &|"
    recording = unit("recording").start("recording", smaller)
    recording.wait_for_journal("Results are flowing.")
    recording.systemctl("stop")
    assert recording.show("Result") == "success"
    guest.shell(f"cp {recording.state}/clip-000.webm /exchange")
    # The index comes last, and its ID stands in the header too.
    assert (guest.exchange / "clip-000.webm").read_bytes().count(WEBM_INDEX) == 2
