"""Processes that run beside a test."""

import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from launching import environment, words_of

# Only a hang takes this long.
PATIENCE_S = 120


def wait_until(holds, explain=lambda: "waited in vain", patience_s=PATIENCE_S, pause_s=0.02):
    deadline = time.monotonic() + patience_s
    while not (answer := holds()):
        assert time.monotonic() < deadline, explain()
        time.sleep(pause_s)
    return answer


@contextmanager
def running(*command, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def playing(line, **options):
    """A gst-launch-1.0, with `output()` for what it has printed."""
    with tempfile.NamedTemporaryFile("a") as log:
        options = {"stdout": log, "stderr": log, "env": environment(), **options}
        with running("gst-launch-1.0", "--no-fault", *words_of(line), **options) as process:
            process.output = Path(log.name).read_text
            yield process
