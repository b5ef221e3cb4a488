"""Runs launch lines, and compares the objects that they publish."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

SUPPORT = Path(__file__).resolve().parent
SOURCE = SUPPORT.parents[2]
BUILD = Path(os.environ.get("GST_NPU_BUILD_DIR", SOURCE / "build")).resolve()
BUNDLED_MODEL = SOURCE / "pipelines/models/codes.onnx"
CODES = SOURCE / "tests/data/codes"
CLIP = SOURCE / "pipelines/media/codes.webm"

# Only a hang takes this long.
PATIENCE_S = 900


@cache
def onnxruntime_problem():
    command = [BUILD / "tools/gst-npu/gst-npu", "devices", "--json"]
    backends = json.loads(subprocess.check_output(command, env=environment()))["backends"]
    return next(entry for entry in backends if entry["name"] == "onnxruntime").get("problem")


def need_backend(name):
    if not (BUILD / f"lib/backends/{name}/lib{name}-backend.so").exists():
        pytest.skip(f"the {name} backend is not built")
    if name == "onnxruntime" and onnxruntime_problem():
        pytest.skip(onnxruntime_problem())


def environment(extra=None):
    return {
        **os.environ,
        "GST_PLUGIN_PATH": str(BUILD / "gst"),
        "GST_REGISTRY": str(BUILD / "pipelines-registry.bin"),
        "G_DEBUG": "fatal-criticals",
        "LC_ALL": "C.UTF-8",
        **(extra or {}),
    }


def quoted(value):
    return '"' + str(value).replace("\\", "\\\\").replace('"', '\\"') + '"'


def words_of(line):
    return re.findall(r'(?:[^\s"]|"(?:\\.|[^"\\])*")+', line)


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str
    frames: list

    @property
    def output(self):
        return self.stdout + self.stderr

    def succeeded(self):
        assert self.status == 0, self.output
        return self

    def error(self):
        """The first bus error of a process that ended by itself. No other may have a cause."""
        errors = re.findall(r"^ERROR: from element [^ ]+: (.*)$", self.output, re.MULTILINE)
        assert self.status > 0 and errors, self.output
        assert set(errors[1:]) <= {"Internal data stream error."}, self.output
        return errors[0]


def run_launcher(command, env=None):
    """The status and both outputs of a command that is, or becomes, gst-launch-1.0.

    GStreamer 1.22's now and then prints an error that comes at once, and then waits for ever.
    An interrupt ends that wait, but not a pipeline that hangs while it stops.
    """
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "errors": "replace"}
    with subprocess.Popen(command, env=environment(env), **pipes) as process:
        waits_since_error = 0
        for _ in range(PATIENCE_S):
            try:
                stdout, stderr = process.communicate(timeout=1)
                return process.returncode, stdout, stderr
            except subprocess.TimeoutExpired as waiting:
                waits_since_error += b"ERROR: from element" in (waiting.stderr or b"")
                if waits_since_error == 10:
                    process.send_signal(signal.SIGINT)
        process.kill()
    pytest.fail(f"{command} does not end")


def launch(line, env=None, wrapper=()):
    """`{publish}` in the line stands for an npupublish whose lines become `frames`."""
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder, "results.jsonl")
        line = line.replace("{publish}", f"npupublish location={quoted(results)}")
        status, stdout, stderr = run_launcher(
            [*wrapper, "gst-launch-1.0", "--no-fault", *words_of(line)], env
        )
        lines = results.read_text().splitlines() if results.exists() else []
    return Run(status, stdout, stderr, [json.loads(text) for text in lines])


def infer(
    model, pictures, *, settings="", jpeg="", pre="", decoder="npuyolodecode", publish="", env=None
):
    """Runs the usual line on JPEG pictures, as consecutive frames of one stream."""
    with tempfile.TemporaryDirectory() as folder:
        for index, picture in enumerate(pictures):
            Path(folder, f"{index}.jpg").symlink_to(picture)
        return launch(
            f"multifilesrc location={quoted(folder + '/%d.jpg')} stop-index={len(pictures) - 1} "
            f"caps=image/jpeg ! jpegdec {jpeg} ! npupreprocess {pre} "
            f"! npuinfer model={quoted(model)} {settings} ! {decoder} "
            f"! {{publish}} {publish} ! fakesink",
            env,
        )


def run_example(script, *arguments, sink="fakesink", env=None):
    """The frames that a script of pipelines/ prints."""
    done = subprocess.run(
        [SOURCE / "pipelines" / script, *arguments, *sink.split()],
        env=environment(env),
        capture_output=True,
        timeout=PATIENCE_S,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def iou(a, b):
    width = max(0, min(a[2], b[2]) - max(a[0], b[0]))
    height = max(0, min(a[3], b[3]) - max(a[1], b[1]))
    areas = sum((box[2] - box[0]) * (box[3] - box[1]) for box in (a, b))
    return width * height / (areas - width * height)


def best_match(class_id, box, frame):
    """The overlap and the object of that class in a published frame that fits `box` best."""
    rivals = [found for found in frame["objects"] if found["class_id"] == class_id]
    matches = [(iou(box, found["box"]), found) for found in rivals]
    return max(matches, key=lambda match: match[0], default=(0, None))


def run_application(script, arguments, env):
    """What a script of this folder writes as JSON to the path in its first argument."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        done = subprocess.run(
            [sys.executable, SUPPORT / script, report, *arguments],
            env=environment(env),
            capture_output=True,
            errors="replace",
            timeout=PATIENCE_S,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(report.read_text())


def play_in_one_process(lines, env=None):
    """The reports of in_process.py. The lines publish with a bare npupublish."""
    return run_application("in_process.py", lines, env)
