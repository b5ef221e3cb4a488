"""npupublish with a real broker on the loopback interface, with pipes, and when it is killed."""

import getpass
import json
import os
import select
import shutil
import signal
import socket
import subprocess
import time
from contextlib import ExitStack

import pytest

from background import PATIENCE_S, playing, running, wait_until
from launching import BUILD, BUNDLED_MODEL, SOURCE, launch, need_backend, quoted

pytestmark = pytest.mark.usefixtures("cpu")

MOSQUITTO = shutil.which("mosquitto", path=os.environ["PATH"] + ":/usr/sbin")
PASSWORD = "pä ss=#;\\n"
TOPIC = "site/Tür %s <1>"


def video(source=""):
    """The model sees only the first frame, which keeps this quick."""
    return (
        f"videotestsrc {source} ! video/x-raw,format=I420,width=64,height=64 "
        f"! npudetect model={quoted(BUNDLED_MODEL)} interval=1000"
    )


def whole_lines(path):
    return path.read_text().split("\n")[:-1] if path.exists() else []


def interrupt(process):
    process.send_signal(signal.SIGINT)
    assert process.wait(PATIENCE_S) == 0


@pytest.fixture
def port():
    """A socket of the loopback interface that refuses connections, until it is told to listen."""
    if not MOSQUITTO or not (BUILD / "lib/publish/libmosquitto-session.so").exists():
        pytest.skip("needs mosquitto, and a build with MQTT")
    with socket.socket() as reserved:
        # This lets mosquitto listen on the port, and keeps it ours while mosquitto is away.
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        yield reserved


class Mosquitto:
    """A broker that keeps its state across restarts, and a subscriber to all of it."""

    def __init__(self, folder, port, stack):
        self.folder, self.stack = folder, stack
        self.port = port.getsockname()[1]
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self.settings = "allow_anonymous true"
        self.login = []

    def secure(self, certificates):
        self.url = self.url.replace("mqtt", "mqtts")
        users = self.folder / "users"
        subprocess.run(["mosquitto_passwd", "-c", "-b", users, "cam", PASSWORD], check=True)
        certificate, key = certificates / "good.crt", certificates / "good.key"
        self.settings = (
            f"password_file {users}\nrequire_certificate true\n"
            f"cafile {certificate}\ncertfile {certificate}\nkeyfile {key}"
        )
        self.login = ["-u", "cam", "-P", PASSWORD]
        self.login += ["--cafile", certificate, "--cert", certificate, "--key", key]

    def start(self):
        settings, log = self.folder / "mosquitto.conf", self.folder / "mosquitto.log"
        settings.write_text(
            f"user {getpass.getuser()}\npersistence true\npersistence_location {self.folder}/\n"
            f"listener {self.port} 127.0.0.1\n{self.settings}\n"
        )
        with log.open("w") as file:
            self.process = self.stack.enter_context(running(MOSQUITTO, "-c", settings, stderr=file))
        wait_until(lambda: " running" in log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, log.read_text()

    def stop(self):
        self.process.terminate()
        self.process.wait(PATIENCE_S)

    def subscribe(self):
        """The broker keeps the session, and so what comes while the subscriber is away."""
        command = ["mosquitto_sub", "-h", "127.0.0.1", "-p", str(self.port), *self.login]
        command += ["-c", "-i", "reader", "-q", "1", "-t", "#"]
        subprocess.run([*command, "-E"], check=True, timeout=PATIENCE_S)
        with (self.folder / "received").open("a") as file:
            self.subscriber = self.stack.enter_context(
                running(*command, "-F", "%t\\t%p", stdout=file)
            )

    def received(self, subtopic, topic=TOPIC):
        messages = [line.split("\t") for line in whole_lines(self.folder / "received")]
        return [json.loads(text) for name, text in messages if name == f"{topic}/{subtopic}"]

    def wait_for_status(self, **status):
        wait_until(lambda: self.received("status")[-1:] == [status])

    def publisher(self, settings=""):
        return f"{{publish}} broker={self.url} topic={quoted(TOPIC)} {settings} ! fakesink"


@pytest.fixture
def broker(tmp_path, port):
    with ExitStack() as stack:
        yield Mosquitto(tmp_path, port, stack)


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    """Each signs itself. good and stranger are for the loopback address, and misnamed is not."""
    folder = tmp_path_factory.mktemp("certificates")
    names = {"good": "IP:127.0.0.1", "stranger": "IP:127.0.0.1", "misnamed": "DNS:hub.invalid"}
    for name, subject in names.items():
        command = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
            f"-subj /CN={name} -addext subjectAltName={subject} -keyout {name}.key -out {name}.crt"
        )
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder


