import hashlib
import time

import pytest

from download import DownloadError, Pinned, fetch
from loopback import serve

CONTENT = bytes(range(256)) * 100
PINNED = Pinned(len(CONTENT), hashlib.sha256(CONTENT).hexdigest())


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serve(CONTENT) as address:
        yield address


@pytest.mark.parametrize("first", ["good", "moved", "missing", "wrong", "cut"])
def test_takes_the_first_address_that_has_the_file(server, tmp_path, first):
    path = tmp_path / "new/model"
    fetch(path, PINNED, [f"{server}/{first}", f"{server}/good"], 20)
    assert path.read_bytes() == CONTENT
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("path", ["wrong", "longer", "cut"])
def test_keeps_nothing_of_other_contents(server, tmp_path, path):
    with pytest.raises(DownloadError, match="127.0.0.1: wrong SHA-256"):
        fetch(tmp_path / "model", PINNED, [f"{server}/{path}"], 20)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("path", ["silent", "trickle"])
def test_gives_up_on_a_slow_server(server, tmp_path, path):
    start = time.monotonic()
    with pytest.raises(DownloadError, match="not done after 0.5 s"):
        fetch(tmp_path / "model", PINNED, [f"{server}/{path}"], 0.5)
    assert time.monotonic() - start < 10


def test_a_cached_file_needs_no_server(tmp_path):
    (tmp_path / "model").write_bytes(CONTENT)
    fetch(tmp_path / "model", PINNED, [], 20)


def test_a_damaged_cached_file_is_replaced(server, tmp_path):
    (tmp_path / "model").write_bytes(CONTENT[:-1])
    fetch(tmp_path / "model", PINNED, [f"{server}/good"], 20)
    assert (tmp_path / "model").read_bytes() == CONTENT


def test_an_unwritable_cache_is_named(server, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(DownloadError, match="cannot write"):
        fetch(tmp_path / "file/model", PINNED, [f"{server}/good"], 20)
