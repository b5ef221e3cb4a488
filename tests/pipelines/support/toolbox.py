"""Runs the gst-npu command."""

import json
import struct
import subprocess

from launching import BUILD, PATIENCE_S, Run, environment

COMMAND = BUILD / "tools/gst-npu/gst-npu"


def gst_npu(*arguments, env=None):
    done = subprocess.run(
        [COMMAND, *map(str, arguments)],
        env=environment(env),
        capture_output=True,
        errors="replace",
        timeout=PATIENCE_S,
        check=False,
    )
    return Run(done.returncode, done.stdout, done.stderr, [])


def answer(*arguments, status=0, env=None):
    """What --json gives."""
    run = gst_npu(*arguments, "--json", env=env)
    assert run.status == status, run.output
    return json.loads(run.stdout)


def refusal(*arguments, status=78, env=None):
    run = gst_npu(*arguments, env=env)
    assert run.status == status, run.output
    return run.stderr


def with_orientation(jpeg, number, order="<"):
    """The bytes of a JPEG file, with EXIF's note on how to turn it."""
    entries = struct.pack(f"{order}HHIIHHIH2x", 0x100, 4, 1, 3, 0x112, 3, 1, number)
    tiff = (b"II" if order == "<" else b"MM") + struct.pack(f"{order}HIH", 42, 8, 2) + entries
    segment = b"Exif\0\0" + tiff + bytes(4)
    return jpeg[:2] + struct.pack(">HH", 0xFFE1, 2 + len(segment)) + segment + jpeg[2:]
