"""A brief pass of libFuzzer over every target of tests/fuzz."""

import subprocess
from pathlib import Path


def test_every_target_gets_in_and_finds_nothing():
    command = [Path(__file__).resolve().parents[2] / "run", "fuzz", "--seconds", "10"]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, timeout=3600)
    print(done.stdout)
    assert done.returncode == 0

    rows = [line.split() for line in done.stdout.splitlines()[1:]]
    assert rows
    assert [target for target, _, accepted, *_ in rows if int(accepted) == 0] == []
