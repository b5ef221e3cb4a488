"""AMD's own models, on our emulator. The expected tensors are those of AMD's CPU runner."""

import gzip
import struct

import numpy as np
import pytest

from dpu import PICTURES, VEHICLES, dnndk, emulated, n2cube, run_rig, run_tensors, vart
from launching import (
    best_match,
    infer,
    launch,
    quoted,
    run_example,
)

MNIST = "dpu/dpu_mnist_classifier_pynq.xmodel"
VEHICLES_ELF = "dpu/dnndk_dpu_yolo_zcu102.elf"
HEADS = {81: "8x16", 93: "16x32", 105: "32x64", 117: "64x128"}
# The score, x, y, width and height of each, in frame 100.
CARS = [
    (0.998, 116, 78, 84, 60),
    (0.981, 422, 86, 92, 35),
    (0.910, 366, 94, 60, 24),
    (0.884, 271, 91, 71, 35),
]


def sections_of(elf):
    table, count, names = struct.unpack_from("<Q12xHH", elf, 40)
    rows = [struct.unpack_from("<I20xQQ", elf, table + 64 * index) for index in range(count)]
    return {
        elf[rows[names][1] + name :].split(b"\0", 1)[0].decode(): elf[start : start + size]
        for name, start, size in rows
    }


@pytest.fixture(params=["vart", "dnndk"])
def vehicles(request, data, tmp_path):
    """The model and its environment. For DNNDK, AMD's tables stay and the machine code goes."""
    if request.param == "vart":
        return data / VEHICLES, vart()
    sections = sections_of((data / VEHICLES_ELF).read_bytes())
    kept = {name: part for name, part in sections.items() if name.startswith(".deephi")}
    path = tmp_path / "yolo.elf"
    path.write_bytes(dnndk.elf(kept | {".deephi.code.yolo": (data / VEHICLES).read_bytes()}))
    return path, n2cube()


def test_mnist_is_exact(data):
    seven = (data / "dpu/expected/mnist_seven_input.i8").read_bytes()
    done = run_rig("vart-client", [data / MNIST], seven, vart())
    assert done.stdout == (data / "dpu/expected/mnist_seven_output.i8").read_bytes()


def test_the_yolo_heads_are_exact(data, vehicles):
    model, env = vehicles
    frame = (data / "dpu/expected/yolo_frame100_input_256x512x3.i8").read_bytes()
    outputs = run_tensors(model, frame, env)
    for layer, grid in HEADS.items():
        [values] = (row for name, [row] in outputs.items() if name.startswith(f"layer{layer}"))
        expected = np.fromfile(data / f"dpu/expected/yolo_layer{layer}_{grid}x40.i8", np.int8)
        assert np.array_equal(values * 16, expected)


@pytest.mark.parametrize(
    ("count", "least"), [(500, 0.97), pytest.param(10_000, 0.986, marks=pytest.mark.long)]
)
def test_mnist_accuracy(data, tmp_path, count, least):
    images = gzip.decompress((data / "dpu/t10k-images-idx3-ubyte.gz").read_bytes())[16:]
    labels = gzip.decompress((data / "dpu/t10k-labels-idx1-ubyte.gz").read_bytes())[8:]
    (tmp_path / "digits").write_bytes(images[: count * 28 * 28])
    run = launch(
        f"filesrc location={quoted(tmp_path / 'digits')} "
        "! rawvideoparse format=gray8 width=28 height=28 ! npupreprocess "
        f"! npuinfer model={quoted(data / MNIST)} ! npuclassdecode top-k=1 score-threshold=0 "
        "! {publish} ! fakesink",
        vart(batch=3, fingerprint="0x101000056010407"),
    )
    digits = [frame["classes"][0]["class_id"] for frame in run.succeeded().frames]
    right = sum(digit == label for digit, label in zip(digits, labels[:count], strict=True))
    print(f"{right} of {count} digits")
    assert right >= least * count


def find_vehicles(model, video, sink, env):
    return run_example("dpu/vehicles.sh", model, video, sink=sink, env=env)


