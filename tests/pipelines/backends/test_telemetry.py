"""ONNX Runtime is told to send nothing before it loads. Stand-ins record what it would be told."""

import os
import re
import subprocess
import sys

import pytest

from launching import BUILD, BUNDLED_MODEL, CODES, PATIENCE_S, SOURCE, environment, need_backend

SWITCH = "ORT_DISABLE_TELEMETRY"
COMMAND = BUILD / "tools/gst-npu/gst-npu"
ENTRIES = {
    "elements": [
        *"gst-launch-1.0 videotestsrc num-buffers=1 ! npudetect".split(),
        *(f"model={BUNDLED_MODEL}", "!", "fakesink"),
    ],
    "network": [BUILD / "tests/rigs/load-network", BUNDLED_MODEL],
    "detect": [COMMAND, "detect", BUNDLED_MODEL, CODES / "landscape.jpg"],
    "devices": [COMMAND, "devices"],
}
IMPORTERS = [
    script
    for folder in ("pipelines", "python", "tests", "tools")
    for script in sorted((SOURCE / folder).rglob("*.py"))
    if re.search(r"^\s*(import|from) onnxruntime\b", script.read_text(), re.MULTILINE)
]


def with_switch(value, **more):
    env = {name: text for name, text in environment(more).items() if name != SWITCH}
    return env if value is None else {**env, SWITCH: value}


@pytest.mark.parametrize(
    ("entry", "given"), [*((name, None) for name in ENTRIES), ("network", ""), ("network", "0")]
)
def test_the_library_finds_it_switched_off(tmp_path, entry, given):
    need_backend("onnxruntime")
    if ENTRIES[entry][0] == COMMAND and not COMMAND.exists():
        pytest.skip("the command is not built")
    record = tmp_path / "record"
    witness = BUILD / "tests/rigs/libonnxruntime-witness.so"
    env = with_switch(given, GST_NPU_ONNXRUNTIME=str(witness), WITNESS_RECORD=str(record))
    subprocess.run(ENTRIES[entry], env=env, cwd=tmp_path, timeout=PATIENCE_S, check=False)

    found = os.fsdecode(record.read_bytes()).split("\0")
    assert [setting for setting in found if setting.startswith(SWITCH)] == [f"{SWITCH}=1"]
    assert set(env) <= {setting.partition("=")[0] for setting in found}


@pytest.mark.parametrize("script", IMPORTERS, ids=lambda script: script.name)
def test_scripts_switch_it_off_before_the_import(tmp_path, script):
    (tmp_path / "onnx.py").touch()
    (tmp_path / "onnxruntime.py").write_text(f"import os\nprint(os.getenv('{SWITCH}'))\nexit()")
    env = with_switch(None, PYTHONPATH=str(tmp_path))
    assert subprocess.check_output([sys.executable, script], env=env, text=True) == "1\n"


def test_the_tools_switch_it_off_for_the_packages_that_they_run():
    command = ["bash", "-c", f'source "$0" && printenv {SWITCH}', SOURCE / "tools/common.sh"]
    assert subprocess.check_output(command, env=with_switch(None), text=True) == "1\n"
