"""Fetches a file of known contents, and gives up in time."""

import hashlib
import http.client
import os
import queue
import threading
import urllib.request
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit


class DownloadError(Exception):
    pass


@dataclass(frozen=True)
class Pinned:
    size: int
    sha256: str

    def matches(self, data: bytes) -> bool:
        return hashlib.sha256(data).hexdigest() == self.sha256


def read_url(url: str, limit: int, seconds: float) -> bytes:
    """Reads on a thread, because a socket's time-out covers neither DNS nor a trickle."""
    outcome: queue.Queue[bytes | Exception] = queue.Queue()

    def read() -> None:
        try:
            with urllib.request.urlopen(url, timeout=2 * seconds) as response:
                outcome.put(response.read(limit))
        except (OSError, ValueError, http.client.HTTPException) as error:
            outcome.put(error)

    threading.Thread(target=read, daemon=True).start()
    try:
        result = outcome.get(timeout=seconds)
    except queue.Empty:
        raise DownloadError(f"not done after {seconds:g} s") from None
    if isinstance(result, Exception):
        raise DownloadError(getattr(result, "reason", result))
    return result


def store(path: Path, data: bytes) -> None:
    partial = path.with_name(f"{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        raise DownloadError(f"cannot write {path}: {error.strerror}") from None


def fetch(path: Path, pinned: Pinned, urls: Sequence[str], seconds_each: float) -> None:
    """Leaves the pinned file at the path, from the first address that has it."""
    if os.access(path, os.R_OK) and pinned.matches(path.read_bytes()):
        return
    failures = []
    for url in urls:
        try:
            data = read_url(url, pinned.size + 1, seconds_each)
            if not pinned.matches(data):
                raise DownloadError("wrong SHA-256")
        except DownloadError as error:
            failures.append(f"{urlsplit(url).hostname or url}: {error}")
        else:
            store(path, data)
            return
    raise DownloadError("; ".join(failures) or "no address to download from")
