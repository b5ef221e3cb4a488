"""The generated pages say what the command says."""

import json
import subprocess

from launching import BUILD, SOURCE
from toolbox import COMMAND

FOLDER = SOURCE / "tools/gst-npu/man"


def test_the_page_is_up_to_date(tmp_path):
    fresh = tmp_path / "gst-npu.1"
    subprocess.run([FOLDER / "write_page.py", COMMAND, "--output", fresh], check=True)
    advice = f"Run {FOLDER}/write_page.py {COMMAND}"
    assert (FOLDER / "gst-npu.1").read_text() == fresh.read_text(), advice


def test_the_page_is_installed():
    installed = json.loads((BUILD / "meson-info/intro-installed.json").read_text())
    assert installed[str(FOLDER / "gst-npu.1")].endswith("/man1/gst-npu.1")


def test_the_page_of_settings_is_up_to_date(tmp_path):
    writer, page = SOURCE / "tools/gst-npu/settings/write_page.py", SOURCE / "docs/settings.md"
    subprocess.run([writer, COMMAND, tmp_path / "fresh.md"], check=True)
    assert page.read_text() == (tmp_path / "fresh.md").read_text(), f"Run {writer} {COMMAND} {page}"
