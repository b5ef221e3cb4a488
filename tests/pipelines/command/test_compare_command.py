"""gst-npu compare, on models, dump folders and the text dumps of HiSilicon's tools."""

import json
import shutil
from html.parser import HTMLParser

import numpy as np
import pytest

import dpu
from launching import BUNDLED_MODEL, CODES, need_backend
from subjects import SUBJECTS
from toolbox import answer, gst_npu, refusal

PICTURE = CODES / "landscape.jpg"
OUTPUTS = [f"{role}{stride}" for stride in (8, 16, 32) for role in ("boxes", "scores")]
NAMES = ["data", "conv/1", "pool", "up", "conv/2", "conv/3", "prob"]
SHAPE = (4, 5, 6)


def noise(seed):
    return np.random.default_rng(seed).normal(size=SHAPE).astype(np.float32)


def network(spoilt=()):
    """Layers in CHW. Those that are `spoilt` have lost half of what they held."""
    return {name: noise(at) + (name in spoilt) * noise(at + 99) for at, name in enumerate(NAMES)}


def write_dump(folder, layers, scale=None):
    """With a `scale`, as an accelerator would: int8 in NHWC."""
    folder.mkdir()
    tensors = []
    for at, (name, values) in enumerate(layers.items()):
        if scale:
            values = np.round(values.transpose(1, 2, 0) / scale).clip(-128, 127).astype(np.int8)
        np.save(folder / f"{at}.npy", np.ascontiguousarray(values[None]))
        role = "input" if at == 0 else "output" if at == len(layers) - 1 else "layer"
        form = {"type": values.dtype.name, "shape": [1, *values.shape], "scale": scale or 1}
        tensors.append({"name": name, "role": role, "file": f"{at}.npy", **form})
    origin = {"version": 1, "model": "net", "runtime": "none", "input": "none", "signature": {}}
    (folder / "dump.json").write_text(json.dumps({**origin, "tensors": tensors}))
    return folder


def compare_dumps(folder, layers, *options, status=0, reference=None):
    a = write_dump(folder / "a", reference or network())
    b = write_dump(folder / "b", layers, scale=1 / 16)
    return answer("compare", a, b, *options, status=status)


def verdicts(result):
    return {t["a"]["name"]: t["verdict"] for t in result["tensors"] if t["verdict"] != "good"}


@pytest.mark.parametrize("subject", SUBJECTS[1:], ids=lambda subject: subject.backend)
def test_each_build_of_the_bundled_model_matches_its_onnx(cpu, subject, tmp_path):
    need_backend(subject.backend)
    env = subject.environment()
    line = [BUNDLED_MODEL, subject.model(tmp_path), PICTURE, "--backend-b", subject.backend]
    result = answer("compare", *line, env=env)
    pairs = {tensor["a"]["name"]: tensor for tensor in result["tensors"]}
    assert all(
        pairs[name]["cosine"] > 0.99 and name in pairs[name]["b"]["name"] for name in OUTPUTS
    )
    assert result["objects"]["a"] == result["objects"]["both"] == 3


def spoil(name, folder):
    """The bundled model, with the input channels of one convolution mixed up."""
    layers = dpu.quantize.read_onnx(BUNDLED_MODEL).layers
    weights = next(layer for layer in layers if layer.name == name).weights.transpose(0, 3, 1, 2)
    path, wrong = folder / "spoilt.onnx", np.roll(weights, 1, axis=1)
    path.write_bytes(BUNDLED_MODEL.read_bytes().replace(weights.tobytes(), wrong.tobytes()))
    return path


@pytest.mark.parametrize("block", ["down16", "neck16_0"])
def test_a_corrupted_layer_of_a_model_is_found(tmp_path, block):
    need_backend("onnxruntime")
    result = answer("compare", BUNDLED_MODEL, spoil(f"{block}_2", tmp_path), PICTURE, status=1)
    first = next(tensor for tensor in result["tensors"] if tensor["max_error"] > 0)
    assert result["first_loss"] == first["a"]["name"] and result["first_loss"].startswith(block)


