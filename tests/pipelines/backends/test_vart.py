"""The VART backend, through the real VART and XIR with our emulator as their DPU."""

import copy
import json
import platform
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest

from dpu import (
    PICTURES,
    codes_graph,
    codes_xmodel,
    convolve,
    emulated,
    objects_of,
    quantize,
    run_tensors,
    runs_by_core,
    save,
    small_graph,
    vart,
)
from launching import (
    PATIENCE_S,
    SOURCE,
    environment,
    infer,
    launch,
    play_in_one_process,
    quoted,
)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    vart()
    return codes_xmodel(tmp_path_factory.mktemp("vart"))


@pytest.fixture(scope="module")
def usual(model):
    objects = objects_of(infer(model, PICTURES, settings="requests=1", env=vart()))
    assert all(objects)
    return objects


def test_a_batch_is_filled_from_consecutive_frames_and_ends_partial(model, tmp_path):
    env = vart(batch=3, trace=tmp_path / "trace")
    line = "videotestsrc num-buffers=7 pattern=ball ! npupreprocess ! npuinfer batch-timeout=60000"
    run = launch(f"{line} model={quoted(model)} ! npuyolodecode ! {{publish}} ! fakesink", env)
    assert [frame["frame"] for frame in run.succeeded().frames] == list(range(7))
    assert runs_by_core(tmp_path / "trace") == {0: 3}


def test_each_item_of_a_batch_keeps_its_own_result(model):
    def objects(batch):
        # Equal sizes, because a change of caps ends a batch.
        pictures = " ".join(
            f"filesrc location={quoted(picture)} ! jpegdec ! videoconvert ! videoscale "
            "! video/x-raw,format=RGB,width=320,height=240,pixel-aspect-ratio=1/1 ! all."
            for picture in PICTURES
        )
        detect = f"npupreprocess ! npuinfer model={quoted(model)} batch-timeout=60000"
        line = f"concat name=all ! {detect} ! npuyolodecode ! {{publish}} ! fakesink {pictures}"
        return objects_of(launch(line, vart(batch=batch)))

    alone = objects(1)
    assert len({json.dumps(frame) for frame in alone}) == len(PICTURES)
    assert objects(3) == alone


def test_a_batch_that_does_not_fill_runs_after_its_time_limit(model):
    # The second frame is an hour away, and the pipeline is made to fail on the first.
    line = (
        "videotestsrc is-live=true ! video/x-raw,framerate=1/3600 ! npupreprocess "
        f"! npuinfer model={quoted(model)} batch-timeout=20 ! npuyolodecode ! {{publish}} "
        "! identity error-after=1 ! fakesink"
    )
    assert len(launch(line, vart(batch=4)).frames) == 1


@pytest.mark.parametrize(("cores", "requests"), [(3, 3), (3, 6), (2, 4)])
def test_the_cores_share_the_frames_evenly(model, tmp_path, cores, requests):
    env = vart(cores=cores, run_ms=2, replay=1, trace=tmp_path / "trace")
    detect = f"npupreprocess ! npuinfer model={quoted(model)} requests={requests} ! npuyolodecode"
    launch(f"videotestsrc num-buffers=120 ! {detect} ! fakesink", env).succeeded()
    runs = runs_by_core(tmp_path / "trace")
    assert sum(runs.values()) == 120 and len(runs) == cores
    assert max(runs.values()) <= 120 // cores + 3, runs


def with_cpu_ending(kind, **settings):
    """A model of four classes whose logits are a pixel's value times 1, 2, -1 and 0, over 16."""
    weights = np.reshape([1, 2, -1, 0], (4, 1, 1, 1))
    graph = small_graph((1, 2, 1), lambda g, p: [convolve(g, p, "logits", weights, (0, 0, 4))], 4)
    logits = graph.to_float(graph.ops[-1])
    graph.add(kind, "last", [logits], logits.shape, None, **settings)
    return graph


@pytest.mark.parametrize("axis", [-1, 3])
def test_a_closing_softmax_needs_no_graph_runner(tmp_path, axis):
    pixels = np.int8([[16, -8], [3, 40]])
    model = save(with_cpu_ending("softmax", axis=axis), tmp_path)
    [result] = run_tensors(model, pixels.tobytes(), vart(batch=3)).values()
    odds = np.exp(pixels[..., None] * [1, 2, -1, 0] / 16)
    assert result.reshape(odds.shape) == pytest.approx(odds / odds.sum(2, keepdims=True), rel=1e-5)


