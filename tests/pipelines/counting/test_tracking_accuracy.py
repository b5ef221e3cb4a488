"""The tracker on MOT17's detections, and on vtest.avi with real models. -s shows the figures."""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest

from crossings import CAMPUS, judge_crossings
from launching import BUILD, SOURCE, environment, need_backend, quoted, words_of

pytestmark = pytest.mark.long

# Width, height and frames a second.
MOT17 = {
    "02": (1920, 1080, 30),
    "05": (640, 480, 14),
    "09": (1920, 1080, 30),
    "13": (1920, 1080, 25),
}
REFERENCES = ["SORTTracker", "ByteTrackTracker", "OCSORTTracker", "CBIoUTracker", "BoTSORTTracker"]
HOTA_OF_BOT_SORT = 56.1
HERE = Path(__file__).parent


def output_of(*command: object) -> str:
    return subprocess.check_output(list(map(str, command)), text=True, env=environment())


@pytest.fixture(scope="module")
def python(data: Path) -> Path:
    try:
        return Path(output_of(SOURCE / "tools/run/install-python", "mot").strip(), "bin/python")
    except subprocess.CalledProcessError:
        pytest.skip("the package trackers cannot be installed")


def score(python: Path, tracks_by_truth: dict[Path, str]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as truths, tempfile.TemporaryDirectory() as tracks:
        for number, (truth, text) in enumerate(tracks_by_truth.items()):
            rows = np.loadtxt(truth, delimiter=",")
            if rows[:, 7].max() < 0:  # MOT15 has no classes, and the scorer wants people.
                rows[:, 6:8] = 1
            np.savetxt(Path(truths, f"{number}.txt"), rows, fmt="%g", delimiter=",")
            Path(tracks, f"{number}.txt").write_text(text)
        return json.loads(output_of(python, HERE / "mot_score.py", truths, tracks))


def test_the_scorer_gives_the_published_figures(data: Path, python: Path) -> None:
    folder = data / "mot/TUD-Campus"
    figures = score(python, {folder / "gt.txt": (folder / "tracker_output_sample.txt").read_text()})
    assert (figures["MOTA"], figures["IDF1"], figures["switches"]) == (52.65, 55.77, 7)


def score_mot17(
    data: Path,
    python: Path,
    least: float = 0.1,
    factor: float = 1,
    rate: int | None = None,
    clips: bool = False,
) -> dict[str, float]:
    """From the detections of `least` and above, with their scores multiplied by `factor`."""
    tracks = {}
    for name, (width, height, fps) in MOT17.items():
        rows = np.loadtxt(data / "mot/MOT17" / name / "det.txt", delimiter=",")
        rows = rows[rows[:, 6] >= least]
        rows[:, 6] *= factor
        if clips:
            ends = np.minimum(rows[:, 2:4] + rows[:, 4:6], (width, height))
            rows[:, 2:4] = np.maximum(rows[:, 2:4], 0)
            rows[:, 4:6] = ends - rows[:, 2:4]
        with tempfile.NamedTemporaryFile() as file:
            np.savetxt(file.name, rows, fmt="%g", delimiter=",")
            interval = round(fps / (rate or fps))
            tracks[data / "mot/MOT17" / name / "gt.txt"] = output_of(
                BUILD / "tests/rigs/track-detections", file.name, width, height, fps, interval
            )
    figures = score(python, tracks)
    print(f"\n{least=} {factor=} {rate=} {clips=}: {figures}")
    return figures


def test_follows_people_in_mot17_as_well_as_bot_sort(data: Path, python: Path) -> None:
    hota = score_mot17(data, python)["HOTA"]
    assert hota >= HOTA_OF_BOT_SORT
    assert score_mot17(data, python, least=0.25)["HOTA"] > hota - 1
    assert score_mot17(data, python, clips=True)["HOTA"] >= HOTA_OF_BOT_SORT


def test_follows_people_in_mot17_from_low_scores_or_few_results(data: Path, python: Path) -> None:
    assert score_mot17(data, python, least=0.5, factor=0.5)["HOTA"] >= HOTA_OF_BOT_SORT
    assert score_mot17(data, python, least=0.25, rate=5)["HOTA"] >= 53


@pytest.mark.parametrize("tracker", REFERENCES)
def test_no_reference_follows_people_in_mot17_better(
    data: Path, python: Path, tracker: str
) -> None:
    folder = data / "mot/MOT17"
    tracks = {
        folder / name / "gt.txt": output_of(
            python, HERE / "mot_reference.py", tracker, folder / name / "det.txt", fps
        )
        for name, (_, _, fps) in MOT17.items()
    }
    figures = score(python, tracks)
    print(f"\n{tracker}: {figures}")
    assert 45 < figures["HOTA"] < HOTA_OF_BOT_SORT + 0.1


def watch_campus(
    data: Path, python: Path, vtest: Path, interval: int, second_stage: str = ""
) -> tuple[float, int, int, list[dict]]:
    """IDF1, the true and the false crossings that were counted, and the published frames."""
    line = (
        f"filesrc location={vtest} ! decodebin ! npudetect interval={interval} classes=0 "
        f"model={quoted(data / 'cpu/yolox_nano.onnx')} labels={quoted(data / 'labels/coco80.txt')} "
        f"{second_stage} ! nputrack ! npuzones location={quoted(CAMPUS)} "
        "! npupublish location=- ! fakesink"
    )
    lines = output_of("gst-launch-1.0", "-q", *words_of(line)).splitlines()
    frames = [json.loads(text) for text in lines]
    tracks = "".join(
        f"{frame['frame'] + 1},{found['track_id']},{x1},{y1},{x2 - x1},{y2 - y1},1,-1,-1,-1\n"
        for frame in frames
        for found in frame["objects"]
        if "track_id" in found
        for x1, y1, x2, y2 in [found["box"]]
    )
    figures = score(python, {data / "mot/PETS09-S2L1/gt.txt": tracks})
    total, counted, false = judge_crossings(data, frames)
    print(f"\n{interval=} appearance={bool(second_stage)}: {figures}")
    print(f"{counted} of {total} crossings, and {false} false")
    return figures["IDF1"], counted, false, frames


def share_inferred_again(frames: list[dict]) -> float:
    """Of the objects that the detector saw, those whose embedding is a new one."""
    seen = [
        tuple(found["embeddings"][0]["values"][:32])
        for frame in frames
        for found in frame["objects"]
        if "embeddings" in found and not found.get("predicted")
    ]
    return len(set(seen)) / len(seen)


@pytest.mark.parametrize(("interval", "least_crossings", "least_gain"), [(1, 25, 10), (3, 23, 0)])
def test_follows_people_on_a_campus(
    data: Path, python: Path, vtest: Path, interval: int, least_crossings: int, least_gain: int
) -> None:
    need_backend("onnxruntime")
    by_boxes, counted, false, _ = watch_campus(data, python, vtest, interval)
    assert counted >= least_crossings and false <= 1

    osnet = (
        "! npupreprocess region-classes=person resize=stretch mean=123.675,116.28,103.53 "
        "scale=1/58.395,1/57.12,1/57.375 "
        f"! npuinfer model={quoted(data / 'cpu/osnet_x0_25_msmt17.onnx')} ! npuembeddecode"
    )
    by_looks, counted, false, frames = watch_campus(data, python, vtest, interval, osnet)
    share = share_inferred_again(frames)
    print(f"OSNet saw {share:.0%} of the objects")
    assert counted >= least_crossings and false <= 1
    assert by_looks >= by_boxes + least_gain
    assert share < 0.6