def credentials(certificates, password=PASSWORD, authority="good"):
    path = certificates / "login.ini"
    path.write_text(
        f"[mqtt]\nusername=cam\npassword={password}\ncert-file=good.crt\nkey-file=good.key\n"
        + (f"ca-file={authority}.crt\n" if authority else "")
    )
    return f"credentials={quoted(path)}"


def with_file(line, path):
    return line.replace("{publish}", f"npupublish location={quoted(path)}")


def test_zone_events_of_a_street_arrive_across_a_restart(data, vtest, broker, certificates):
    need_backend("opencv")
    broker.secure(certificates)
    broker.start()
    broker.subscribe()
    written = broker.folder / "events.jsonl"
    line = (
        f"fdsrc ! decodebin ! npudetect model={quoted(data / 'cpu/yolo-fastest-1.1-xl.weights')} "
        f"labels={quoted(data / 'labels/coco80.txt')} interval=3 ! nputrack "
        f"! npuzones location={quoted(SOURCE / 'pipelines/counting/campus.ini')} ! "
        + broker.publisher(f"events-only=true {credentials(certificates)}")
    )
    with (
        playing(with_file(line, written), stdin=subprocess.PIPE) as player,
        vtest.open("rb") as avi,
    ):

        def play_until_more_events():
            before = len(whole_lines(written))
            while len(whole_lines(written)) < before + 3:
                piece = avi.read(10_000)
                assert piece, player.output()
                player.stdin.write(piece)

        play_until_more_events()
        wait_until(lambda: broker.received("events"))
        broker.stop()
        broker.subscriber.kill()
        play_until_more_events()
        broker.start()
        broker.subscribe()
        wait_until(lambda: len(broker.received("status")) > 1)
        play_until_more_events()
        wait_until(lambda: len(broker.received("events")) >= len(whole_lines(written)))
        player.stdin.close()
        assert player.wait(PATIENCE_S) == 0
        assert "Cannot publish to the MQTT broker" in player.output()

    sent = [json.loads(text) for text in whole_lines(written)]
    wait_until(lambda: sent[-1] in broker.received("events"))
    # QoS 1 may repeat a message.
    assert list({frame["frame"]: frame for frame in broker.received("events")}.values()) == sent
    assert all("objects" not in frame and "unix_ms" in frame for frame in sent)
    kinds = {event["type"] for frame in sent for event in frame["events"]}
    assert kinds == {"enter", "leave", "cross"}


def test_every_frame_arrives_and_then_a_goodbye(broker, certificates):
    broker.secure(certificates)
    broker.start()
    broker.subscribe()
    line = f"{video('num-buffers=100')} ! {broker.publisher(credentials(certificates))}"
    run = launch(line).succeeded()
    broker.wait_for_status(online=False, dropped=0)
    assert broker.received("results") == run.frames and len(run.frames) == 100
    assert broker.received("status")[0] == {"online": True, "dropped": 0}
    assert "WARNING" not in run.output


def test_a_broker_that_is_back_just_before_the_end_gets_all(broker):
    line = (
        "fdsrc ! rawvideoparse width=64 height=64 format=rgb "
        f"! npudetect model={quoted(BUNDLED_MODEL)} ! {broker.publisher()}"
    )
    written = broker.folder / "frames.jsonl"
    with playing(with_file(line, written), stdin=subprocess.PIPE, bufsize=0) as player:
        player.stdin.write(bytes(3 * 64 * 64 * 3))
        wait_until(lambda: whole_lines(written))
        time.sleep(2)  # The pauses between tries grow.
        broker.start()
        player.stdin.close()
        assert player.wait(PATIENCE_S) == 0
        assert "Cannot publish" in player.output() and "still waiting" not in player.output()


def test_the_will_tells_of_a_killed_process(broker):
    broker.start()
    broker.subscribe()
    topic = f"gst-npu/{socket.gethostname()}"
    with playing(f"{video('is-live=true')} ! npupublish broker={broker.url} ! fakesink"):
        wait_until(lambda: broker.received("results", topic))
    wait_until(lambda: broker.received("status", topic)[-1] == {"online": False})


