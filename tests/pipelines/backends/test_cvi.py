"""The CVI backend on Sophgo's x86 simulator. None of this runs on a board."""

import json
import shutil
import subprocess

import numpy as np
import pytest

from launching import (
    BUILD,
    BUNDLED_MODEL,
    CODES,
    SOURCE,
    best_match,
    infer,
    launch,
    need_backend,
    play_in_one_process,
    quoted,
)
from subjects import cvi_simulator

FIXTURES = SOURCE / "tests/data/cvi"
BUNDLED = BUNDLED_MODEL.with_name("codes_cv181x.cvimodel")
PICTURE = sorted(CODES.glob("*.jpg"))[0]


@pytest.fixture(scope="module")
def simulator():
    need_backend("cvi")
    return cvi_simulator()


def line_for(model):
    source = f"filesrc location={quoted(PICTURE)} ! jpegdec"
    return f"{source} ! npupreprocess ! npuinfer model={quoted(model)}"


@pytest.mark.parametrize(
    "name",
    [
        "monitor_person",
        "pet035_dog",
        pytest.param("yolov8n_coco_dog", marks=pytest.mark.long),
        pytest.param("yolo11n_dog", marks=pytest.mark.long),
        pytest.param("yolo26n_dog", marks=pytest.mark.long),
        pytest.param("yolov8n_pose", marks=pytest.mark.long),
        pytest.param("yolov8n_seg_dog", marks=pytest.mark.long),
    ],
)
def test_published_detectors_need_no_sidecar(data, simulator, name):
    expected = json.loads((data / f"cvi/expected/{name}/result.json").read_text())
    run = infer(
        data / "cvi" / expected["model"], [data / "images" / expected["image"]], env=simulator
    )
    [frame] = run.succeeded().frames
    wanted = [found for found in expected["detections"] if found["score"] >= 0.5]
    overlaps = [best_match(found["cls"], found["xyxy"], frame)[0] for found in wanted]
    print(f"{len(overlaps)} objects, least IoU {min(overlaps):.3f}")
    assert min(overlaps) >= 0.7, frame


def test_a_classifier_with_padded_rows_gives_the_right_class(data, simulator):
    run = infer(
        data / "cvi/yolo26n-cls_cv181x_int8.cvimodel",
        [data / "images/cat.jpg"],
        settings=f"labels={quoted(data / 'labels/imagenet1k.txt')}",
        pre="resize=stretch",
        decoder="npuclassdecode top-k=3",
        env=simulator,
    )
    classes = run.succeeded().frames[0]["classes"]
    assert len(classes) == 3
    assert classes[0]["label"].startswith("kit fox") and 0.3 < classes[0]["score"] < 0.8


def test_a_face_embedder_gives_a_vector(data, simulator):
    model = data / "cvi/mobilefacenet_128d_int8.cvimodel"
    run = infer(model, [data / "images/zidane.jpg"], decoder="npuembeddecode", env=simulator)
    embedding = run.succeeded().frames[0]["embedding"]
    assert len(embedding) == 128 and np.std(embedding) > 0


def test_the_older_compilers_normalisation_is_read(data, simulator):
    run = launch(f"{line_for(data / 'cvi/scrfd_480_270_int8.cvimodel')} ! fakesink", simulator)
    [assumed] = [line for line in run.succeeded().stdout.splitlines() if "Assumed for" in line]
    assert "resize=" in assumed and "mean=" not in assumed and "color-order=" not in assumed


def test_a_second_chip_is_refused_and_the_first_works_on(simulator):
    names = ["rgb_packed_aligned", "cv180x", "bgr_packed"]
    lines = [f"{line_for(FIXTURES / f'{name}.cvimodel')} ! fakesink" for name in names]
    first, other_chip, same_chip = play_in_one_process(lines, simulator)
    [error] = other_chip["errors"]
    assert "cv180x" in error and "cv181x" in error
    assert not first["errors"] and not same_chip["errors"]


def test_a_changed_byte_is_refused(simulator, tmp_path):
    content = bytearray(BUNDLED.read_bytes())
    content[len(content) // 2] ^= 1
    (tmp_path / "changed.cvimodel").write_bytes(content)
    assert "MD5" in infer(tmp_path / "changed.cvimodel", [PICTURE], env=simulator).error()


def test_a_combined_file_is_checked_once_it_is_stamped(simulator, tmp_path):
    model = tmp_path / "combined.cvimodel"
    shutil.copy(FIXTURES / "two_programs.cvimodel", model)
    line = f"{line_for(model)} ! fakesink"
    assert "no checksum" in launch(line, simulator).succeeded().output
    subprocess.run([SOURCE / "tools/cvi/stamp", model], check=True)
    assert "no checksum" not in launch(line, simulator).succeeded().output
    model.write_bytes(model.read_bytes()[:-1] + b"?")
    assert "MD5" in launch(line, simulator).error()


def test_a_program_that_is_not_there_is_refused(simulator, tmp_path):
    model = shutil.copy(FIXTURES / "two_programs.cvimodel", tmp_path)
    (tmp_path / "two_programs.modelinfo").write_text("[modelinfo]\nprogram=2\n")
    assert "program 2" in infer(model, [PICTURE], env=simulator).error()


def with_ion(simulator, blocks, **variables):
    """One block tests for room, one holds the weights, and each request of this model takes 2."""
    stand_in = BUILD / "tests/rigs/libion-stand-in.so"
    env = simulator | {"LD_PRELOAD": str(stand_in), "ION_STAND_IN_BLOCKS": str(blocks)} | variables
    return launch(f"{line_for(FIXTURES / 'bgr_packed.cvimodel')} requests=2 ! fakesink", env)


@pytest.mark.parametrize("blocks", range(6))
def test_too_little_ion_memory_is_an_error(simulator, blocks):
    assert "ION memory has run out" in with_ion(simulator, blocks).error()


def test_an_earlier_kernel_is_asked_for_ion_memory_in_its_own_way(simulator):
    assert "ION memory has run out" in with_ion(simulator, 0, ION_STAND_IN_UNNAMED="1").error()


def test_spare_requests_that_do_not_fit_are_left_out(simulator):
    assert "no room" in with_ion(simulator, 9).succeeded().stderr
    assert "no room" not in with_ion(simulator, 100).succeeded().stderr


def test_what_a_boards_runtime_leaves_out_is_explained(simulator, tmp_path):
    shutil.copy(BUILD / "tests/rigs/liblean-cviruntime.so", tmp_path / "libcviruntime.so")
    error = infer(BUNDLED, [PICTURE], env={"LD_LIBRARY_PATH": str(tmp_path)}).error()
    assert "a CV180x runs no layer on its CPU" in error


def test_normalising_twice_is_refused(simulator):
    assert "twice" in infer(BUNDLED, [PICTURE], pre="scale=1/255", env=simulator).error()


@pytest.mark.parametrize("location", ["-", "/dev/stdout"])
def test_the_vendors_logging_stays_out_of_published_lines(simulator, location):
    run = launch(
        f"-q videotestsrc num-buffers=3 ! npudetect model={quoted(BUNDLED)} "
        f"! npupublish location={location} ! fakesink",
        simulator,
        # So small a buffer fills up in the middle of a log line.
        wrapper=["stdbuf", "--output=150"],
    ).succeeded()
    assert [json.loads(line)["frame"] for line in run.stdout.splitlines()] == [0, 1, 2]
    assert "Cmodel" in run.stderr, "the simulator logged nothing"
