"""npupublish with a real broker on the loopback interface, with pipes, and when it is killed."""

import json
import os
import re
import select
import signal
import socket
import subprocess
import time
from contextlib import ExitStack

import pytest

from background import PATIENCE_S, playing, wait_until
from launching import BUNDLED_MODEL, SOURCE, launch, need_backend, quoted
from mqtt_broker import PASSWORD, whole_lines

pytestmark = pytest.mark.usefixtures("cpu")


def video(source=""):
    """The model sees only the first frame, which keeps this quick."""
    return (
        f"videotestsrc {source} ! video/x-raw,format=I420,width=64,height=64 "
        f"! npudetect model={quoted(BUNDLED_MODEL)} interval=1000"
    )


def publisher_warns(output):
    """The model warns too, where OpenCV stands in for ONNX Runtime."""
    return re.search(r"^WARNING: .*GstNpuPublish", output, re.M) is not None


def interrupt(process):
    process.send_signal(signal.SIGINT)
    assert process.wait(PATIENCE_S) == 0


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
    assert not publisher_warns(run.output)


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
        wait_until(lambda: publisher_warns(player.output()))
        interrupt(player)
        assert expected in player.output() and "hunter2" not in player.output()


@pytest.mark.parametrize("state", ["absent", "silent"])
def test_video_flows_without_a_broker(broker, state):
    if state == "silent":
        broker.socket.listen()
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


def test_settings_for_a_broker_that_is_not_set_get_a_warning():
    line = f"{video('num-buffers=1')} ! {{publish}} topic=a credentials=b queue-size=3 ! fakesink"
    output = launch(line).succeeded().output
    for setting in ("topic", "credentials", "queue-size"):
        assert f"{setting} has no use without a broker" in output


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


def test_a_stalled_terminal_does_not_block_the_stop():
    with ExitStack() as stack:
        _, terminal = (stack.enter_context(open(end, "wb")) for end in os.openpty())
        line = f"-q --no-position {video()} ! npupublish location=- ! fakesink"
        with playing(line, stdout=terminal) as player:
            wait_until(lambda: not select.select([], [terminal], [], 0.5)[1])
            interrupt(player)


def test_a_branch_lets_the_video_play_without_a_reader(tmp_path):
    fifo, progress = tmp_path / "fifo", tmp_path / "progress.jsonl"
    os.mkfifo(fifo)
    line = (
        f"-q {video()} ! tee name=t ! queue ! {{publish}} ! fakesink t. ! queue leaky=downstream "
        f"! npupublish location={quoted(fifo)} ! fakesink async=false"
    )
    with playing(with_file(line, progress)) as player:
        wait_until(lambda: len(whole_lines(progress)) > 300)
        interrupt(player)


def test_a_long_wait_for_a_reader_is_told_and_loses_nothing(tmp_path):
    fifo = tmp_path / "fifo"
    os.mkfifo(fifo)
    line = f"{video('num-buffers=5')} ! npupublish location={quoted(fifo)} ! fakesink"
    with playing(line) as player:
        wait_until(lambda: f"Nothing has been read from {fifo}" in player.output())
        assert [json.loads(text)["frame"] for text in whole_lines(fifo)] == [0, 1, 2, 3, 4]
        assert player.wait(PATIENCE_S) == 0
