"""Faces from a gallery, and number plates. The cvimodels run on Sophgo's simulator."""

import shutil

import pytest
from PIL import Image

import plates
from launching import CODES, launch, need_backend, quoted, run_example
from subjects import cvi_simulator
from toolbox import gst_npu, refusal

PORTRAITS = {"Carlo": (800, 20, 1200, 400), "Zinédine Z": (440, 170, 760, 520)}


def attribute_of(found, name):
    [value] = (one["value"] for one in found["attributes"] if one["name"] == name)
    return value


@pytest.fixture(scope="module")
def zoo(data):
    need_backend("cvi")
    return lambda start: next((data / "cvi").rglob(f"{start}*.cvimodel"))


@pytest.fixture(scope="module")
def people(data, zoo, tmp_path_factory):
    """The detector, the embedder and their gallery."""
    folder = tmp_path_factory.mktemp("people")
    for name, part in PORTRAITS.items():
        (folder / name).mkdir()
        Image.open(data / "images/zidane.jpg").crop(part).save(folder / name / "1.png")
    detector, embedder, gallery = zoo("scrfd_det"), zoo("feature_cviface"), folder / "gallery"
    gst_npu(
        "gallery", embedder, folder, gallery, "--detector", detector, env=cvi_simulator()
    ).succeeded()
    return detector, embedder, gallery


def names_in(people, picture):
    [frame] = run_example("stages/name-faces.sh", *people, picture, env=cvi_simulator())
    return [attribute_of(face, "name") for face in sorted(frame["objects"], key=lambda f: f["box"])]


def test_faces_keep_their_names_when_turned_and_strangers_are_unknown(data, people, tmp_path):
    scene = Image.open(data / "images/zidane.jpg").rotate(30, Image.BICUBIC, center=(900, 300))
    scene.paste(Image.open(data / "images/bus.jpg").crop((70, 390, 190, 510)).resize((300, 300)))
    scene.save(tmp_path / "scene.png")
    assert names_in(people, tmp_path / "scene.png") == ["unknown", "Zinédine Z", "Carlo"]


def test_a_gallery_refuses_another_models_embeddings(data, people, zoo):
    run = launch(
        f"filesrc location={quoted(data / 'images/cat.jpg')} ! jpegdec "
        f"! npudetect model={quoted(zoo('mobilefacenet'))} "
        f"! npumatch gallery={quoted(people[2])} ! fakesink",
        cvi_simulator(),
    )
    assert "was made with the model feature_cviface" in run.error()


@pytest.mark.parametrize(
    ("number", "degrees"),
    [
        ("粤B79T04", 12),
        pytest.param("京A72K58", 0, marks=pytest.mark.long),
        pytest.param("苏C6H285", -15, marks=pytest.mark.long),
    ],
)
def test_a_plate_is_read_straight(zoo, tmp_path, number, degrees):
    """The model knows the official typeface, and misreads some letters of ours, such as M and Q."""
    plates.photo(number, degrees).save(tmp_path / "car.png")
    models = map(zoo, ("yolov8n_det_license", "keypoint_license", "recognition_license"))
    [frame] = run_example(
        "stages/read-plates.sh", *models, tmp_path / "car.png", env=cvi_simulator()
    )
    assert [attribute_of(found, "text") for found in frame["objects"]] == [number]


@pytest.fixture
def embedder(data):
    need_backend("onnxruntime")
    return data / "cpu/osnet_x0_25_msmt17.onnx"


def test_whole_frames_are_classified_by_example(data, embedder, tmp_path):
    for name in ("dog", "eagle", "horses"):
        shutil.copy(data / f"images/{name}.jpg", tmp_path)
    (tmp_path / "broken.jpg").write_text("no picture")
    made = gst_npu("gallery", embedder, tmp_path, tmp_path / "gallery")
    assert made.status == 1 and "broken.jpg" in made.stderr
    run = launch(
        f"filesrc location={quoted(data / 'images/eagle.jpg')} ! jpegdec ! videoflip method=4 "
        f"! npudetect model={quoted(embedder)} ! npumatch gallery={quoted(tmp_path / 'gallery')} "
        "! {publish} ! fakesink"
    )
    assert attribute_of(run.succeeded().frames[0], "name") == "eagle"
    run = launch(
        f"videotestsrc num-buffers=1 ! npudetect model={quoted(embedder)} color-order=bgr "
        f"! npumatch gallery={quoted(tmp_path / 'gallery')} ! fakesink"
    )
    assert "other pixel settings" in run.error()


def test_faces_without_landmarks_do_not_pass_unnoticed(data, embedder, tmp_path):
    detector, photo = data / "cpu/version-RFB-320.onnx", data / "images/zidane.jpg"
    run = launch(
        f"filesrc location={quoted(photo)} ! jpegdec ! npudetect model={quoted(detector)} "
        f"! npudetect model={quoted(embedder)} regions=objects align=face ! fakesink"
    )
    assert run.succeeded().output.count("aligned by 5 points, but one has 0") == 1
    shutil.copy(photo, tmp_path)
    options = ["--detector", detector, "--align", "face"]
    assert "landmarks" in refusal("gallery", embedder, tmp_path, tmp_path / "gallery", *options)


def test_a_gallery_replaces_no_file_unasked(embedder, tmp_path):
    (tmp_path / "gallery").write_text("mine")
    assert "--force" in refusal("gallery", embedder, CODES, tmp_path / "gallery", status=73)
    assert (tmp_path / "gallery").read_text() == "mine"