def check_cars(frame, score_tolerance=0.1):
    """Scores move with the last bit of the pixels, which was truncated for those in CARS."""
    assert [found["label"] for found in frame["objects"]] == ["car"] * len(CARS)
    for score, x, y, width, height in CARS:
        overlap, found = best_match(0, [x, y, x + width, y + height], frame)
        assert overlap > 0.85 and found["score"] == pytest.approx(score, abs=score_tolerance)


def test_the_recorded_input_gives_the_listed_scores(data, tmp_path):
    stored = np.fromfile(data / "dpu/expected/yolo_frame100_input_256x512x3.i8", np.int8)
    np.uint8(np.round(stored / 128 * 255)).tofile(tmp_path / "frame.rgb")
    launch(
        f"filesrc location={quoted(tmp_path / 'frame.rgb')} ! rawvideoparse format=rgb width=512 "
        f"height=256 ! pngenc ! filesink location={quoted(tmp_path / 'frame.png')}"
    ).succeeded()
    [frame] = find_vehicles(data / VEHICLES, tmp_path / "frame.png", "fakesink", vart())
    check_cars(frame, score_tolerance=0.001)


def test_the_vehicle_pipeline_draws_the_four_cars(data, vehicles, tmp_path):
    launch(
        f"filesrc location={quoted(data / 'video/adas.avi')} ! decodebin ! identity eos-after=102 "
        f"! videoconvert ! video/x-raw,format=RGB ! pngenc compression-level=0 "
        f"! multifilesink location={quoted(tmp_path / '%d.png')}"
    ).succeeded()
    model, env = vehicles
    plain, drawn = tmp_path / "plain.rgb", tmp_path / "drawn.rgb"
    to_file = "video/x-raw,format=RGB ! filesink location={}".format
    launch(f"filesrc location={quoted(tmp_path / '100.png')} ! pngdec ! {to_file(plain)}")
    [frame] = find_vehicles(model, tmp_path / "100.png", to_file(drawn), env)
    check_cars(frame)

    before, after = (np.fromfile(path, np.uint8).reshape(256, 512, 3) for path in (plain, drawn))
    changed = (before != after).any(axis=2)
    for found in frame["objects"]:
        left, _, right, bottom = map(round, found["box"])
        assert changed[bottom - 2 : bottom + 2, left + 4 : right - 4].any(axis=0).all()
    assert not changed[150:].any()


@pytest.mark.long
def test_the_vehicle_pipeline_plays_the_video(data):
    sink = "identity eos-after=102 ! fakesink"
    check_cars(find_vehicles(data / VEHICLES, data / "video/adas.avi", sink, vart())[100])


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("tf2_custom_op_kv260_v30.xmodel", "runs Mylayer on the CPU"),
        ("tf2_custom_op_vek280_v35.xmodel", "runs Mylayer on the CPU"),
        ("densebox_640_360_vck190.xmodel", "runs models for the DPUCZDX8G, not for DPUCVDX8G"),
        ("pointpillars_quantized_uncompiled_v30.xmodel", "is not compiled"),
        ("ssd_traffic_pruned_0_9_U50.xmodel", "early Vitis AI release"),
        ("dnndk_dpu_yolo_zcu102.elf", "cannot run the machine code of the kernel yolo"),
    ],
)
def test_a_file_that_cannot_run_is_refused_with_the_cause(data, file, words):
    error = infer(data / "dpu" / file, PICTURES[:1], env=emulated("vart", "n2cube")).error()
    assert words in error and file in error


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("tf2_custom_op_kv260_v30.xmodel", "the CPU operator Mylayer"),
        ("tf2_custom_op_vek280_v35.xmodel", "not for DPUCV2DX8G"),
    ],
)
def test_a_fault_inside_graph_runner_is_an_error(data, file, words):
    env = emulated("vart", "graph-runner")
    assert words in infer(data / "dpu" / file, PICTURES[:1], env=env).error()


def test_an_elf_is_not_an_xmodel(data):
    run = infer(data / VEHICLES_ELF, PICTURES[:1], settings="backend=vart", env=vart())
    assert "is not an xmodel" in run.error()
