"""What the steps of building an archive share: commands, and folders that are made once."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "gst-npu/archive")
JOBS = os.environ.get("GST_NPU_JOBS") or str(os.cpu_count())


class StepError(Exception):
    pass


def say(text: str) -> None:
    print(f"archive: {text}", file=sys.stderr, flush=True)


def run(*words: object, cwd: Path | None = None, env: Mapping[str, object] | None = None) -> str:
    """Returns what the command printed. `env` adds to the environment."""
    command = [str(word) for word in words]
    done = subprocess.run(
        command,
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in (env or {}).items()},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        check=False,
    )
    if done.returncode != 0:
        raise StepError(f"this failed: {shlex.join(command)}\n{done.stdout[-6000:]}")
    return done.stdout


def once(folder: Path, recipe: object, fill: Callable[[Path], object]) -> Path:
    """Fills an empty `folder`, and again only if that was interrupted or the recipe changes."""
    stamp = folder.with_name(f"{folder.name}.recipe")
    if not (folder.exists() and stamp.exists() and stamp.read_text() == repr(recipe)):
        stamp.unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        fill(folder)
        stamp.write_text(repr(recipe))
    return folder


def is_elf(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"
