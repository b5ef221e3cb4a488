"""A real file system that a test can fill: a tmpfs in a namespace of its own."""

import errno
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from background import running


class SmallDisk:
    """A command behind `wrapper` sees it at its folder, and the test at `path`."""

    def __init__(self, holder, folder):
        self.wrapper = ["nsenter", f"--target={holder}", "--user", "--mount"]
        self.wrapper += ["--preserve-credentials", "env", f"--chdir={folder.parent}"]
        self.path = Path(f"/proc/{holder}/root{folder}")

    def fill(self):
        with (self.path / "filler").open("ab", buffering=0) as filler:
            with pytest.raises(OSError, match=f"Errno {errno.ENOSPC}"):
                while True:
                    filler.write(bytes(1 << 16))

    def free(self):
        (self.path / "filler").unlink(missing_ok=True)


@contextmanager
def small_disk(folder):
    folder.mkdir()
    script = 'mount -t tmpfs -o size=128m small "$0" && echo mounted && read -r _'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with running(
        "unshare", "--map-root-user", "--mount", "sh", "-c", script, folder, **pipes
    ) as sh:
        if not sh.stdout.readline():
            pytest.skip("this system lets no user mount a tmpfs")
        yield SmallDisk(sh.pid, folder)
