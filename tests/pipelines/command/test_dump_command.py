"""gst-npu dump on every backend, and the replay of what it writes."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import dpu
import tiny_onnx
from launching import BUNDLED_MODEL, CODES, SOURCE, infer, need_backend
from nnie_board import nnie_stand_in
from subjects import SUBJECTS, cvi_simulator
from toolbox import answer, gst_npu, refusal
from wk_files import U8, Node, Segment, caffe_twin, pooling, write_wk

PICTURE = CODES / "wide.jpg"


def tensors(folder, role):
    """The real values, by name."""
    index = json.loads((folder / "dump.json").read_text())
    return {
        tensor["name"]: (np.load(folder / tensor["file"]).astype(float) - tensor["zero_point"])
        * np.float32(tensor["scale"])
        for tensor in index["tensors"]
        if tensor["role"] == role
    }


def objects(run):
    return run.succeeded().frames[0]["objects"]


@pytest.mark.parametrize("subject", SUBJECTS, ids=lambda subject: subject.backend)
def test_a_replay_needs_no_runtime_and_gives_the_same_objects(subject, tmp_path):
    need_backend(subject.backend)
    env, model, folder = subject.environment(), subject.model(tmp_path), tmp_path / "dump"
    options = ["--backend", subject.backend, "--resize", "stretch"]
    [dump] = answer("dump", model, PICTURE, "-o", folder, *options, env=env)["dumps"]
    roles = [tensor["role"] for tensor in dump["tensors"]]
    assert (roles[0], roles[-6:]) == ("input", ["output"] * 6)
    assert ("layer" in roles) == (subject.backend in {"onnxruntime", "opencv", "cvi"})

    same_pixels = {"jpeg": "idct-method=islow", "pre": "resize=stretch"}
    live = infer(model, [PICTURE], settings=f"backend={subject.backend}", env=env, **same_pixels)
    assert objects(live) and objects(infer(folder, [PICTURE])) == objects(live)


def test_inner_layers_have_their_values_and_harmless_file_names(tmp_path):
    name = "../a b/\x1b[2J"
    nodes = [
        tiny_onnx.node("Mul", ["x", "two"], name),
        tiny_onnx.node("Relu", [name], "positive"),
        tiny_onnx.node("Flatten", ["positive"], "y"),
    ]
    values = (
        [tiny_onnx.value("x", "float32", [1, 3, 2, 2])],
        [tiny_onnx.value("y", "float32", [1, 12])],
    )
    two = tiny_onnx.constant("two", np.float32([2]))
    model = tiny_onnx.write(tmp_path / "m.onnx", nodes, *values, [two])
    picture = np.arange(-6, 6, dtype=np.float32).reshape(1, 3, 2, 2)
    np.save(tmp_path / "in.npy", picture)
    need_backend("onnxruntime")

    run = gst_npu("dump", model, tmp_path / "in.npy", "-o", tmp_path / "d").succeeded()
    layers = tensors(tmp_path / "d", "layer")
    assert list(layers) == [name, "positive"] and np.array_equal(layers[name], 2 * picture)
    assert "\x1b" not in run.output
    assert {path.name for path in tmp_path.iterdir()} == {"m.onnx", "in.npy", "d"}

    gst_npu("dump", model, tmp_path / "in.npy", "-o", tmp_path / "e", "--outputs-only").succeeded()
    assert not tensors(tmp_path / "e", "layer")


def test_nnie_gives_the_tensors_between_segments_without_padding(tmp_path):
    picture, half, last = Node("data", (3, 8, 8), U8), Node("half", (3, 4, 4)), Node("z", (3, 2, 2))
    segments = [
        Segment(
            [a], [b], caffe_twin(tmp_path / f"{b.name}.prototxt", [a], pooling(b.name, a.name, 2))
        )
        for a, b in [(picture, half), (half, last)]
    ]
    pixels = np.arange(192, dtype=np.uint8)
    pixels.tofile(tmp_path / "in.bin")
    model = write_wk(tmp_path / "m.wk", segments)
    answer("dump", model, tmp_path / "in.bin", "-o", tmp_path / "d", env=nnie_stand_in())
    expected = pixels.reshape(1, 3, 4, 2, 4, 2).mean(axis=(3, 5))
    assert np.array_equal(tensors(tmp_path / "d", "layer")["half"], expected)


@pytest.fixture
def split_model(tmp_path):
    """Subgraph 1 doubles the picture. Subgraph 3 adds its inputs "b" and "a", and doubles "b"."""
    graph = dpu.xmodel.Graph()
    identity = np.eye(3).reshape(3, 1, 1, 3)
    picture = graph.upload(graph.input("picture", (1, 2, 2, 3), 5))
    real = graph.to_float(
        graph.download(dpu.convolve(graph, picture, "twice", 2 * identity, (0, 0, 5)))
    )
    b, a = (
        graph.add("float2fix", name, [real], real.shape, 0, fix_point=0, **dpu.xmodel.ROUNDING)
        for name in "ba"
    )
    doubled = dpu.convolve(graph, graph.upload(b), "doubled", 2 * identity)
    terms = [doubled, graph.upload(a)]
    graph.download(graph.add("eltwise-fix", "sum", terms, a.shape, 0, type="ADD"))
    return dpu.save(graph, tmp_path)


def test_a_subgraph_takes_its_inputs_in_the_order_of_their_names(split_model, tmp_path):
    files = [tmp_path / f"{number}.bin" for number in (1, 10, 2, 20)]
    for file in files:
        np.full(12, int(file.stem), np.int8).tofile(file)
    answer("dump", split_model, "-i", 3, *files, "-o", tmp_path / "d", env=dpu.vart())
    sums = [tensors(folder, "output")["sum"] for folder in sorted((tmp_path / "d").iterdir())]
    assert [set(each.flat) for each in sums] == [{21}, {42}]

    arguments = ["dump", split_model, files[0], "-o", tmp_path / "e", "-i"]
    assert "has 2 inputs" in refusal(*arguments, 3, status=64, env=dpu.vart())
    assert "Choose from 1, 3" in refusal(*arguments, 2, env=dpu.vart())


def test_the_first_subgraph_takes_a_picture(split_model, tmp_path):
    answer(
        "dump",
        split_model,
        "-i",
        1,
        PICTURE,
        "--scale=1/255",
        "--mean=0",
        "-o",
        tmp_path / "d",
        env=dpu.vart(),
    )
    picture = tensors(tmp_path / "d", "input")["picture"]
    assert 0 < picture.max() <= 1
    assert np.array_equal(tensors(tmp_path / "d", "output")["twice"], 2 * picture)


def test_a_frame_of_a_video_is_chosen_by_number(cpu, tmp_path):
    clip = SOURCE / "pipelines/media/codes.webm"
    arguments = ["dump", BUNDLED_MODEL, "--outputs-only", "-o"]
    inputs = []
    for frame in ("0", "9"):
        [dump] = answer(*arguments, tmp_path / frame, clip, "--frame", frame)["dumps"]
        assert dump["input"] == f"{clip} frame {frame}"
        inputs += tensors(tmp_path / frame, "input").values()
    assert not np.array_equal(*inputs)
    assert "has no frame 1" in refusal(*arguments, tmp_path / "d", PICTURE, "--frame", 1)


def test_wrong_input_is_refused_and_no_file_is_lost(cpu, tmp_path):
    (tmp_path / "short.bin").write_bytes(bytes(5))
    np.save(tmp_path / "nhwc.npy", np.zeros((1, 256, 320, 3), np.float32))
    arguments = ["dump", BUNDLED_MODEL, "--outputs-only", "-o", tmp_path / "d"]
    assert "5 bytes, but" in refusal(*arguments, tmp_path / "short.bin")
    assert "takes float32 [1,3,256,320]" in refusal(*arguments, tmp_path / "nhwc.npy")
    with open(tmp_path / "huge.bin", "wb") as sparse:
        sparse.truncate(1 << 30)
    assert f"{1 << 30} bytes, but" in refusal(*arguments, tmp_path / "huge.bin")
    assert "has no subgraphs" in refusal(*arguments, PICTURE, "-i", 1, status=64)

    kept = Path(shutil.copy(PICTURE, tmp_path / "d/dump.json"))
    assert "not empty" in refusal(*arguments, PICTURE, status=73)
    assert kept.read_bytes() == PICTURE.read_bytes()


def test_the_dpus_outputs_are_those_of_the_vendors_runner(data, tmp_path):
    model, expected = data / "dpu/dpu_mnist_classifier_pynq.xmodel", data / "dpu/expected"
    seven = expected / "mnist_seven_input.i8"
    answer("dump", model, "-i", 1, seven, "-o", tmp_path, env=dpu.vart())
    [scores] = tensors(tmp_path, "output").values()
    assert np.array_equal(4 * scores[0], np.fromfile(expected / "mnist_seven_output.i8", np.int8))


@pytest.mark.long
def test_the_tpus_outputs_are_those_of_the_vendors_simulator(data, tmp_path):
    model = data / "cvi/yolov8n_det_pet_person_035_384_640_INT8_cv181x.cvimodel"
    expected = data / "cvi/expected/pet035_dog"
    answer("dump", model, expected / "input.npy", "-o", tmp_path, env=cvi_simulator())
    for index, file in enumerate(sorted(tmp_path.glob("*.npy"))[-6:]):
        assert np.array_equal(np.load(file), np.load(expected / f"out{index}.npy"))
