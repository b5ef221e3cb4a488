"""Writes and runs gst-launch-1.0 lines."""

import os
import re
import shlex
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

Element = list[str]  # A name and its settings.

POLL_SECONDS = 0.02
DRAIN_SECONDS = 10


def setting(name: str, value: str | Path) -> str:
    """gst-launch joins its arguments and parses them again, so values need quotes of its own."""
    text = str(value)
    if not re.fullmatch(r"[\w./:+-]+", text):
        text = '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'
    return f"{name}={text}"


def first_error(log: str) -> str:
    """The user's part of the first error: the later ones only follow from it."""
    if "reason not-linked" in log.partition("ERROR: ")[2].partition("ERROR: ")[0]:
        return "The input has no video that an installed decoder reads."
    found = re.search(
        r"^(?:ERROR: from element \S*?([^/:\s]+): |WARNING: erroneous pipeline: )"
        r"(.*?)(?=^Additional debug info|^ERROR|\Z)",
        log,
        re.MULTILINE | re.DOTALL,
    )
    if not found:
        return log.strip()
    return (f"{found[1]}: " if found[1] else "") + found[2].strip()


class Notes:
    """The warnings and the info, such as what was assumed, in gst-launch's growing output."""

    def __init__(self, output: IO[bytes]) -> None:
        self._output = output
        self._offset = 0
        self._previous = ""
        self._seen: set[str] = set()

    def new(self) -> Iterator[str]:
        data = os.pread(self._output.fileno(), 1 << 20, self._offset)
        whole_lines = data[: data.rfind(b"\n") + 1]
        self._offset += len(whole_lines)
        for line in whole_lines.decode(errors="replace").splitlines():
            note = line if self._previous == "INFO:" else ""
            if warning := re.match(r"WARNING: from element \S+: (.*)", line):
                note = f"Warning: {warning[1]}"
            self._previous = line
            if note and note not in self._seen:
                self._seen.add(note)
                yield note


@contextmanager
def stop_requests() -> Iterator[list[float]]:
    """Collects the times of the signals that would otherwise end this process."""
    times: list[float] = []
    previous = {
        number: signal.signal(number, lambda *_: times.append(time.monotonic()))
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    }
    try:
        yield times
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


class Launch:
    def __init__(self, elements: list[Element], plugins: Path | None = None) -> None:
        self.words = ["gst-launch-1.0", "-e", *elements[0]]
        for element in elements[1:]:
            self.words += ["!", *element]
        self.variables = {"GST_PLUGIN_PATH": str(plugins)} if plugins else {}

    def __str__(self) -> str:
        """The line for a shell."""
        variables = [f"{name}={shlex.quote(value)}" for name, value in self.variables.items()]
        words = [word if word == "!" else shlex.quote(word) for word in self.words]
        return " ".join(variables + words)

    def succeeds(self, seconds: float, folder: Path | None = None) -> bool:
        try:
            subprocess.run(self.words, cwd=folder, capture_output=True, timeout=seconds, check=True)
        except subprocess.SubprocessError:
            return False
        return True

    def run(self, poll: Callable[[], None], tell: Callable[[str], None]) -> str | None:
        """Runs until the stream ends or the user stops it. Returns the error, if there is one."""
        with (
            tempfile.TemporaryFile() as output,
            tempfile.TemporaryFile("w+", errors="replace") as log,
            stop_requests() as stops,
        ):
            notes = Notes(output)

            def update() -> None:
                for note in notes.new():
                    tell(note)
                poll()

            # In a session of its own it gets one SIGINT, from here. A second one would make it
            # quit with the video file unfinished.
            process = subprocess.Popen(
                self.words,
                env={**os.environ, **self.variables, "LANGUAGE": "en"},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=log,
                start_new_session=True,
            )
            try:
                while process.poll() is None and not stops:
                    time.sleep(POLL_SECONDS)
                    update()
                    if b"ERROR: " in os.pread(log.fileno(), 1 << 16, 0):
                        # GStreamer 1.22's may print an error that comes at once, and never quit.
                        with suppress(subprocess.TimeoutExpired):
                            process.wait(DRAIN_SECONDS)
                        break
                process.send_signal(signal.SIGINT)
                while process.poll() is None and len(stops) == 1:
                    if time.monotonic() > stops[0] + DRAIN_SECONDS:
                        break
                    time.sleep(POLL_SECONDS)
                    update()
            finally:
                process.kill()
                process.wait()
            update()
            log.seek(0)
            text = log.read()

        if "Output window was closed" in text:
            return None
        if "ERROR" in text or (process.returncode != 0 and not stops):
            return first_error(text) or f"gst-launch-1.0 ended with status {process.returncode}"
        return None
