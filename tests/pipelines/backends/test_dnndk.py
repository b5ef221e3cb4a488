"""The DNNDK backend, on our stand-in for libn2cube."""

import copy
import json
import shutil
import subprocess

import numpy as np
import pytest

from dpu import (
    PICTURES,
    codes_elf,
    codes_graph,
    codes_xmodel,
    convolve,
    dnndk,
    n2cube,
    objects_of,
    quantize,
    run_tensors,
    runs_by_core,
    small_graph,
    vart,
)
from launching import infer, launch, quoted
from toolbox import answer

OUTPUTS = "boxes8;scores8;boxes16;scores16;boxes32;scores32"
HUGE_INPUT = dnndk.words(dnndk.INPUT, 2560, 3200, 3) + bytes(36)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    n2cube()
    return codes_elf(tmp_path_factory.mktemp("dnndk"))


@pytest.fixture(scope="module")
def usual(model):
    objects = objects_of(infer(model, PICTURES[:2], env=n2cube()))
    assert all(objects)
    return objects


def write(path, sections, keys="", bits=64):
    quantize.write_model(path, dnndk.elf(sections, bits))
    description = path.with_name(path.name + ".modelinfo")
    description.write_text(description.read_text().replace("[modelinfo]", f"[modelinfo]\n{keys}"))
    return path


def codes(name="codes", **options):
    n2cube()
    return dnndk.kernel_sections(name, codes_graph(), **options)


def input_node():
    return next(op.name for op in codes_graph().ops if op.kind == "conv2d-fix")


def run(path, **settings):
    return infer(path, PICTURES[:2], env=n2cube(**settings))


def test_gives_what_vart_gives(usual, tmp_path):
    assert objects_of(infer(codes_xmodel(tmp_path), PICTURES[:2], env=vart())) == usual


@pytest.mark.parametrize(
    ("file", "kernel", "abi", "bits"),
    [
        ("libdpumodelcodes.so", "codes", dnndk.ABI_2_1, 64),
        ("any name.elf", "net_0", dnndk.ABI_2_1, 32),
        ("old.elf", "codes", dnndk.ABI_1_6, 64),
    ],
)
def test_names_come_from_the_file_wherever_it_lies(usual, tmp_path, file, kernel, abi, bits):
    assert objects_of(run(write(tmp_path / file, codes(kernel, abi=abi), bits=bits))) == usual


def test_a_relative_path_wins_over_a_library_in_the_current_folder(usual, tmp_path, monkeypatch):
    (tmp_path / "libdpumodelcodes.so").write_bytes(dnndk.elf({".deephi.code.codes": b"other"}))
    write(tmp_path / "mine.elf", codes())
    monkeypatch.chdir(tmp_path)
    assert objects_of(run("mine.elf")) == usual


@pytest.mark.parametrize("cores", [1, 0])
def test_no_temporary_file_stays_behind(model, tmp_path, cores):
    done = infer(model, PICTURES[:1], env=n2cube(cores=cores) | {"TMPDIR": str(tmp_path)})
    assert (done.status == 0) == (cores == 1) and not list(tmp_path.iterdir())


def test_a_missing_temporary_folder_is_named(model, tmp_path):
    env = n2cube() | {"TMPDIR": str(tmp_path / "absent")}
    assert "Set TMPDIR" in infer(model, PICTURES[:1], env=env).error()


def test_one_of_several_kernels_is_chosen_by_name(usual, tmp_path):
    sections = codes("net_0") | {".deephi.code.net_0": b"machine code"} | codes("net_1")
    assert objects_of(run(write(tmp_path / "a.so", sections, "kernel=net_1"))) == usual
    for keys in ("", "kernel=net"):
        error = run(write(tmp_path / "b.so", sections, keys)).error()
        assert "holds the kernels net_0, net_1. Set kernel" in error


def test_output_nodes_choose_among_the_outputs(tmp_path):
    def build(graph, picture):
        for name, bias in {"first": [9, 0], "second": [0, 9]}.items():
            yield convolve(graph, picture, name, np.zeros((2, 4, 4, 3)), bias=bias)

    path = tmp_path / "two.elf"
    path.write_bytes(dnndk.elf(dnndk.kernel_sections("two", small_graph((4, 4, 3), build, 5))))
    (tmp_path / "two.modelinfo").write_text("[modelinfo]\noutput-nodes=second\n")
    done = infer(path, PICTURES[:1], decoder="npuclassdecode", env=n2cube()).succeeded()
    assert done.frames[0]["classes"][0]["class_id"] == 1


