"""gst-npu inspect, with no runtime in reach."""

import html
import itertools
import re
import shutil
import subprocess

import pytest

import dpu
import tiny_onnx
from launching import BUNDLED_MODEL, CODES, infer, need_backend
from subjects import SUBJECTS
from toolbox import answer, gst_npu, refusal

NO_RUNTIME = {"LD_LIBRARY_PATH": "", "GST_NPU_ONNXRUNTIME": "/nonexistent.so"}
ODD_NAME = 'a"b\\N <i>&amp;</i> [0]\n\x1b[2J'


def inspect(*arguments, status=0):
    return answer("inspect", *arguments, status=status, env=NO_RUNTIME)


def settings(report, part):
    return {key: setting[part] for key, setting in report["description"].items()}


def assert_alike(first, second):
    first, second = settings(first, "value"), settings(second, "value")
    for key in ("mean", "scale"):
        assert first.pop(key) == pytest.approx(second.pop(key), rel=1e-5)
    assert first == second


def declared(path, output, picture=(1, 3, 64, 64), tensors=("x", "y"), **metadata):
    """A model that can be described, though not run."""
    ends = [[tiny_onnx.value(name, "float32", s)] for name, s in zip(tensors, (picture, output))]
    tiny_onnx.write(path, [tiny_onnx.node("Identity", tensors[:1], tensors[1])], *ends)
    entries = [tiny_onnx.field(1, key) + tiny_onnx.field(2, text) for key, text in metadata.items()]
    path.write_bytes(path.read_bytes() + tiny_onnx.fields(14, entries))
    return path


def bare_xmodel(folder):
    model = dpu.codes_xmodel(folder)
    (folder / "codes.xmodel.modelinfo").unlink()
    return model


@pytest.mark.parametrize("subject", SUBJECTS[2:], ids=lambda subject: subject.backend)
def test_each_format_is_described_without_its_runtime(subject, tmp_path):
    if subject.backend != "vart":
        need_backend(subject.backend)
    report = inspect(subject.model(tmp_path))
    assert (report["backend"], report["decoder"]) == (subject.backend, "npuyolodecode")
    assert re.match("cv181x|DPU|NNIE 1.2", report["target"])
    assert sorted(report["input"]["shape"]) == [1, 3, 256, 320] and len(report["outputs"]) == 6
    assert settings(report, "value")["names"] == ["QR code", "barcode", "ArUco marker"]


def test_each_value_has_its_source(tmp_path):
    model = declared(tmp_path / "m.onnx", (1, 6, 84), names="['a', 'b']", stride="32")
    (tmp_path / "m.modelinfo").write_text("[x]\npad-value=7\nresize=crop\n")
    found = inspect(model, "--resize", "top-left")["description"]
    assert found["resize"] == {"value": "top-left", "source": "given", "origin": "an option"}
    assert found["pad-value"] == {"value": 7, "source": "given", "origin": "the .modelinfo"}
    assert found["names"] == {"value": ["a", "b"], "source": "read", "origin": "the model"}
    assert found["family"] == {"value": "yolov8", "source": "read", "origin": "the shapes"}
    assert found["coordinates"]["source"] == "assumed"
    text = gst_npu("inspect", model).succeeded().stdout
    assert re.search(r"resize +given: the .modelinfo +crop", text) and "[1,6,84]" in text


def test_open_sizes_and_batches_are_those_of_a_loaded_model(cpu, tmp_path):
    echo = tiny_onnx.write_echo(tmp_path / "echo.onnx", ["n", 3, "h", "w"])
    report = answer("inspect", echo, "--input-size", "8x4", "--write")
    assert (report["input"]["shape"], report["outputs"][0]["shape"]) == ([1, 3, 4, 8], [1, 96])
    assert answer("inspect", echo)["input"] == report["input"]

    report = inspect(declared(tmp_path / "m.onnx", (4, 6, 84), (4, 3, 64, 64)))
    assert (report["batch"], report["outputs"][0]["shape"]) == (4, [1, 6, 84])


