"""The emulated DPU, and models for it."""

import functools
import importlib
import subprocess
import sys
import tempfile
import uuid
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from launching import BUILD, CODES, SOURCE, environment, need_backend

sys.path.append(str(SOURCE / "tools/dpu"))
dnndk, quantize, xmodel = map(importlib.import_module, ["dnndk", "quantize", "xmodel"])

EMULATOR = BUILD / "subprojects/dpu-emulator"
PICTURES = sorted(CODES.glob("*.jpg"))
VEHICLES = "dpu/yolov3_adas_repacked_emulator_only.xmodel"


@functools.cache
def lock_folder():
    return tempfile.TemporaryDirectory(prefix="gst-npu-dpu-", dir="/tmp")


def own_lock():
    """Each environment has a DPU of its own, so that tests can run side by side."""
    return f"{Path(lock_folder().name).name}/{uuid.uuid4().hex}"


def emulated(*stand_ins, **settings):
    """The environment for folders of the emulator, with DPU_EMULATOR_* from `settings`."""
    if not EMULATOR.is_dir():
        pytest.skip("the DPU emulator is not built: it needs VART and XIR")
    settings.setdefault("lock", own_lock())
    variables = {f"DPU_EMULATOR_{name.upper()}": str(value) for name, value in settings.items()}
    return {"LD_LIBRARY_PATH": ":".join(str(EMULATOR / name) for name in stand_ins), **variables}


def vart(**settings):
    need_backend("vart")
    return emulated("vart", **settings)


def n2cube(**settings):
    need_backend("dnndk")
    return emulated("n2cube", **settings)


@functools.cache
def codes_graph():
    """Copy it before changing it."""
    return quantize.quantize()


def codes_xmodel(folder):
    return quantize.write_model(folder / "codes.xmodel", codes_graph().serialize())


def codes_elf(folder):
    sections = dnndk.kernel_sections("codes", codes_graph())
    return quantize.write_model(folder / "codes.elf", dnndk.elf(sections))


def small_graph(shape, build, fix_point=0, target=xmodel.TARGET):
    """`build` takes the graph and its picture, and returns the DPU's last operators."""
    graph = xmodel.Graph(target)
    for last in build(graph, graph.upload(graph.input("picture", (1, *shape), fix_point))):
        graph.download(last)
    return graph


def convolve(graph, source, name, weights, places=(0, 0, 0), bias=None, step=1, **settings):
    """A convolution with no padding. `places` are the fix points of weights, bias and result."""
    filters, rows, columns, _ = np.shape(weights)
    height, width = ((n - k) // step + 1 for n, k in zip(source.shape[1:3], (rows, columns)))
    bias = np.zeros(filters) if bias is None else bias
    defaults = {
        "weights": graph.constant(f"{name}(weights)", np.int8(weights), places[0]),
        "bias": graph.constant(f"{name}(bias)", np.int8(bias), places[1]),
        "kernel": [columns, rows],
        "stride": [step, step],
        "pad_mode": "FLOOR",
    }
    shape = (1, height, width, filters)
    return graph.add("conv2d-fix", name, [source], shape, places[2], **(defaults | settings))


def save(graph, folder):
    path = folder / "small.xmodel"
    path.write_bytes(graph.serialize())
    return path


def run_rig(name, arguments, inputs, env):
    command = [BUILD / "tests/rigs" / name, *arguments]
    return subprocess.run(command, input=inputs, env=environment(env), capture_output=True)


def run_tensors(model, inputs, env):
    """The real values of each output, by name, with a row for each input."""
    done = run_rig("run-tensors", [model], inputs, env)
    assert done.returncode == 0, done.stderr
    header, body = done.stdout.split(b"\n", 1)
    names, sizes = header.decode().split()[::2], [int(size) for size in header.split()[1::2]]
    rows = np.frombuffer(body, np.float32).reshape(-1, sum(sizes))
    return dict(zip(names, np.split(rows, np.cumsum(sizes)[:-1], axis=1)))


def runs_by_core(trace):
    """Of the pipeline's process, which comes after the helper's one run."""
    lines = [line.split() for line in trace.read_text().splitlines()]
    return Counter(int(core) for process, core, *_ in lines if process != lines[0][0])


def objects_of(run):
    return [frame["objects"] for frame in run.succeeded().frames]
