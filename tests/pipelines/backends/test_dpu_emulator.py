"""The emulator under the real VART: its arithmetic, its strictness and its refusals."""

import signal

import numpy as np
import pytest

from dpu import PICTURES, convolve, run_rig, run_tensors, save, small_graph, vart
from launching import infer

EVERY_BYTE = np.arange(-128, 128).reshape(16, 16, 1)
ONE = np.ones((1, 1, 1, 1))


def dpu_round(values):
    return np.clip(np.floor(values + 0.5), -128, 127)


def random_bytes(*shape):
    return np.random.default_rng(sum(shape)).integers(-128, 128, shape)


@pytest.fixture
def compute(tmp_path):
    """The stored values that the operators of `build` make of a picture."""

    def run(picture, build, fix_point=0):
        graph = small_graph(picture.shape, build, fix_point)
        outputs = run_tensors(save(graph, tmp_path), np.int8(picture).tobytes(), vart())
        return {
            op.tensor_name: outputs[op.tensor_name].reshape(op.shape[1:]) * 2.0**op.fix_point
            for op in graph.ops
            if op.kind == "download"
        }

    return run


@pytest.mark.parametrize(("side", "pad"), [(2, 0), (4, 1)])
def test_transposed_convolution_spreads_the_turned_kernel(compute, side, pad):
    random = np.random.default_rng(side)
    picture, weights = random.integers(-3, 4, (3, 5, 2)), random.integers(-3, 4, (3, side, side, 2))
    wanted = np.zeros((4 + side, 8 + side, 3))
    for y, x in np.ndindex(3, 5):
        spread = np.moveaxis(weights[:, ::-1, ::-1] @ picture[y, x], 0, -1)
        wanted[2 * y : 2 * y + side, 2 * x : 2 * x + side] += spread

    def build(graph, source):
        op = convolve(graph, source, "up", weights, step=2, pad=[pad] * 4)
        op.kind, op.shape = "transposed-conv2d-fix", (1, 6, 10, 3)
        yield op

    [result] = compute(picture, build).values()
    assert np.array_equal(result, wanted[pad : pad + 6, pad : pad + 10])


def test_activations_follow_the_dpus_rules(compute):
    hard = {"hsigmoid_in": 4, "shift_hsigmoid": 11, "shift_cut": 0, "shift_bias": 0}
    gate = dpu_round(np.maximum(0, EVERY_BYTE + 48) * 2731 / 2**11)
    below = EVERY_BYTE < 0
    cases = {
        "halved": (3, {}, dpu_round(EVERY_BYTE / 2)),
        "saturated": (5, {}, dpu_round(EVERY_BYTE * 2)),
        "relu": (4, {"nonlinear": "RELU"}, np.maximum(EVERY_BYTE, 0)),
        "relu6": (4, {"nonlinear": "RELU6"}, np.clip(EVERY_BYTE, 0, 96)),
        "fine-relu6": (5, {"nonlinear": "RELU6"}, np.clip(EVERY_BYTE * 2, 0, 127)),
        "leaky": (
            4,
            {"nonlinear": "LEAKYRELU"},
            dpu_round(np.where(below, 26 / 256, 1) * EVERY_BYTE),
        ),
        "prelu": (
            4,
            {"nonlinear": "PRELU", "prelu_in": 3, "prelu_shift": 3},
            dpu_round(np.where(below, 3 / 8, 1) * EVERY_BYTE),
        ),
        "hsigmoid": (7, {"nonlinear": "HSIGMOID", **hard}, gate),
        "hswish": (
            4,
            {"nonlinear": "HSWISH", "shift_hswish": 7, **hard},
            dpu_round(EVERY_BYTE * gate / 128),
        ),
    }

    def build(graph, picture):
        yield graph.add("hard-sigmoid-fix", "alone", [picture], picture.shape, 7, **hard)
        for name, (places, settings, _) in cases.items():
            yield convolve(graph, picture, name, ONE, (0, 0, places), **settings)

    results = compute(EVERY_BYTE, build, fix_point=4)
    assert np.array_equal(results["alone"], gate)
    for name, (*_, expected) in cases.items():
        assert np.array_equal(results[name], expected), name


@pytest.mark.parametrize("depthwise", [False, True])
def test_a_convolution_with_nothing_square_about_it(compute, depthwise):
    picture, filters = random_bytes(9, 11, 5), 5 if depthwise else 7
    weights, bias = random_bytes(1 if depthwise else filters, 2, 3, 5), random_bytes(filters)
    padded = np.pad(picture, [(0, 1), (2, 1), (0, 0)])
    sums = np.zeros((8, 6, filters))
    for y, x in np.ndindex(8, 6):
        products = padded[y : y + 3 : 2, 2 * x : 2 * x + 3] * weights
        sums[y, x] = products.sum((0, 1, 2) if depthwise else (1, 2, 3))

    def build(graph, source):
        geometry = {"stride": [2, 1], "dilation": [1, 2], "pad": [2, 1, 0, 1]}
        op = convolve(graph, source, "out", weights, (7, 3, 0), bias, **geometry)
        op.shape = (1, *sums.shape)
        op.kind = "depthwise-conv2d-fix" if depthwise else op.kind
        yield op

    expected = dpu_round(sums / 2**9 + bias / 2**3)
    assert np.array_equal(compute(picture, build, fix_point=2)["out"], expected)