def test_settings_that_do_not_fit_leave_the_tensors_in_view(tmp_path):
    model = declared(tmp_path / "m.onnx", (1, 6, 84))
    report = inspect(model, "--family", "yolov5", "--write", status=65)
    assert report["outputs"][0]["shape"] == [1, 6, 84] and "[1,N,5+classes]" in report["error"]
    assert list(tmp_path.iterdir()) == [model]


@pytest.mark.parametrize(
    ("side_file", "words"),
    [
        ("[images]\ncolor-order=bgr", "usually takes the color-order rgb"),
        ("[images]\nranges=-3,3", "some are clipped"),
        ("[images]\nranges=0,0.2", "few of its steps"),
        ("[images]\nranges=0,255", "little of a picture survives"),
        ("[modelinfo]\nnames=a;b;a", "several classes one name"),
        ("[modelinfo]\nfamly=yolov8", "Check its spelling"),
        ("[modelinfo]", "have no names"),
        ("[modelinfo]", "no machine code"),
    ],
)
def test_likely_mistakes_are_warned_of(side_file, words, tmp_path):
    model = dpu.codes_xmodel(tmp_path)
    assert len(inspect(model)["warnings"]) == 1
    (tmp_path / "codes.xmodel.modelinfo").write_text(side_file)
    assert words in " ".join(inspect(model)["warnings"])


def test_settings_that_contradict_the_model_are_warned_of(tmp_path):
    model = declared(tmp_path / "m.onnx", (1, 6, 84), names="['a', 'b']", stride="32")
    (tmp_path / "m.onnx.modelinfo").write_text("[modelinfo]\nnames=b;a\n[x]\nscale=1")
    (tmp_path / "m.modelinfo").touch()
    hidden, scale, order = inspect(model)["warnings"]
    assert "override the mean 0 and scale 1/255" in scale and "another order" in order
    assert "m.modelinfo is ignored" in hidden


def test_what_only_values_show_stays_open_without_the_accelerator(tmp_path):
    model = bare_xmodel(tmp_path)
    assert settings(inspect(model, "--write"), "origin")["scores"] == "until the first outputs"
    assert "\n#scores=" in (tmp_path / "codes.xmodel.modelinfo").read_text()


def test_a_converted_model_takes_over_from_its_original(tmp_path):
    original = shutil.copy(BUNDLED_MODEL, tmp_path / "float.onnx")
    (tmp_path / "float.modelinfo").write_text(
        "[modelinfo]\nnames=x;y;z\n[images]\ncolor-order=bgr\nresize=stretch\nlayout=nchw"
    )
    model = bare_xmodel(tmp_path)
    report = inspect(model, "--from", original, "--write")
    assert settings(report, "origin")["color-order"] == "the original"
    values = settings(inspect(model), "value")
    assert (values["names"], values["layout"]) == (["x", "y", "z"], "nhwc")
    assert (values["color-order"], values["resize"]) == ("bgr", "stretch")


def test_the_originals_shapes_settle_the_family_of_raw_heads(tmp_path):
    heads = declared(tmp_path / "heads.onnx", (1, 21, 2, 2))
    original = declared(tmp_path / "float.onnx", (1, 3 * (64 + 16 + 4), 7))
    assert inspect(heads)["decoder"] is None
    values = settings(inspect(heads, "--from", original, "--anchors", "1,2,3,4,5,6"), "value")
    assert (values["family"], values["class-count"]) == ("yolov5", 2)


def test_a_written_description_gives_the_same_objects(cpu, tmp_path):
    model = shutil.copy(BUNDLED_MODEL, tmp_path)
    inspect(model, "--from", BUNDLED_MODEL, "--write")
    runs = [infer(each, [CODES / "wide.jpg"]).succeeded() for each in (model, BUNDLED_MODEL)]
    assert runs[0].frames[0]["objects"] == runs[1].frames[0]["objects"] != []