@pytest.mark.parametrize(
    ("mistake", "expected"),
    [
        ({"password": "hunter2"}, "not authorised"),
        ({"authority": "stranger"}, "certificate verify failed"),
        ({"authority": None}, "certificate verify failed"),
        ({"authority": "misnamed"}, "host name verification failed"),
    ],
)
def test_a_failed_login_is_explained(broker, certificates, mistake, expected):
    broker.secure(certificates)
    if mistake.get("authority") == "misnamed":
        broker.settings = broker.settings.replace("good.", "misnamed.")
    broker.start()
    line = f"{video('is-live=true')} ! {broker.publisher(credentials(certificates, **mistake))}"
    with playing(with_file(line, os.devnull)) as player:
        wait_until(lambda: "WARNING" in player.output())
        interrupt(player)
        assert expected in player.output() and "hunter2" not in player.output()


@pytest.mark.parametrize("state", ["absent", "silent"])
def test_video_flows_without_a_broker(broker, port, state):
    if state == "silent":
        port.listen()
    run = launch(f"{video('num-buffers=200')} ! {broker.publisher('queue-size=50')}").succeeded()
    assert len(run.frames) == 200
    assert run.output.count("is full") == 1
    assert "150 were dropped and 50 are still waiting" in run.output


def test_a_frozen_broker_costs_counted_drops(broker):
    broker.start()
    broker.subscribe()
    written = broker.folder / "frames.jsonl"
    line = f"{video()} ! identity sleep-time=3000 ! {broker.publisher('queue-size=20')}"
    with playing(with_file(line, written)) as player:
        wait_until(lambda: broker.received("results"))
        broker.process.send_signal(signal.SIGSTOP)
        frozen_at = len(whole_lines(written))
        wait_until(lambda: len(whole_lines(written)) > frozen_at + 100)
        broker.process.send_signal(signal.SIGCONT)
        wait_until(lambda: broker.received("results")[-1]["frame"] > frozen_at + 120)
        interrupt(player)
    wait_until(lambda: not broker.received("status")[-1]["online"])
    dropped = broker.received("status")[-1]["dropped"]
    assert dropped > 50 and dropped + len(broker.received("results")) == len(whole_lines(written))


def test_a_frozen_broker_does_not_block_the_stop(broker):
    broker.start()
    broker.subscribe()
    with playing(
        with_file(f"{video('is-live=true')} ! {broker.publisher()}", os.devnull)
    ) as player:
        wait_until(lambda: broker.received("results"))
        broker.process.send_signal(signal.SIGSTOP)
        interrupt(player)
    broker.process.send_signal(signal.SIGCONT)
    wait_until(lambda: not broker.received("status")[-1]["online"])


def test_a_message_that_the_broker_refuses_is_given_up(broker):
    broker.settings += "\nmax_packet_size 150"
    broker.start()
    broker.subscribe()
    line = f"{video('is-live=true')} ! {broker.publisher()}"
    with playing(with_file(line, os.devnull)):
        wait_until(lambda: any(status.get("dropped") for status in broker.received("status")))


@pytest.mark.parametrize("topic", ["site/#", "a+b", "$SYS", "/", "a\tb"])
def test_a_topic_that_is_not_plain_text_is_refused(broker, topic):
    line = f"{video('num-buffers=1')} ! {broker.publisher(f'topic={quoted(topic)}')}"
    assert "without the wildcards" in launch(line).error()


def test_a_killed_process_leaves_lines_that_can_be_appended_to(tmp_path):
    path = tmp_path / "frames.jsonl"
    for run in range(1, 4):
        with playing(f"{video()} ! npupublish location={quoted(path)} append=true ! fakesink"):
            wait_until(lambda run=run: "\n".join(whole_lines(path)).count('"frame":50,') == run)
    line = f"{video('num-buffers=1')} ! npupublish location={quoted(path)} append=true ! fakesink"
    launch(line).succeeded()
    assert [json.loads(text)["frame"] for text in path.read_text().splitlines()].count(0) == 4


@pytest.mark.parametrize("pipe", ["standard output", "named", "named, never opened"])
def test_a_stalled_reader_does_not_block_the_stop(tmp_path, pipe):
    fifo, progress = tmp_path / "fifo", tmp_path / "progress.jsonl"
    os.mkfifo(fifo)
    with ExitStack() as stack:
        location, options = quoted(fifo), {}
        if pipe != "named, never opened":
            both_ends = stack.enter_context(fifo.open("r+b", buffering=0))
        if pipe == "standard output":
            location, options = "-", {"stdout": both_ends}
        line = f"-q {video()} ! {{publish}} ! npupublish location={location} ! fakesink"
        with playing(with_file(line, progress), **options) as player:
            wait_until(lambda: whole_lines(progress))
            if pipe != "named, never opened":
                wait_until(lambda: not select.select([], [both_ends], [], 0)[1])
            interrupt(player)
