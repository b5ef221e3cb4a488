"""How the backends open their runtimes, and share them within a process."""

import shutil
import subprocess

import pytest

from launching import BUILD, BUNDLED_MODEL, PATIENCE_S, need_backend
from toolbox import answer


def rig(name, *arguments):
    program = BUILD / "tests/rigs" / name
    if not program.exists():
        pytest.skip(f"{name} is not built")
    return subprocess.check_output([program, *arguments], text=True, timeout=PATIENCE_S)


def problem_of(name, env):
    need_backend(name)
    backends = answer("devices", env=env)["backends"]
    return next(backend["problem"] for backend in backends if backend["name"] == name)


def test_a_missing_library_is_named_once():
    problem = problem_of("dnndk", {"LD_LIBRARY_PATH": ""})
    assert problem.startswith("Cannot find libn2cube.so. On a board")


def test_a_library_that_does_not_load_keeps_the_loaders_reason(tmp_path):
    shutil.copy(BUNDLED_MODEL, tmp_path / "libn2cube.so.4")
    problem = problem_of("dnndk", {"LD_LIBRARY_PATH": str(tmp_path)})
    assert problem.startswith("Cannot load libn2cube.so.4 (") and "ELF" in problem


@pytest.mark.parametrize(
    "name", ["libonnxruntime.so", "libonnxruntime.so.1.23.2", "lib/libonnxruntime.so.1"]
)
def test_onnx_runtime_is_found_in_its_folder_by_any_version(tmp_path, name):
    (tmp_path / "lib").mkdir()
    for file in name, "libonnxruntime_providers_shared.so":
        shutil.copy(BUNDLED_MODEL, tmp_path / file)
    problem = problem_of("onnxruntime", {"GST_NPU_ONNXRUNTIME": str(tmp_path)})
    assert problem.startswith(f"Cannot load {tmp_path / name} (")


def test_opencvs_threads_change_only_between_runs():
    resizes, clashes = map(int, rig("resize-opencv-pool", BUNDLED_MODEL).split())
    assert (resizes, clashes) == (5, 0)


def test_a_helper_that_outlasts_its_time_is_killed_and_reaped():
    deaf = "trap '' ALRM TERM; exec sleep 100000"
    assert rig("run-helper", "1", "/bin/sh", "-c", deaf) == "late\n"


def test_a_helper_that_ends_in_time_gives_its_status_and_log():
    script = "echo no DPU >&2; exit 3"
    assert rig("run-helper", str(PATIENCE_S), "/bin/sh", "-c", script) == "3\nno DPU\n"