@pytest.mark.parametrize("key", ["input-node", "output-nodes"])
def test_an_unknown_node_is_an_error_that_lists_the_known(tmp_path, key):
    error = run(write(tmp_path / "a.elf", codes(), f"{key}=conv9")).error()
    assert key in error and "names conv9" in error
    assert (input_node() if key == "input-node" else "scores32") in error


def test_a_file_without_a_node_table_takes_its_names_from_the_modelinfo(usual, tmp_path):
    path, sections = tmp_path / "oldest.elf", codes(abi=dnndk.ABI_1_0)
    assert "Set input-node and output-nodes" in run(write(path, sections)).error()
    error = run(write(path, sections, f"input-node=data\noutput-nodes={OUTPUTS}")).error()
    assert "Invalid Node name data. Correct input-node" in error
    keys = f"input-node={input_node()}\noutput-nodes={OUTPUTS}"
    assert objects_of(run(write(path, sections, keys))) == usual


def test_outputs_with_wider_pixels_are_read_in_place(usual, tmp_path):
    graph = copy.deepcopy(codes_graph())
    for op in graph.ops:
        if op.kind == "download":
            op.tensor_attributes["pixel_stride"] = 11
    path = write(tmp_path / "wide.elf", dnndk.kernel_sections("wide", graph))
    assert objects_of(run(path)) == usual


def test_an_output_may_be_as_long_as_an_ssds(tmp_path):
    def build(graph, picture):
        shape = (1, 1, 1, 108_000)
        yield graph.add("reshape-fix", "mbox_loc", [picture], shape, 0, shape=shape)

    path = tmp_path / "ssd.elf"
    path.write_bytes(dnndk.elf(dnndk.kernel_sections("ssd", small_graph((180, 200, 3), build))))
    values = np.arange(108_000).astype(np.int8)
    assert np.array_equal(run_tensors(path, values.tobytes(), n2cube())["mbox_loc"], [values])


def test_a_caffe_mean_in_the_file_is_taken_off_bgr_pixels(tmp_path):
    def build(graph, picture):
        weights = np.zeros((3, 4, 4, 3))
        weights[:, 0, 0] = np.eye(3)
        yield convolve(graph, picture, "pixel", weights, (6, 0, -1))

    sections = dnndk.kernel_sections("k", small_graph((4, 4, 3), build, -1), mean=(0, 128, 255))
    (tmp_path / "caffe.elf").write_bytes(dnndk.elf(sections))
    done = launch(
        "videotestsrc num-buffers=1 pattern=blue ! video/x-raw,format=RGB ! npupreprocess "
        f"! npuinfer model={quoted(tmp_path / 'caffe.elf')} ! npuclassdecode top-k=3 "
        "score-threshold=0 ! {publish} ! fakesink",
        n2cube(),
    )
    odds = np.exp([4, -2, -4])
    scores = [found["score"] for found in done.succeeded().frames[0]["classes"]]
    assert scores == pytest.approx(odds / odds.sum(), abs=0.001)


def test_runs_spread_over_the_cores(model, tmp_path):
    env = n2cube(cores=2, run_ms=5, replay=1, trace=tmp_path / "trace")
    line = f"videotestsrc num-buffers=20 ! npudetect model={quoted(model)} ! fakesink"
    launch(line, env).succeeded()
    assert set(runs_by_core(tmp_path / "trace")) == {0, 1}


def voting_for(winner, abi=dnndk.ABI_2_1, other_layer=None):
    """The kernel net_0, whose node `vote` always gives that one of two classes."""

    def build(graph, picture):
        if other_layer:
            picture = convolve(graph, picture, other_layer, np.zeros((3, 1, 1, 3)))
        yield convolve(graph, picture, "vote", np.zeros((2, 4, 4, 3)), bias=9 * np.eye(2)[winner])

    return dnndk.kernel_sections("net_0", small_graph((4, 4, 3), build, 5), abi)


def side_by_side(folder, winners, abi):
    """Runs those kernels in one process, each with files for its model and its results."""
    line = ""
    for index, winner in enumerate(winners):
        path = folder / f"{index}.elf"
        path.write_bytes(dnndk.elf(voting_for(winner, abi)))
        path.with_suffix(".modelinfo").write_text("[modelinfo]\ninput-node=vote\noutput-nodes=vote")
        results = path.with_suffix(".json")
        line += (
            f"videotestsrc num-buffers=1 ! npupreprocess ! npuinfer model={quoted(path)} "
            f"! npuclassdecode ! npupublish location={quoted(results)} ! fakesink "
        )
    (folder / "tmp").mkdir()
    return launch(line, n2cube() | {"TMPDIR": str(folder / "tmp")})