def test_closing_reshapes_and_joins_need_no_graph_runner(tmp_path):
    graph = with_cpu_ending("softmax", axis=-1)
    logits, probabilities = graph.ops[-2:]
    joined = graph.add("concat", "joined", [probabilities, logits], (1, 1, 2, 8), None, axis=3)
    graph.add("flatten", "flat", [joined], (1, 16), None, start_axis=1, end_axis=3)
    graph.add("reshape", "rows", [logits], (1, 2, 4), None, shape=[1, 2, 4])
    pixels = np.int8([[16, -8], [3, 40]])
    results = run_tensors(save(graph, tmp_path), pixels.tobytes(), vart(batch=2))
    values = pixels[..., None] * [1, 2, -1, 0] / 16
    odds = np.exp(values) / np.exp(values).sum(2, keepdims=True)
    assert results["flat(tensor)"] == pytest.approx(np.dstack([odds, values]).reshape(2, 16), 1e-5)
    assert np.array_equal(results["rows(tensor)"], values.reshape(2, 8))


@pytest.mark.parametrize(("kind", "settings"), [("sigmoid", {}), ("softmax", {"axis": 2})])
def test_other_cpu_work_is_refused_by_name_without_graph_runner(tmp_path, kind, settings):
    model = save(with_cpu_ending(kind, **settings), tmp_path)
    error = infer(model, PICTURES[:1], env=vart()).error()
    assert f"{model} runs {kind} on the CPU" in error and "Vitis AI Library" in error


def test_graph_runner_runs_dpu_and_cpu_parts_in_turn(tmp_path):
    graph = with_cpu_ending("sigmoid")
    second = graph.upload(graph.to_fixed(graph.ops[-1], 6))
    total = convolve(graph, second, "total", np.reshape([1, 0, 0, -1], (1, 1, 1, 4)), (0, 0, 6))
    graph.to_float(graph.download(total))
    pixels = np.int8([[16, -8], [3, 40]])
    env = vart() | emulated("vart", "graph-runner", batch=2)
    [result] = run_tensors(save(graph, tmp_path), pixels.tobytes(), env).values()
    assert np.array_equal(result, np.round(64 / (1 + np.exp(-pixels / 16))) / 64 - 0.5)


def test_a_detector_with_its_sigmoid_on_the_cpu_gives_the_same_objects(usual, tmp_path):
    graph = copy.deepcopy(codes_graph())
    for op in graph.ops:
        if op.kind == "fix2float":
            name = op.arguments["input"][0].tensor_name
            op.arguments["input"][0].tensor_name += "(stored)"
            if name.startswith("scores"):
                op = graph.add("sigmoid", f"{name}(sigmoid)", [op], op.shape, None)
            op.tensor_name = name
    model = quantize.write_model(tmp_path / "codes.xmodel", graph.serialize())
    description = tmp_path / "codes.xmodel.modelinfo"
    description.write_text(description.read_text().replace("=logits", "=probabilities"))
    assert objects_of(infer(model, PICTURES, env=emulated("vart", "graph-runner"))) == usual


def test_the_voc_description_fits_a_voc_yolov3(tmp_path):
    def build(graph, picture):
        for stride in (32, 8, 16):
            # The last anchor of the coarsest head sees a faint tvmonitor in every cell.
            weights, bias = np.zeros((75, 1, 1, 3)), np.full((3, 25), -64)
            bias[:, :4] = 0
            bias[2, [4, 24]] = (-12, 64) if stride == 32 else -64
            yield convolve(
                graph, picture, f"head{stride}", weights, (0, 3, 3), bias.ravel(), stride
            )

    model = save(small_graph((416, 416, 3), build, fix_point=7), tmp_path)
    shutil.copy(SOURCE / "pipelines/dpu/yolov3_voc.modelinfo", tmp_path / "small.modelinfo")
    run = launch(
        "videotestsrc num-buffers=1 ! video/x-raw,width=416,height=416 ! npupreprocess ! npuinfer "
        f"model={quoted(model)} ! npuyolodecode iou-threshold=1 score-threshold=0.1 "
        "! {publish} ! fakesink",
        vart(),
    )
    [objects] = objects_of(run)
    assert {found["label"] for found in objects} == {"tvmonitor"} and "WARNING" not in run.output
    assert [21.5, 45, 394.5, 371] in [found["box"] for found in objects]


def test_a_wrong_fingerprint_is_an_error_with_both(model):
    env = vart(fingerprint="0x101000016010407") | {"GLOG_minloglevel": "2"}
    error = infer(model, PICTURES[:1], env=env).error()
    assert "fingerprint 0xe0 (DPUCZDX8G_EMULATOR_ONLY), but this DPU has 0x101000016010407" in error


def test_a_model_that_the_helper_cannot_open_is_not_run_untried(model):
    line = "videotestsrc num-buffers=1 ! npudetect backend=vart model=/dev/fd/99 ! fakesink"
    opening = ["bash", "-c", 'exec "$@" 99<"$0"', model]
    assert "/dev/fd/99" in launch(line, vart(fingerprint="0x1"), opening).error()