def test_pools_rescale_and_average_by_the_dpus_fractions(compute):
    picture = random_bytes(7, 7, 16)
    windows = np.lib.stride_tricks.sliding_window_view
    padded = np.pad(picture, [(1, 1), (1, 1), (0, 0)], constant_values=-128)
    fractions = {2: 1 / 4, 3: 7 / 64, 5: 10 / 256, 6: 7 / 256, 7: 21 / 1024}

    def build(graph, source):
        def pool(name, side, size, places, **settings):
            shape, window = (1, size, size, 16), {"kernel": [side, side], "stride": [1, 1]}
            return graph.add("pool-fix", name, [source], shape, places, **window, **settings)

        yield pool("max", 3, 7, -1, type="MAX", pad=[1, 1, 1, 1])
        yield from (pool(f"mean{side}", side, 8 - side, 1, type="AVG") for side in fractions)

    results = compute(picture, build)
    assert np.array_equal(
        results["max"], dpu_round(windows(padded, (3, 3), (0, 1)).max((3, 4)) / 2)
    )
    for side, fraction in fractions.items():
        sums = windows(picture, (side, side), (0, 1)).sum((3, 4))
        assert np.array_equal(results[f"mean{side}"], dpu_round(sums * fraction * 2)), side


def test_operators_that_join_and_move_maps(compute):
    picture = random_bytes(4, 6, 4)
    mirrored = picture[..., ::-1]

    def build(graph, source):
        # The same bytes in reverse order, with three binary places instead of one.
        other = convolve(graph, source, "other", np.eye(4)[::-1].reshape(4, 1, 1, 4), (2, 0, 3))
        both = [source, other]
        yield graph.add("eltwise-fix", "sum", both, source.shape, 0, type="ADD", nonlinear="RELU")
        yield graph.add("eltwise-fix", "product", both, source.shape, -3, type="MUL")
        yield graph.add("concat-fix", "deeper", both, (1, 4, 6, 8), 1, axis=3)
        yield graph.add("concat-fix", "taller", both, (1, 8, 6, 4), 1, axis=1)
        yield graph.add(
            "upsample-fix", "larger", [source], (1, 8, 18, 4), 0, scale=[3.0, 2.0], mode="NEAREST"
        )
        yield graph.add("tile-fix", "spread", [source], (1, 8, 12, 1), 1, stride=2, reverse=True)
        yield graph.add("tile-fix", "packed", [source], (1, 2, 3, 16), 1, stride=2, reverse=False)
        yield graph.add("reshape-fix", "flat", [source], (1, 96), 1, shape=[1, 96])

    expected = {
        "sum": dpu_round(np.maximum(picture / 2 + mirrored / 8, 0)),
        "product": dpu_round(picture * mirrored / 2**7),
        "deeper": np.concatenate([picture, dpu_round(mirrored / 4)], 2),
        "taller": np.concatenate([picture, dpu_round(mirrored / 4)], 0),
        "larger": dpu_round(picture / 2).repeat(2, 0).repeat(3, 1),
        "spread": picture.reshape(4, 6, 2, 2).swapaxes(1, 2).reshape(8, 12, 1),
        "packed": picture.reshape(2, 2, 3, 2, 4).swapaxes(1, 2).reshape(2, 3, 16),
        "flat": picture.ravel(),
    }
    results = compute(picture, build, fix_point=1)
    for name, values in expected.items():
        assert np.array_equal(results[name], values), name


@pytest.fixture
def client(tmp_path):
    """Sends a batch of two through a model that changes nothing."""
    graph = small_graph((2, 2, 1), lambda graph, picture: [convolve(graph, picture, "same", ONE)])
    model = save(graph, tmp_path)
    return lambda *mistake: run_rig("vart-client", [model, *mistake], b"abcdefgh", vart(batch=2))


def test_data_is_stale_without_either_sync(client):
    assert client().stdout == b"abcdefgh"
    assert client("no-sync-for-write").stdout == bytes(8)
    assert client("no-sync-for-read").stdout == bytes(8)


def test_batch_items_are_apart(client):
    assert b"beyond one batch item" in client("one-block").stderr
    assert client("empty-index").returncode == -signal.SIGABRT


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (
            {"kind": "transposed-depthwise-conv2d-fix"},
            "the operator transposed-depthwise-conv2d-fix, in odd",
        ),
        ({"nonlinear": "TANH"}, "the activation TANH, in odd"),
    ],
)
def test_what_is_not_emulated_is_named(tmp_path, change, words):
    def build(graph, picture):
        op = convolve(graph, picture, "odd", ONE, nonlinear=change.get("nonlinear", "NONE"))
        op.kind = change.get("kind", op.kind)
        yield op

    model = save(small_graph((8, 8, 1), build), tmp_path)
    assert words in infer(model, PICTURES[:1], env=vart()).error()


def test_a_bad_setting_is_named(client, tmp_path):
    error = infer(tmp_path / "small.xmodel", PICTURES[:1], env=vart(batch="six")).error()
    assert "DPU_EMULATOR_BATCH must be a number from 1 to 16" in error
