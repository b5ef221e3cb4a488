"""Follows the steps on a page of the manual, and compares what they print with what it shows."""

import os
import re
import subprocess
from dataclasses import dataclass

from background import PATIENCE_S
from launching import SOURCE, environment
from toolbox import COMMAND

DOCS = SOURCE / "docs"
FENCED = re.compile(r"^```(\w*)\n(.*?)^```\n", re.MULTILINE | re.DOTALL)
NUMBER = r"\d+(?:\.\d+)?"
PORT = "8080"

# Root's commands work in the test's folder, and those that would change the system are left out.
SUDO = """
sudo() {
    case $1 in
        mkdir | cp | install | gst-npu) "$@" ;;
        useradd | systemctl) ;;
        *) echo "The test has no stand-in for sudo $1" >&2; return 1 ;;
    esac
}
"""


@dataclass
class Step:
    """A file for the reader to save, or else commands and perhaps what they print."""

    text: str
    file: str = ""
    output: str = ""


def steps_of(page):
    """A block after "Save … as `NAME`" is a file, `sh` is commands, and `text` their output."""
    text, steps, end = page.read_text(), [], 0
    for block in FENCED.finditer(text):
        language, content = block.groups()
        lead = text[end : block.start()].strip().split("\n\n")[-1]
        end = block.end()
        if saved := re.search(r"Save\s+\w+\s+as\s+`([^`]+)`", lead):
            steps.append(Step(content, file=saved[1]))
        elif language == "sh":
            steps.append(Step(content))
        elif language == "text":
            steps[-1].output = content
    return steps


def is_as_shown(printed, shown):
    """`…` stands for anything, white space is free, and scores and pixels may be off by 2%."""
    pattern, numbers = "", []
    for token in re.findall(rf"{NUMBER}|\S", shown):
        if re.fullmatch(r"\d+\.\d+|\d{2,}", token):
            numbers.append(float(token))
            pattern += rf"({NUMBER})\s*"
        else:
            pattern += ".*?" if token == "…" else re.escape(token) + r"\s*"
    match = re.fullmatch(pattern, printed.strip(), re.DOTALL)
    return bool(match) and all(
        abs(float(found) - wanted) <= 0.02 * max(wanted, 1)
        for found, wanted in zip(match.groups(), numbers, strict=True)
    )


class Reader:
    """Starts in `checkout`, which stands for the repository and for the system's root."""

    def __init__(self, checkout, variables=None):
        (checkout / "pipelines").symlink_to(SOURCE / "pipelines")
        self.root = checkout
        self.folder = checkout
        self.port = "0"
        path = f"{COMMAND.parent}:{os.environ['PATH']}"
        self.env = environment({"PATH": path, "no_proxy": "127.0.0.1", **(variables or {})})

    def adapted(self, text):
        text = text.replace(" -g gst-npu", "").replace(PORT, self.port)
        return re.sub(r"/(opt|etc)/", lambda path: f"{self.root}{path[0]}", text)

    def follow(self, step):
        if step.file:
            (self.folder / step.file).write_text(step.text.replace(PORT, "0"))
            return
        place = self.root / "place"
        done = subprocess.run(
            ["bash", "-ec", f"{SUDO}{self.adapted(step.text)}pwd >'{place}'"],
            cwd=self.folder,
            env=self.env,
            capture_output=True,
            text=True,
            timeout=PATIENCE_S,
            check=False,
        )
        assert done.returncode == 0, step.text + done.stdout + done.stderr
        assert not step.output or is_as_shown(done.stdout, step.output), step.text + done.stdout
        self.folder = self.root / place.read_text().strip()
