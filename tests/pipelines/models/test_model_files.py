"""Kinds of model file, and what reaches their inputs. The models here return their input."""

import struct

import numpy as np
import pytest

from launching import BUNDLED_MODEL, launch, need_backend, quoted
from tiny_onnx import constant, field, node, value, write, write_echo

RED, GREEN, BLUE = 200, 100, 50
RAW_PIXELS = "[x]\ndir=input\nranges=0,255\n"


def run(model, settings="", *, pre="", decoder="npuembeddecode", source="", frames=1, env=None):
    source = source or f"pattern=solid-color foreground-color=0xff{RED:x}{GREEN:x}{BLUE:x}"
    return launch(
        f"videotestsrc num-buffers={frames} {source} ! video/x-raw,format=RGB,width=16,height=8 "
        f"! npupreprocess {pre} ! npuinfer model={quoted(model)} {settings} ! {decoder} "
        "! {publish} ! fakesink",
        env,
    )


def tensor(result, shape):
    return np.reshape(result.succeeded().frames[0]["embedding"], shape)


@pytest.fixture(params=["onnxruntime", "opencv"])
def backend(request):
    need_backend(request.param)
    return f"backend={request.param}"


@pytest.fixture
def model(tmp_path):
    (tmp_path / "net.modelinfo").write_text(RAW_PIXELS)
    return tmp_path / "net.onnx"


@pytest.mark.parametrize("dtype", ["float32", "float16", "uint8"])
def test_nchw_and_nhwc_inputs(model, dtype):
    need_backend("onnxruntime")
    planar = tensor(run(write_echo(model, [1, 3, 4, 8], dtype)), (3, 4, 8))
    packed = tensor(run(write_echo(model, [1, 4, 8, 3], dtype)), (4, 8, 3))
    assert np.allclose(packed, [RED, GREEN, BLUE], atol=0.2)
    assert np.allclose(planar.transpose(1, 2, 0), packed)


def test_a_dynamic_input_takes_its_size_from_the_strongest_source(model):
    need_backend("onnxruntime")
    write_echo(model, ["batch", 3, "height", "width"])
    assert "input-size=640x640" in run(model).succeeded().output
    model.with_suffix(".modelinfo").write_text(RAW_PIXELS + "dims=1,3,6,10\n")
    assert tensor(run(model), -1).size == 3 * 6 * 10
    assert tensor(run(model, "input-size=4x2"), -1).size == 3 * 2 * 4


def test_properties_override_the_modelinfo(model, backend):
    write_echo(model, [1, 3, 8, 8])
    model.with_suffix(".modelinfo").write_text(
        "[x]\ncolor-order=bgr\nmean=10,20,30\nscale=1/2\nresize=top-left\npad-value=30\n"
    )
    described = tensor(run(model, backend), (3, 8, 8))
    assert described[:, 3, 0] == pytest.approx([20, 40, 85], abs=0.1)
    assert described[:, 4, 0] == pytest.approx([10, 5, 0])

    overridden = tensor(run(model, backend, pre="color-order=rgb resize=letterbox"), (3, 8, 8))
    assert overridden[:, 2, 0] == pytest.approx([95, 40, 10], abs=0.1)
    assert overridden[:, 1, 0] == pytest.approx([10, 5, 0])


def test_a_fixed_batch_gives_each_frame_its_own_outputs(model, backend):
    moving = {"source": "pattern=smpte horizontal-speed=1", "frames": 7}
    alone = run(write_echo(model, [1, 3, 8, 16]), backend, **moving).succeeded().frames
    batched = run(write_echo(model, [4, 3, 8, 16]), backend, **moving).succeeded().frames
    assert len(batched) == 7 and batched == alone
    assert alone[0]["embedding"] != alone[1]["embedding"]


def test_a_list_of_no_rows_is_a_frame_without_objects(model):
    """YOLOv7's end-to-end form. This model keeps its one row if the picture is not black."""
    need_backend("onnxruntime")
    nodes = [
        node("ReduceMax", ["x"], "brightest", keepdims=0),
        node("Greater", ["brightest", "limit"], "bright"),
        node("Compress", ["rows", "bright"], "y", axis=0),
    ]
    rows = np.float32([[0, 8, 4, 24, 12, 2, 0.75]])
    constants = [constant("limit", np.float32([150])), constant("rows", rows)]
    inputs, outputs = [value("x", "float32", [1, 3, 16, 32])], [value("y", "float32", ["n", 7])]
    write(model, nodes, inputs, outputs, constants)
    blinking = run(model, decoder="npuyolodecode", source="pattern=blink", frames=4).succeeded()
    found = {"class_id": 2, "label": "class 2", "score": 0.75, "box": [4, 2, 12, 6]}
    objects = [frame["objects"] for frame in blinking.frames]
    assert objects in ([[], [found]] * 2, [[found], []] * 2)