@pytest.mark.parametrize(
    "names", [["a;b", " c\\d", "é,#"], ["1 euro", "2 euro", "3 euro"], ["'a'", "b", "[c]=d"]]
)
def test_odd_names_survive_writing(names, tmp_path):
    model = declared(
        tmp_path / "m.onnx", (1, 7, 84), tensors=(ODD_NAME, "modelinfo"), names=repr(names)
    )
    before = inspect(model, "--mean", "1,2,3", "--scale", "0.5", "--write")
    after = inspect(model)
    assert before["input"]["name"] == ODD_NAME and settings(before, "value")["names"] == names
    assert settings(after, "source")["names"] == "given"
    assert_alike(before, after)
    assert "\x1b" not in gst_npu("inspect", model).stdout


def test_assumptions_about_an_unknown_model_give_way_to_a_later_family(tmp_path):
    model = declared(tmp_path / "m.onnx", (1, 21, 2, 2))
    assert settings(inspect(model, "--write"), "value")["mean"] != [0]
    later = inspect(model, "--family", "yolov3", "--anchors", "1,2,3,4,5,6")
    assert settings(later, "value")["mean"] == [0]


def test_writing_keeps_the_formulas_that_were_assumed_for_keypoints(tmp_path):
    def build(graph, picture):
        for stride, channels in itertools.product((8, 16, 32), (4, 1, 51)):
            weights = [[[[1, 1, 1]]]] * channels
            yield dpu.convolve(graph, picture, f"{stride}x{channels}", weights, step=stride)

    model = dpu.save(dpu.small_graph((64, 64, 3), build, fix_point=6), tmp_path)
    inspect(model, "--write")
    values = settings(inspect(model), "value")
    assert (values["family"], values["task"], values["keypoints"]) == ("yolo26", "pose", "17x3")


def test_writing_loses_no_earlier_file(tmp_path):
    model = declared(tmp_path / "m.onnx", (1, 6, 84))
    side_file = tmp_path / "m.onnx.modelinfo"
    mine = b"# Mine\r\n[modelinfo]\r\ngroup-id=my-id\r\nnames=a;b\r\nnote=keep\r\n"
    side_file.write_bytes(mine)
    assert "--force" in refusal("inspect", model, "--write", status=73)
    assert side_file.read_bytes() == mine
    for _ in range(2):
        inspect(model, "--write", "--force")
    assert (tmp_path / "m.onnx.modelinfo.bak").read_bytes() == mine
    assert (tmp_path / "m.onnx.modelinfo.bak2").exists()
    assert {"group-id=my-id", "names=a;b;", "dims=1,6,84"} <= set(side_file.read_text().split())


@pytest.fixture
def odd_xmodel(tmp_path):
    def build(graph, picture):
        weights = [[[[1, 2, 3]]]] * 2
        yield dpu.convolve(graph, picture, ODD_NAME, weights, (1, 2, -3), alpha=0.1, pad=[0, -1])

    return dpu.save(dpu.small_graph((4, 6, 3), build, fix_point=6), tmp_path)


def test_subgraphs_have_the_keys_of_xdputil(odd_xmodel):
    listed = inspect(odd_xmodel, "--list")
    assert (
        listed["subgraphs"]
        == inspect(odd_xmodel)["subgraphs"]
        == [
            {"index": 0, "name": "part0", "device": "USER"},
            {
                "index": 1,
                "name": "part1",
                "device": "DPU",
                "fingerprint": "0xe0",
                "DPU Arch": dpu.xmodel.TARGET,
                "workload": None,
                "input_tensor": [
                    {"index": 0, "name": "picture", "shape": [1, 4, 6, 3], "fixpos": 6}
                ],
                "output_tensor": [
                    {"index": 0, "name": ODD_NAME, "shape": [1, 4, 6, 2], "fixpos": -3}
                ],
                "reg info": [{"name": "REG_0", "context type": None, "size": None}],
            },
        ]
    )


def test_an_operator_has_the_keys_of_xdputil(odd_xmodel):
    op = inspect(odd_xmodel, "--op", ODD_NAME)
    assert (op["name"], op["type"]) == (ODD_NAME, "conv2d-fix")
    assert op["attrs"] == {
        "alpha": 0.1,
        "kernel": [1, 1],
        "pad": [0, -1],
        "pad_mode": "FLOOR",
        "stride": [1, 1],
    }
    assert [each["shape"] for each in op["inputs"]] == [[1, 4, 6, 3], [2, 1, 1, 3], [2]]
    assert list(op["inputs"][0]) == ["index", "op_name", "tensor_name", "shape", "data_type"]
    assert op["outputs"]["data_type"] == "xint8"
    assert op["outputs"]["attrs"] == {"fix_point": -3, **dpu.xmodel.ROUNDING}
    assert op in inspect(odd_xmodel, "--graph")["ops"]
    assert "--graph" in refusal("inspect", odd_xmodel, "--op", "absent", status=66)