def test_dumps_of_the_models_show_the_same_layer_and_objects(tmp_path):
    need_backend("onnxruntime")
    models = BUNDLED_MODEL, spoil("neck16_0_2", tmp_path)
    dumps = tmp_path / "a", tmp_path / "b"
    for model, dump in zip(models, dumps, strict=True):
        gst_npu("dump", model, PICTURE, "--output", dump).succeeded()
    direct = answer("compare", *models, PICTURE, status=1)
    for line in (dumps, (models[0], dumps[1], PICTURE)):
        result = answer("compare", *line, status=1)
        assert (result["first_loss"], result["objects"]) == (
            direct["first_loss"],
            direct["objects"],
        )


def test_the_measures_are_those_of_numpy(tmp_path):
    a, b = noise(1) + 1, noise(1) + noise(2) / 20 + 1
    np.save(tmp_path / "a.npy", a)
    np.save(tmp_path / "b.npy", b)
    (tensor,) = answer("compare", tmp_path / "a.npy", tmp_path / "b.npy")["tensors"]
    norm = np.linalg.norm
    assert tensor["cosine"] == pytest.approx(np.sum(a * b) / norm(a) / norm(b))
    assert tensor["max_error"] == pytest.approx(np.abs(a - b).max())
    assert tensor["relative_distance"] == pytest.approx(norm(a - b) / norm(a), rel=1e-5)
    for side, values in (("a", a), ("b", b)):
        spread = [tensor[side]["mean"], tensor[side]["deviation"]]
        assert spread == pytest.approx([values.mean(), values.std()], rel=1e-5)
    line = ["compare", tmp_path / "a.npy", tmp_path / "b.npy", "--threshold", 0.9999]
    assert gst_npu(*line).status == 1


def test_tensors_match_across_names_layouts_and_quantisation(tmp_path):
    renamed = {f"op{at}": values for at, values in enumerate(network().values())}
    del renamed["op2"]
    result = compare_dumps(tmp_path, renamed)
    pairs = {tensor["a"]["name"]: tensor["b"]["name"] for tensor in result["tensors"]}
    assert pairs == {name: f"op{at}" for at, name in enumerate(NAMES) if at != 2}
    assert all(tensor["reordered"] for tensor in result["tensors"])
    assert result["only_in_a"] == ["pool"]


def test_a_dip_is_no_loss(tmp_path):
    result = compare_dumps(tmp_path, network(["up"]))
    assert verdicts(result) == {"up": "dip"} and result["first_loss"] is None


def test_a_drop_is_told_from_an_earlier_dip(tmp_path):
    result = compare_dumps(tmp_path, network(["conv/1", *NAMES[4:]]), status=1)
    assert verdicts(result) == {"conv/1": "dip"} | dict.fromkeys(NAMES[4:], "drop")
    assert result["first_loss"] == "conv/2"


def test_a_wrong_scale_fails_although_the_cosine_is_right(tmp_path):
    result = compare_dumps(tmp_path, network() | {"prob": network()["prob"] / 2}, status=1)
    assert result["first_loss"] == "prob" and result["tensors"][-1]["cosine"] > 0.99


def test_lost_logits_fail_although_the_cosine_is_right(tmp_path):
    np.save(tmp_path / "a.npy", noise(1) - 20)
    np.save(tmp_path / "b.npy", noise(2) - 20)
    (tensor,) = answer("compare", tmp_path / "a.npy", tmp_path / "b.npy", status=1)["tensors"]
    assert tensor["cosine"] > 0.99 and tensor["verdict"] == "drop"


def test_a_nan_fails(tmp_path):
    reference = network()
    reference["prob"][0, 0, 0] = np.nan
    result = compare_dumps(tmp_path, network(), reference=reference, status=1)
    assert result["tensors"][-1]["not_finite"] == 1


def test_equal_inputs_alone_do_not_pass(tmp_path):
    a = write_dump(tmp_path / "a", {"data": noise(0), "prob": noise(1)})
    b = write_dump(tmp_path / "b", {"data": noise(0), "prob": noise(1)[:2]})
    run = gst_npu("compare", a, b)
    assert run.status == 1 and "but the input" in run.stdout