def test_files_with_one_kernel_name_run_side_by_side(tmp_path):
    winners = [0, 1, 1, 0]
    side_by_side(tmp_path, winners, dnndk.ABI_2_1).succeeded()
    frames = [json.loads(path.read_text()) for path in sorted(tmp_path.glob("*.json"))]
    assert [frame["classes"][0]["class_id"] for frame in frames] == winners
    assert not list((tmp_path / "tmp").iterdir())


def test_the_oldest_files_with_one_kernel_name_are_not_confused(tmp_path):
    error = side_by_side(tmp_path, [0, 1], dnndk.ABI_1_0).error()
    assert "net_0" in error and "has the name of another in use" in error


def test_nodes_that_n2cube_confuses_are_explained(tmp_path):
    path = tmp_path / "old.elf"
    path.write_bytes(dnndk.elf(voting_for(0, dnndk.ABI_1_6, other_layer="vote2")))
    assert "must not be a part of another's" in run(path).error()


def test_each_tensor_of_a_node_is_an_output(tmp_path):
    def build(graph, picture):
        for name, bias in {"head(a)": [1, 2], "head(b)": [3, 4, 5]}.items():
            yield convolve(graph, picture, name, np.zeros((len(bias), 4, 4, 3)), bias=bias)

    sections = dnndk.kernel_sections("k", small_graph((4, 4, 3), build))
    # One node in place of the two, which reads tensor 0 and writes 1 and 2.
    lists = [[], [0], [1, 2], [], [], [], []]
    metadata = sections[".deephi.metadata.k"]
    sections[".deephi.metadata.k"] = metadata[:12] + dnndk.words(1) + metadata[16:]
    sections[".deephi.node.k"] = dnndk.words(1, 0, 0, 0) + b"".join(map(dnndk.counted, lists))
    sections[".deephi.strtab.k"] = b"head\0"
    (tmp_path / "k.elf").write_bytes(dnndk.elf(sections))
    outputs = run_tensors(tmp_path / "k.elf", bytes(48), n2cube())
    assert {name: rows[0].tolist() for name, rows in outputs.items()} == {
        "head": [1, 2],
        "head:1": [3, 4, 5],
    }


def test_a_missing_xclbin_is_named(model):
    env = n2cube() | {"DPU_XCLBIN_PATH": "/absent.xclbin"}
    error = infer(model, PICTURES[:1], env=env).error()
    assert f"no DPU to run {model}: Invalid bitstream: /absent.xclbin. Load" in error


def test_an_unreadable_dpu_is_not_blamed_on_a_null_parameter(model):
    assert "cannot open the DPU: it gives no reason" in run(model, fingerprint=2**64 - 1).error()


def test_listing_devices_survives_a_board_without_a_dpu():
    backends = answer("devices", env=n2cube(cores=0))["backends"]
    [problem] = [backend["problem"] for backend in backends if backend["name"] == "dnndk"]
    assert problem.startswith("There is no DPU: fail to open DPU device")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"cores": 0}, "There is no DPU to run"),
        ({"fingerprint": 1}, "DPU configuration mismatch for kernel codes. Compile it for"),
        ({"runners": 2}, "out of memory. Lower requests"),
        ({"hang_at": 1}, "failed: DPU timeout"),
    ],
)
def test_what_ends_n2cubes_process_is_an_error(model, settings, words):
    error = run(model, **settings).error()
    assert words in error and str(model) in error


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda: codes(split=1), "split I/O"),
        (lambda: codes("../up"), "impossible name"),
        (lambda: {".text": b"code"}, "holds no DPU kernel"),
        (lambda: codes() | {".deephi.node.codes": bytes(30)}, "ends too early"),
        (lambda: codes() | {".deephi.strtab.codes": b"unended"}, "ends too early"),
        (lambda: codes() | {".deephi.tensor.codes": dnndk.words(2, -1) + bytes(44)}, "shape"),
        (lambda: codes() | {".deephi.tensor.codes": HUGE_INPUT}, "outside its memory"),
        (lambda: codes() | {".deephi.tensor.codes": bytes(5200)}, "0 inputs and 0 outputs"),
        (lambda: {".deephi.metadata.codes": codes()[".deephi.metadata.codes"]}, "lacks its node"),
    ],
)
def test_a_malformed_kernel_is_refused(tmp_path, change, words):
    path = write(tmp_path / "bad.elf", change())
    error = run(path).error()
    assert words in error and str(path) in error


def test_a_library_that_a_linker_made_runs(model, usual, tmp_path):
    linker = shutil.which("aarch64-linux-gnu-ld")
    if not linker:
        pytest.skip("aarch64-linux-gnu-ld is not installed")
    library = tmp_path / "libdpumodelcodes.so"
    subprocess.run([linker, "-shared", model, "-o", library], check=True)
    shutil.copy(f"{model}.modelinfo", f"{library}.modelinfo")
    assert objects_of(run(library)) == usual
