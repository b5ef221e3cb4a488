"""One photo, and what the bundled model finds in it."""

import json

from launching import BUILD, BUNDLED_MODEL, CODES, best_match, environment
from workshop import run

COMMAND = BUILD / "tools/gst-npu/gst-npu"
PHOTO = CODES / "landscape.jpg"
EXPECTED = json.loads((CODES / "expected.json").read_text())["pictures"][0]


def recorded_model(folder):
    """A dump that answers every picture as the model answers the photo. It needs no runtime, and
    takes 8-bit pixels as a board's model does."""
    dump = "dump", BUNDLED_MODEL, PHOTO, "--outputs-only", "-o", folder / "dump"
    run(COMMAND, *dump, env=environment())
    for path in (folder / "dump").glob("dump.json*"):
        text = path.read_text().replace("float32", "uint8", 1)  # The input comes first.
        path.write_text(text.replace("ranges=0,1\n", "ranges=0,255\n"))
    return folder / "dump/dump.json"


def assert_finds_the_codes(printed, frames=1, least_iou=0.9):
    lines = [json.loads(line) for line in printed.splitlines() if line.startswith('{"version"')]
    assert len(lines) == frames, printed
    for line in lines:
        assert len(line["objects"]) == len(EXPECTED["objects"]), printed
        for wanted in EXPECTED["objects"]:
            assert best_match(wanted["class_id"], wanted["box"], line)[0] > least_iou, printed


def check_the_command(command, folder, env):
    """Has another build of gst-npu describe a model as the usual one does, and run a config."""
    inspect = "inspect", "--json", BUNDLED_MODEL.with_name("codes_cv181x.cvimodel")
    expected = run(COMMAND, *inspect, env=environment())
    assert json.loads(run(*command, *inspect, env=env)) == json.loads(expected)

    config = folder / "test.conf"
    config.write_text(
        "[pipeline]\nlaunch = videotestsrc num-buffers=3 ! video/x-raw,width=640,height=480 "
        f"! npudetect model={recorded_model(folder)} ! nputrack ! npupublish location=- "
        "! npuoverlay ! fakesink\n"
    )
    assert_finds_the_codes(run(*command, "run", config, env=env), frames=3)