def test_the_graph_lists_each_operator_after_its_inputs(odd_xmodel):
    rows = gst_npu("inspect", odd_xmodel, "--graph").succeeded().stdout.splitlines()[1:]
    assert len(rows) == 6 and re.match(r"4 +1 DPU +conv2d-fix +1,2,3 +xint8 +\[1,4,6,2\]", rows[4])


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_graphviz_shows_names_as_text(odd_xmodel):
    graph = gst_npu("inspect", odd_xmodel, "--dot").succeeded().stdout
    svg = subprocess.run(["dot", "-Tsvg"], input=graph, capture_output=True, text=True, check=True)
    texts = [html.unescape(text) for text in re.findall(r">([^<]*)</text>", svg.stdout)]
    assert ODD_NAME.replace("\n", "\\x0a").replace("\x1b", "\\x1b") in texts
    assert "1 DPU" in texts and svg.stdout.count('class="edge"') == 3


@pytest.mark.parametrize("subject", SUBJECTS[1:], ids=lambda subject: subject.backend)
def test_a_truncated_file_is_refused_by_name(subject, tmp_path):
    need_backend(subject.backend)
    model = subject.model(tmp_path)
    cut = tmp_path / f"cut{model.suffix}"
    cut.write_bytes(model.read_bytes()[:2000])
    assert cut.name in refusal("inspect", cut, status=65)


