"""gst-npu bench. Times are held only to what arithmetic or a scripted delay guarantees."""

import pytest

import dpu
from launching import BUNDLED_MODEL, CODES
from nnie_board import Board
from toolbox import answer, gst_npu, refusal
from wk_files import YVU420, colour_wk


def test_it_measures_the_model_and_the_chain_for_each_number_of_requests(cpu):
    report = answer("bench", BUNDLED_MODEL, CODES / "wide.jpg", "--requests=1,3", "--seconds=0.05")
    assert report["picture"] == "640x360 I420"
    for rows in (report["alone"], report["chain"]):
        assert [row["requests"] for row in rows] == [1, 3]
        for row in rows:
            assert row["frames"] >= row["requests"] and 0 < row["busy"] <= 1
            assert row["fps"] == pytest.approx(row["frames"] / row["seconds"])
            latencies = [row["latency_ms"][name] for name in ("p50", "p90", "p99", "max")]
            assert latencies == sorted(latencies) and latencies[0] > 0
    for row in report["chain"]:
        assert list(row["stage_ms"]) == ["preprocess", "infer", "decode"]
        assert all(time > 0 for time in row["stage_ms"].values())


def test_it_counts_every_picture_of_a_hardware_batch(tmp_path):
    env = dpu.vart(batch=3, trace=tmp_path / "trace")
    report = answer("bench", dpu.codes_xmodel(tmp_path), "--requests=1", "--seconds=0", env=env)
    assert (report["batch"], report["picture"]) == (3, "1920x1080 NV12")
    assert (report["alone"][0]["frames"], report["chain"][0]["frames"]) == (3, 6)
    # As many again warm up, and each load after the first has a trial too.
    assert sum(dpu.runs_by_core(tmp_path / "trace").values()) == 2 * (1 + 2) + 2


def test_an_input_of_yuv_is_filled_within_its_bounds(tmp_path):
    board = Board(tmp_path)
    model = colour_wk(tmp_path, 512, 512, YVU420)
    run = gst_npu("bench", model, "--seconds=0", "--requests=1", env=board.env)
    assert "The whole chain" in board.checked(run).succeeded().stdout


def test_a_subgraph_is_measured_alone(tmp_path):
    arguments = ["bench", dpu.codes_xmodel(tmp_path), "--seconds=0", "--requests=2", "--subgraph"]
    run = gst_npu(*arguments, 1, env=dpu.vart()).succeeded()
    assert "Subgraph 1" in run.stdout and "chain" not in run.stdout
    assert "Choose from 1" in refusal(*arguments, 0, env=dpu.vart())


@pytest.mark.parametrize("requests", ["0", "1,,2", "65", "two"])
def test_impossible_numbers_of_requests_are_refused(requests):
    assert "--requests" in refusal("bench", BUNDLED_MODEL, "--requests", requests, status=64)