def test_a_cut_off_tensor_is_named(tmp_path):
    a, b = (write_dump(tmp_path / name, network()) for name in "ab")
    (b / "2.npy").write_bytes((b / "2.npy").read_bytes()[:-4])
    assert f"{b}/2.npy" in refusal("compare", a, b, status=65)


def write_hisilicon(folder, layers, line_end="\n"):
    """Caffe's dumps go by name. The simulator's go by ids, which are not in running order."""
    caffe, simulator, graph = folder / "caffe", folder / "simulator", "digraph cnn_tree {\n"
    caffe.mkdir()
    simulator.mkdir()
    for at, (name, values) in enumerate(network().items()):
        plain, id = name.replace("/", "_"), 3 * at % len(NAMES)
        np.savetxt(caffe / f"{plain}_output0_4_5_6_caffe.linear.float", values.ravel())
        codes = np.round(layers[name].ravel() * 4096).astype(np.int32).view(np.uint32)
        text = "".join(f"{code:08X}{line_end}" for code in codes)
        (simulator / f"seg0_layer{id}_output0_inst.linear.hex").write_text(text)
        label = rf"{name}\n net segment id: 0\n id: {id}  type: 0\n output size: 4*5*6"
        graph += f'n{at} [shape=box, label="{label}"];\n'
        graph += f"n{at} -> n{at + 1};\n" if name != NAMES[-1] else "}\n"
    (folder / "cnn_net_tree.dot").write_text(graph.replace("\n", line_end))
    return caffe, simulator


@pytest.mark.parametrize("line_end", ["\n", " \r\n\r\n"])
def test_the_graph_names_and_orders_the_simulators_dumps(tmp_path, line_end):
    folders = write_hisilicon(tmp_path, network(["conv/1", *NAMES[4:]]), line_end)
    result = answer("compare", *folders, status=1)
    assert [tensor["b"]["name"] for tensor in result["tensors"]] == NAMES
    assert result["first_loss"] == "conv/2" and verdicts(result)["conv/1"] == "dip"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("00001000\n0000XYZ0\n", "Line 2 of"),
        ("00001000\n" * 119, "119 values"),
        ("", "0 values"),
        ("\0" * 999, "not one number"),
    ],
)
def test_a_bad_hex_dump_is_named(tmp_path, text, words):
    caffe, simulator = write_hisilicon(tmp_path, network())
    path = simulator / "seg0_layer3_output0_inst.linear.hex"
    path.write_text(text)
    error = refusal("compare", caffe, simulator)
    assert str(path) in error and words in error


def test_the_real_hex_dumps_match_through_their_permute(data):
    (tensor,) = answer("compare", *sorted((data / "nnie/dumps").glob("*.hex")))["tensors"]
    assert [tensor["a"]["shape"], tensor["b"]["shape"]] == [[2, 5, 5], [5, 5, 2]]
    assert tensor["reordered"] and tensor["max_error"] == 0 and tensor["a"]["deviation"] > 1


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for key, value in attrs if key in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_the_report_needs_no_other_file(cpu, tmp_path):
    report = tmp_path / "report.html"
    for number in range(10):
        shutil.copy(PICTURE, tmp_path / f"{number}.jpg")
    line = ["compare", BUNDLED_MODEL, BUNDLED_MODEL, tmp_path, "--outputs-only", "--html", report]
    result = answer(*line)
    page = Page(report)
    assert result["runs"] == 10 and page.tags.count("img") == 2 * 8
    assert page.tags.count("svg") == 1 + len(result["tensors"])
    assert all(link.startswith(("#", "data:image/jpeg;base64,/9j/")) for link in page.links)
    assert "--force" in refusal(*line, status=73)


def test_names_stay_text_in_the_report(tmp_path):
    name = "</title><script>'&\"%s 猫"
    layers = network() | {name: noise(50)}
    result = compare_dumps(tmp_path, layers, "--html", tmp_path / "report.html", reference=layers)
    page = Page(tmp_path / "report.html")
    assert result["tensors"][-1]["a"]["name"] == name
    assert name in page.text and "script" not in page.tags