def heads(height, width, *channels):
    return [[1, count, height // s, width // s] for count in channels for s in (8, 16, 32)]


VEHICLES = [1, 256, 512, 3], [[1, 8 << n, 16 << n, 40] for n in range(4)]
DIGITS = [1, 28, 28, 1], [[1, 10]]
YOLOV3 = [1, 3, 416, 416], [[1, 255, side, side] for side in (13, 26, 52)]
ENET = [1, 3, 512, 1024], [[1, 33, 512, 1024]]
PLANAR, PACKED, WIDE = [1, 3, 640, 640], [1, 640, 640, 3], [1, 3, 384, 640]
THIRD_PARTY = {
    "cpu/yolox_nano.onnx": ([1, 3, 416, 416], [[1, 3549, 85]]),
    "cpu/yolo-fastest-1.1-xl.weights": ([1, 3, 320, 320], [[300, 85], [1200, 85]]),
    "cpu/yolov5n_fp16.onnx": (PLANAR, [[1, 25200, 85]]),
    "cpu/yolov8n_int8.onnx": (PLANAR, [[1, 84, 8400]]),
    "cpu/yolov10n_int8.onnx": (PLANAR, [[1, 300, 6]]),
    "cpu/yolov8n-seg_320_int8.onnx": ([1, 3, 320, 320], [[1, 116, 2100], [1, 32, 80, 80]]),
    "cpu/yolo11n-pose_qdq_zero_scores.onnx": (PLANAR, [[1, 56, 8400]]),
    "cpu/yolo11n-pose_qdq_floathead.onnx": (PLANAR, [[1, 56, 8400]]),
    "cpu/yolov8-lite-t-face.onnx": (PLANAR, heads(640, 640, 80)),
    "cpu/osnet_x0_25_msmt17.onnx": ([1, 3, 256, 128], [[1, 512]]),
    "cpu/sinet_portrait.onnx": ([1, 3, 320, 320], [[1, 2, 320, 320]]),
    "cpu/selfie_segmentation.onnx": ([1, 256, 256, 3], [[1, 256, 256, 1]]),
    "dpu/dpu_mnist_classifier_pynq.xmodel": DIGITS,
    "dpu/yolov3_adas_repacked_emulator_only.xmodel": VEHICLES,
    "dpu/dnndk_dpu_yolo_zcu102.elf": VEHICLES,
    "dpu/tf2_custom_op_kv260_v30.xmodel": DIGITS,
    "dpu/tf2_custom_op_vek280_v35.xmodel": DIGITS,
    "dpu/densebox_640_360_vck190.xmodel": ([1, 360, 640, 3], [[1, 96, 160, 4], [1, 96, 160, 2]]),
    "dpu/pointpillars_quantized_uncompiled_v30.xmodel": "not compiled",
    "dpu/ssd_traffic_pruned_0_9_U50.xmodel": "early Vitis AI release",
    "cvi/yolov8n_det_monitor_person_*": ([1, 3, 256, 448], heads(256, 448, 64, 1)),
    "cvi/yolov8n_det_pet_person_*": (WIDE, heads(384, 640, 64, 3)),
    "cvi/yolov8n_det_coco80_*": (PLANAR, heads(640, 640, 64, 80)),
    "cvi/keypoint_yolov8pose_*": (WIDE, heads(384, 640, 64, 1, 51)),
    "cvi/yolov8n_seg_coco80_*": (PLANAR, [*heads(640, 640, 64, 80, 32), [1, 32, 160, 160]]),
    "cvi/topformer_seg_*": (WIDE, [[1, 48, 80, 1]] * 2),
    "cvi/yolo11n_detection_*": (PACKED, heads(640, 640, 64, 80)),
    "cvi/yolo26n_cv181x_*": (PACKED, heads(640, 640, 4, 80)),
    "cvi/yolo26n-cls_*": ([1, 224, 224, 3], [[1, 1000, 1, 1]]),
    "cvi/mobilefacenet_*": ([1, 112, 112, 3], [[1, 128, 1, 1]]),
    "cvi/scrfd_*": (
        [1, 3, 270, 480],
        [[1, count, *grid] for count in (2, 8, 20) for grid in [(34, 60), (17, 30), (9, 15)]],
    ),
    "nnie/inst_mnist_cycle.wk": ([1, 1, 28, 28], [[1, 10]]),
    "nnie/ENet_cityscapes.wk": ENET,
    "nnie/enet/bn_conv_merged_weights.caffemodel": ENET,
    "nnie/mnet_640_inst.wk": (PLANAR, heads(640, 640, 4, 8, 20)),
    "nnie/sfd_simulator_func.wk": "simulation only",
    "nnie/caffe_converted_chip.wk": "early nnie_mapper",
    "nnie/yolo12.wk": YOLOV3,
    "nnie/yolo11.wk": YOLOV3,
    "nnie/two12.wk": ([1, 3, 64, 64], [[1, 4, 8, 8]]),
}


@pytest.mark.parametrize("pattern", THIRD_PARTY)
def test_third_party_models_have_their_shapes_and_survive_writing(pattern, data, tmp_path):
    [original] = data.glob(pattern)
    if original.suffix in {".weights", ".caffemodel"}:
        need_backend("opencv")
    for file in original.parent.iterdir():
        (tmp_path / file.name).symlink_to(file)
    model, expected = tmp_path / original.name, THIRD_PARTY[pattern]
    if isinstance(expected, str):
        assert expected in refusal("inspect", model, status=65)
        return
    report = inspect(model, "--write")
    assert report["input"]["shape"] == expected[0]
    assert sorted(output["shape"] for output in report["outputs"]) == sorted(expected[1])
    again = inspect(model)
    assert_alike(report, again)
    assert (again["decoder"], again["warnings"]) == (report["decoder"], report["warnings"])


def test_a_compiled_xmodel_has_its_registers_and_an_uncompiled_one_its_graph(data):
    part = inspect(data / "dpu/tf2_custom_op_kv260_v30.xmodel", "-l")["subgraphs"][1]
    kinds = [register["context type"] for register in part["reg info"]]
    assert kinds == ["CONST", "WORKSPACE", "DATA_LOCAL_INPUT", "DATA_LOCAL_OUTPUT"]
    assert part["workload"] > 0 and part["instruction reg"] > 0
    assert inspect(data / "dpu/pointpillars_quantized_uncompiled_v30.xmodel", "--graph")["ops"]