def test_the_right_fingerprint_runs(model, usual):
    assert objects_of(infer(model, PICTURES[:1], env=vart(fingerprint="0xe0"))) == usual[:1]


def test_too_little_memory_is_an_error_at_the_start(model, usual):
    env = vart(runners=4)
    assert objects_of(infer(model, PICTURES, settings="requests=1", env=env)) == usual
    error = infer(model, PICTURES, settings="requests=2", env=env).error()
    assert "out of memory. Lower requests" in error


def test_no_device_is_named(model):
    assert f"no DPU to run {model}" in infer(model, PICTURES[:1], env=vart(cores=0)).error()


def test_missing_firmware_is_named(model):
    env = vart() | {"XLNX_VART_FIRMWARE": "/absent/dpu.xclbin"}
    error = infer(model, PICTURES[:1], env=env).error()
    assert f"no DPU to run {model}. VART cannot open /absent/dpu.xclbin. Load firmware" in error


def test_a_graph_runner_that_does_not_load_is_not_called_missing(tmp_path):
    (tmp_path / "libvitis_ai_library-graph_runner.so.3").write_bytes(bytes(1000))
    env = vart()
    env["LD_LIBRARY_PATH"] += f":{tmp_path}"
    error = infer(save(with_cpu_ending("sigmoid"), tmp_path), PICTURES[:1], env=env).error()
    assert "graph_runner.so.3" in error and "ELF" in error


def test_varts_own_runner_finds_no_device(model):
    if platform.machine() != "x86_64":
        pytest.skip("this machine may have a DPU")
    error = infer(model, PICTURES[:1], env={"LD_LIBRARY_PATH": ""}).error()
    assert f"no DPU to run {model}" in error


def test_a_missing_runner_library_is_named(tmp_path):
    model = tmp_path / "codes.xmodel"
    env = vart()
    model.write_bytes(codes_graph().serialize().replace(b"vart-dpu-runner", b"vart-not-runner"))
    error = infer(model, PICTURES[:1], env=env).error()
    assert "cannot load a runner" in error and "libvart-not-runner.so" in error


def test_a_file_that_only_xir_finds_fault_with_leaves_the_process_working(model, tmp_path):
    graph = copy.deepcopy(codes_graph())
    del next(op for op in graph.ops if op.kind == "conv2d-fix").attributes["kernel"]
    lines = [
        f"filesrc location={quoted(PICTURES[0])} ! jpegdec ! npudetect model={quoted(path)} "
        "! npupublish ! fakesink"
        for path in (save(graph, tmp_path), model)
    ]
    bad, good = play_in_one_process(lines, vart())
    [error] = bad["errors"]
    assert "XIR cannot read" in error and "kernel" in error
    assert good["frames"][0]["objects"]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (lambda graph: graph.input("depth", (1, 4, 4, 1), 0), "has 2 inputs (images, depth)"),
        (
            lambda graph: setattr(graph.ops[0], "shape", (1, 1 << 30, 1 << 30, 3)),
            "impossible shape",
        ),
        (lambda graph: graph.parts[1][1].pop(0), "names an operator that it lacks"),
    ],
)
def test_a_malformed_graph_is_refused(tmp_path, fault, words):
    env, graph = vart(), copy.deepcopy(codes_graph())
    fault(graph)
    assert words in infer(save(graph, tmp_path), PICTURES[:1], env=env).error()


def test_a_dpu_that_hangs_at_once_is_an_error(model):
    error = infer(model, PICTURES[:1], env=vart(hang_at=1)).error()
    assert f"The first run of {model} failed: dpu timeout" in error


def test_a_later_hang_aborts_as_the_manual_says(model):
    run = infer(model, PICTURES, env=vart(hang_at=3))
    assert run.status == -signal.SIGABRT and "dpu timeout" in run.stderr


@pytest.mark.long
def test_a_helper_that_never_answers_is_given_up(model):
    assert "no answer in 60 seconds" in infer(model, PICTURES[:1], env=vart(run_ms=99_000)).error()


@pytest.mark.parametrize(("fingerprint", "status"), [(0, 0), (1, 255)])
def test_the_trial_works_where_children_are_not_waited_for(model, fingerprint, status):
    ignoring = (
        "import os, signal, sys; signal.signal(signal.SIGCHLD, signal.SIG_IGN); "
        "os.execvp(sys.argv[1], sys.argv[1:])"
    )
    line = ["videotestsrc", "num-buffers=1", "!", "npudetect", f"model={model}", "!", "fakesink"]
    done = subprocess.run(
        [sys.executable, "-c", ignoring, "gst-launch-1.0", "--no-fault", *line],
        env=environment(vart(fingerprint=fingerprint)),
        capture_output=True,
        timeout=PATIENCE_S,
    )
    assert done.returncode == status, done.stderr
