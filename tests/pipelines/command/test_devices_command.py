"""gst-npu devices. Cameras and displays are in tests/unit/toolbox."""

import json
import shutil
import subprocess

import pytest

import dpu
from launching import BUNDLED_MODEL, PATIENCE_S, environment, need_backend
from subjects import SUBJECTS
from toolbox import answer, gst_npu, refusal

HEADLESS = {"DISPLAY": "", "WAYLAND_DISPLAY": ""}


def entry(report, name):
    [backend] = [backend for backend in report["backends"] if backend["name"] == name]
    return backend


@pytest.mark.parametrize("subject", SUBJECTS, ids=lambda subject: subject.backend)
def test_the_self_test_passes_on_each_backend(subject, tmp_path):
    need_backend(subject.backend)
    model = subject.model(tmp_path)
    own = [model] if model.parent == tmp_path else []
    report = answer(
        "devices", "--self-test", *own, "--report", tmp_path / "report", env=subject.environment()
    )
    assert entry(report, subject.backend)["usable"]
    results = {test["backend"]: test["result"] for test in report["self_test"]}
    assert results[subject.backend] == "passed"


@pytest.mark.parametrize(
    "subject", [each for each in SUBJECTS if each.without_runtime], ids=lambda each: each.backend
)
def test_an_unusable_backend_names_what_it_lacks(subject):
    need_backend(subject.backend)
    env, words = subject.without_runtime
    backend = entry(answer("devices", env=env), subject.backend)
    assert not backend["usable"] and words in backend["problem"]


def test_wrong_boxes_fail_the_self_test_and_a_missing_build_is_skipped(cpu, tmp_path):
    model = shutil.copy(BUNDLED_MODEL, tmp_path)
    (tmp_path / "codes.modelinfo").write_text("[images]\nscale=1/25500\n")
    report = answer(
        "devices", "--self-test", model, "--report", tmp_path / "r", status=1, env=dpu.vart()
    )
    results = {test["backend"]: test for test in report["self_test"]}
    assert results.pop("vart")["result"] == "skipped"
    assert {test["result"] for test in results.values()} == {"failed"}
    assert all("0 of 3 codes" in test["detail"] for test in results.values())


def test_a_dpu_is_described_with_the_keys_of_xdputil(tmp_path):
    env = dpu.vart(cores=3, batch=2, fingerprint=0x101000056010407)
    report = answer("devices", "--status", dpu.codes_xmodel(tmp_path), env=env)
    details = entry(report, "vart")["details"]
    assert details["DPU IP Spec"] == {"DPU Core Count": 3, "IP version": "v4.1.0"}
    assert "libxir.so" in details["VAI Version"]
    core = details["kernels"][2]
    assert (core["DPU Arch"], core["fingerprint"]) == ("DPUCZDX8G_ISA1_B4096", "0x101000056010407")
    assert (core["DPU Batch Number"], core["DPU Frequency (MHz)"]) == (2, 300)
    assert core["common_registers"]["AP status"] == "idle"
    assert "requests=6" in report["launch"]
    assert "AP status" not in gst_npu("devices", env=env).succeeded().stdout


def test_a_board_without_a_dpu_is_told_so():
    backend = entry(answer("devices", env=dpu.vart(cores=0)), "vart")
    assert "There is no DPU" in backend["problem"]


def test_the_launch_line_runs_whatever_the_model_is_called(cpu, tmp_path):
    model = tmp_path / 'it\'s "a" ! $(model) \\.onnx'
    shutil.copy(BUNDLED_MODEL, model)
    report = answer("devices", model, env=HEADLESS)
    if not report["launch"].endswith("fakesink") or "filesrc" not in report["launch"]:
        pytest.skip("the line would use this machine's camera or display")
    done = subprocess.run(
        ["sh", "-c", report["launch"]],
        env=environment(),
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
        check=True,
    )
    assert json.loads(done.stdout.splitlines()[0])["objects"]


def test_a_missing_model_is_an_error():
    assert "absent.onnx" in refusal("devices", "absent.onnx", status=66)
