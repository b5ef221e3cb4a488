"""Several models and processes on one DPU. The emulator takes the lock with VART's own code."""

import copy
import fcntl
import os
import re
import shutil
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from dpu import (
    PICTURES,
    codes_elf,
    codes_graph,
    codes_xmodel,
    convolve,
    n2cube,
    save,
    small_graph,
    vart,
)
from launching import PATIENCE_S, SOURCE, infer, launch
from mqtt_broker import whole_lines
from service import Service
from toolbox import answer

PHOTO = f"filesrc location={PICTURES[0]} ! jpegdec"


def camera(model):
    return (
        f"[pipeline]\nlaunch = multifilesrc location={PICTURES[0]} caps=image/jpeg,framerate=20/1 "
        f"! jpegdec ! identity sync=true ! npudetect model={model} "
        "! npupublish location=results.jsonl ! fakesink\n"
    )


@pytest.fixture
def model(tmp_path):
    vart()
    return codes_xmodel(tmp_path)


@pytest.fixture
def service(tmp_path):
    with closing(Service(tmp_path)) as service:
        yield service


def wait_for_more_results(service):
    def count():
        return len(whole_lines(service.folder / "results.jsonl"))

    before = count()
    service.wait_until(lambda: count() > before + 2)


def copy_of(model):
    other = model.with_stem("other")
    shutil.copy(model, other)
    shutil.copy(next(model.parent.glob("codes*.modelinfo")), f"{other}.modelinfo")
    return other


def test_a_vendors_model_and_a_second_one_run_in_one_pipeline(data, model):
    (frame,) = (
        launch(
            f"{PHOTO} ! npudetect name=codes model={model} "
            f"! npudetect model={data}/dpu/yolox_nano_kv260.xmodel score-threshold=0.01 "
            "! {publish} ! fakesink",
            env=vart(),
        )
        .succeeded()
        .frames
    )
    assert len({found["stage"] for found in frame["objects"]}) == 2


@pytest.mark.parametrize(("make", "runtime"), [(codes_xmodel, vart), (codes_elf, n2cube)])
def test_a_model_changes_while_playing_and_its_trial_runs_alone(service, tmp_path, make, runtime):
    trace = tmp_path / "trace"
    env, first = runtime(cores=2, run_ms=150, replay=1, trace=trace), make(tmp_path)
    service.start(camera(first), **env).wait_for_results()
    service.reload(camera(copy_of(first)))
    service.wait_for_results(2)
    service.stop()

    runs = [[int(word) for word in line.split()] for line in trace.read_text().splitlines()]
    own = [run for run in runs if run[0] == service.process.pid]
    _, (_, _, start, end) = (run for run in runs if run not in own)
    assert own[0][2] < start < own[-1][2]
    assert all(run[3] <= start or end <= run[2] for run in own)


def unreadable(folder):
    graph = copy.deepcopy(codes_graph())
    del next(op for op in graph.ops if op.kind == "conv2d-fix").attributes["kernel"]
    return save(graph, folder)


def tiny(folder, **settings):
    def build(graph, picture):
        return [convolve(graph, picture, "out", [[[[1, 1, 1]]]] * 4, **settings)]

    return save(small_graph((8, 8, 3), build), folder)


@pytest.mark.parametrize(
    ("make", "words"),
    [(unreadable, "XIR cannot read"), (lambda folder: tiny(folder, nonlinear="TANH"), "TANH")],
)
def test_a_bad_second_model_leaves_the_first_running(service, model, tmp_path, make, words):
    service.start(camera(model), **vart(replay=1)).wait_for_results()
    service.reload(camera(make(tmp_path)))
    service.wait_for_log(words)
    wait_for_more_results(service)
    service.stop()


def test_a_second_model_that_hangs_the_dpu_gives_errors_and_no_abort(service, model, tmp_path):
    service.start(camera(model), **vart(replay=1, hang_on="picture")).wait_for_results()
    service.reload(camera(tiny(tmp_path)))
    service.wait_for_log("dpu timeout")
    service.wait_for_log("The DPU is stuck in the first run of")
    assert service.exit_status() == 70


def test_another_process_that_holds_the_dpu_is_named(service, model):
    env = vart(replay=1)
    service.start(camera(model), **env).wait_for_results()
    holder = f"Process {service.process.pid} holds the DPU"
    assert holder in infer(model, PICTURES[:1], env=env).error()
    assert holder in str(answer("devices", env=env)["backends"])
    service.stop()
    infer(model, PICTURES[:1], env=env).succeeded()


def test_a_process_that_takes_the_dpu_just_after_the_trial_is_named(model):
    env = vart(replay=1, run_ms=1000)
    with ThreadPoolExecutor() as pool, Path("/tmp", env["DPU_EMULATOR_LOCK"]).open("w") as lock:
        run = pool.submit(infer, model, PICTURES[:1], env=env)
        deadline = time.monotonic() + PATIENCE_S
        while f":{os.fstat(lock.fileno()).st_ino} " not in Path("/proc/locks").read_text():
            assert time.monotonic() < deadline and not run.done()
            time.sleep(0.01)
        # The helper has the lock, and this process is next in line.
        fcntl.lockf(lock, fcntl.LOCK_EX)
        assert f"Process {os.getpid()} holds the DPU" in run.result(120).error()


def test_the_lock_outlasts_the_model_that_took_it(service, model):
    env = vart(replay=1)
    service.start(camera(model), **env).wait_for_results()
    service.reload(camera(copy_of(model)))
    service.wait_for_results(2)
    wait_for_more_results(service)
    holder = f"Process {service.process.pid} holds the DPU"
    assert holder in infer(model, PICTURES[:1], env=env).error()


def test_the_kria_unit_loads_firmware_only_while_the_dpu_is_free(service, model, tmp_path):
    if not shutil.which("lslocks"):
        pytest.skip("lslocks is missing")
    lock = Path("/tmp", f"DPU_{uuid.uuid4().hex}")
    text = (SOURCE / "pipelines/boards/amd.override").read_text().replace("\\\n", "")
    script = re.search("-c '(.*)'", text)[1].replace("/tmp/DPU_", str(lock))
    (tmp_path / "xmutil").symlink_to(shutil.which("echo"))

    def calls_of_xmutil():
        env = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
        return subprocess.check_output(script, shell=True, env=env, text=True).splitlines()

    try:
        service.start(camera(model), **vart(replay=1, lock=lock.name)).wait_for_results()
        assert calls_of_xmutil() == []
        service.stop()
        assert calls_of_xmutil() == ["unloadapp", "loadapp YOUR-FIRMWARE"]
    finally:
        lock.unlink(missing_ok=True)