def test_quantised_inputs_and_outputs_keep_their_scales(model):
    need_backend("onnxruntime")
    nodes = [
        node("DequantizeLinear", ["x", "in_scale", "in_zero"], "real"),
        node("Flatten", ["real"], "flat"),
        node("QuantizeLinear", ["flat", "out_scale", "out_zero"], "y"),
    ]
    constants = [
        constant("in_scale", np.float32(2)),
        constant("in_zero", np.int8(-100)),
        constant("out_scale", np.float32(2.5)),
        constant("out_zero", np.uint8(140)),
    ]
    inputs, outputs = [value("x", "int8", [1, 3, 1, 1])], [value("y", "uint8", [1, 3])]
    write(model, nodes, inputs, outputs, constants)
    assert list(tensor(run(model), 3)) == [RED, GREEN, BLUE]


def test_a_graph_with_a_loose_end_is_refused(model, backend):
    tensors = [[value(name, "float32", [1, 3, 8, 8])] for name in "xy"]
    write(model, [node("Conv", ["x", "weights"], "y")], *tensors)
    assert 'tensor "weights"' in run(model, backend).error()


@pytest.mark.parametrize(
    ("layer", "words"),
    [
        ("[convolutional]\nfilters=2\nsize=1\ngroups=0", "groups in [convolutional]"),
        ("[yolo]\nmask=0,2\nanchors=1,2,3,4\nnum=2", "mask in [yolo]"),
        ("[route]\nlayers=-999", "net.cfg"),
    ],
)
def test_a_faulty_darknet_layer_is_named(tmp_path, layer, words):
    need_backend("opencv")
    (tmp_path / "net.cfg").write_text(f"[net]\nwidth=8\nheight=8\nchannels=3\n{layer}\n")
    (tmp_path / "net.weights").write_bytes(struct.pack("<5i", 0, 2, 0, 0, 0))
    assert words in run(tmp_path / "net.cfg").error()


def test_caffe(tmp_path):
    need_backend("opencv")
    (tmp_path / "deploy.prototxt").write_text(
        'input: "data"\ninput_shape { dim: 10 dim: 3 dim: 1 dim: 1 }\n'
        'layer { name: "fc" type: "InnerProduct" bottom: "data" top: "fc"\n'
        "  inner_product_param { num_output: 2 bias_term: false } }\n"
    )
    blob = field(7, field(1, bytes([2, 3]))) + field(5, struct.pack("<6f", 1, 0, 0, 0, 1, 2))
    weights = field(100, field(1, "fc") + field(2, "InnerProduct") + field(7, blob))
    model = tmp_path / "net.caffemodel"
    model.write_bytes(weights)
    (tmp_path / "._deploy.prototxt").write_bytes(b"\0\5\x16\7")  # As macOS leaves it.
    assert tensor(run(model), 2) == pytest.approx([BLUE, GREEN + 2 * RED], abs=0.5)

    model.write_bytes(weights[:-5])
    assert "is whole" in run(model).error()


def test_a_model_that_takes_more_than_a_picture_is_refused(model, backend):
    inputs = [value(name, "float32", [1, 3, 8, 8]) for name in ("x", "extra")]
    write(model, [node("Add", ["x", "extra"], "y")], inputs, [value("y", "float32", [1, 3, 8, 8])])
    assert "2 inputs (x, extra)" in run(model, backend).error()
    assert "[1,100], which is not a picture" in run(write_echo(model, [1, 100]), backend).error()


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("net.onnx", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("net.onnx", b"\n<!DOCTYPE html><html>", "web page"),
        ("net.pt", b"PK\x03\x04", ".onnx"),
    ],
)
def test_a_file_that_is_not_the_model_is_named_for_what_it_is(tmp_path, name, content, words):
    (tmp_path / name).write_bytes(content)
    assert words in run(tmp_path / name).error()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("backend=tensorrt", "onnxruntime, opencv"),
        ("family=rcnn", "yolov8"),
        ("family=ssd", "priors"),
        ("labels=/nonexistent.txt", "/nonexistent.txt"),
        ("anchors=1,2,3", "pairs"),
        ("input-size=wide", "640x384"),
    ],
)
def test_a_bad_property_names_the_fix(cpu, settings, words):
    assert words in run(BUNDLED_MODEL, settings).error()


def test_odd_file_names_are_just_names(tmp_path, cpu):
    folder = tmp_path / "ein Ordner ! %s 猫"
    folder.mkdir()
    assert tensor(run(write_echo(folder / "NET.ONNX", [1, 3, 4, 8])), -1).size == 96
