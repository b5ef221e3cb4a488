"""What is known about an ONNX model: from flags, its .modelinfo and its metadata."""

import ast
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import modelinfo
from errors import ConversionError, say
from preprocessing import RESIZE_RULES, Preprocessing

DETECTORS = ("yolov8", "yolov6", "yolov10", "yolo26", "yolov5", "yolov7", "yolox")
FAMILIES = (*DETECTORS, "classifier", "embedding", "segmentation")
MODEL_KEYS = ("family", "labels", "scores")
INPUT_KEYS = ("color-order", "ranges", "mean", "scale", "resize", "pad-value")

# These have the heads of another.
_ALIASES = {"yolov9": "yolov8", "yolo11": "yolov8", "yolo12": "yolov8"}

# Upstream's ids that name a family.
_GROUP_FAMILIES = {
    "yolo-v8-out": "yolov8",
    "yolo-v8-segmentation-out": "yolov8",
    "yolo-26-end2end-out": "yolo26",
    "yolox-out": "yolox",
    "classification-generic-out": "classifier",
    "classification-generic-softmaxed-out": "classifier",
}


@dataclass
class Description:
    """The keys of a .modelinfo, as text."""

    model: dict[str, str] = field(default_factory=dict)
    input: dict[str, str] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)

    @property
    def family(self) -> str | None:
        return self.model.get("family")

    @property
    def class_count(self) -> int:
        return len(modelinfo.split_list(self.model.get("names", "")))

    def overlay(self, stronger: "Description") -> None:
        # ranges and mean/scale are two spellings of one setting.
        if "ranges" in stronger.input:
            self.input.pop("mean", None)
            self.input.pop("scale", None)
        elif stronger.input.keys() & {"mean", "scale"}:
            self.input.pop("ranges", None)
        self.model |= stronger.model
        self.input |= stronger.input
        self.roles |= stronger.roles


def family_called(text: str) -> str:
    """Takes the names as the elements do: "v8" and "YOLOv11" are both yolov8."""

    def version(name: str) -> str:
        return re.sub(r"^(yolo)?[-_ ]?v?", "", name.strip().lower())

    known = next((name for name in (*FAMILIES, *_ALIASES) if version(name) == version(text)), text)
    return _ALIASES.get(known, known)


def describe(
    onnx: Path, input_name: str, metadata: Mapping[str, str], flags: Mapping[str, str]
) -> Description:
    description = _from_ultralytics(metadata)
    if path := modelinfo.find(onnx):
        description.overlay(_from_file(path, input_name))
    model = {key: flags[key] for key in MODEL_KEYS if key in flags}
    keys = {key: flags[key] for key in INPUT_KEYS if key in flags}
    description.overlay(Description(_with_names(model, Path()), keys))
    if description.family:
        description.model["family"] = family_called(description.family)
    _check_choice(description.model, "family", FAMILIES)
    _check_choice(description.model, "scores", ("logits", "probabilities"))
    return description


def assume_defaults(description: Description, channels: int) -> dict[str, str]:
    """Fills in the input keys that the family settles, and returns them."""
    defaults = {"resize": "stretch"}
    if description.family == "yolox":
        defaults = {"resize": "top-left", "color-order": "bgr", "ranges": "0,255"}
    elif description.family in DETECTORS:
        defaults = {"resize": "letterbox", "color-order": "rgb", "ranges": "0,1"}
    if description.input.keys() & {"mean", "scale"}:
        defaults.pop("ranges", None)
    if channels == 1:
        defaults.pop("color-order", None)
    assumed = {key: value for key, value in defaults.items() if key not in description.input}
    description.input |= assumed
    return assumed


def preprocessing_of(description: Description, channels: int) -> Preprocessing:
    keys = description.input
    _check_choice(keys, "resize", RESIZE_RULES)
    if channels == 3:
        _check_choice(keys, "color-order", ("rgb", "bgr"))
        if "color-order" not in keys:
            raise ConversionError("the model's colour order is unknown; give --color-order")
    pad = keys.get("pad-value", "114")
    if not pad.isdecimal() or int(pad) > 255:
        raise ConversionError(f"pad-value is '{pad}', not a whole number from 0 to 255")
    mean, scale = _normalisation(keys, channels)
    order = keys["color-order"] if channels == 3 else "gray"
    return Preprocessing(order, mean, scale, keys["resize"], int(pad))


def _normalisation(
    keys: Mapping[str, str], channels: int
) -> tuple[tuple[float, ...], tuple[float, ...]]:
    has_mean_or_scale = bool(keys.keys() & {"mean", "scale"})
    if "ranges" in keys:
        if has_mean_or_scale:
            raise ConversionError("give either ranges or mean and scale, not both")
        pairs = [_numbers("ranges", pair) for pair in modelinfo.split_list(keys["ranges"])]
        if len(pairs) not in (1, channels) or any(len(p) != 2 or p[0] >= p[1] for p in pairs):
            raise ConversionError(f"ranges is '{keys['ranges']}', not min,max once or per channel")
        pairs *= channels // len(pairs)
        return (
            tuple(255 * (0 - low) / (high - low) for low, high in pairs),
            tuple((high - low) / 255 for low, high in pairs),
        )
    if not keys.keys() >= {"mean", "scale"}:
        raise ConversionError(
            "the model's normalisation is unknown; give --ranges, or both --mean and --scale"
        )
    mean, scale = _numbers("mean", keys["mean"]), _numbers("scale", keys["scale"])
    if not {len(mean), len(scale)} <= {1, channels} or 0 in scale:
        raise ConversionError("mean and scale need one value, or one per channel, and no scale 0")
    return mean * (channels // len(mean)), scale * (channels // len(scale))


def _numbers(key: str, text: str) -> tuple[float, ...]:
    try:
        items = [item.partition("/") for item in re.findall(r"[^][,;\s]+", text)]
        numbers = tuple(float(top) / float(bottom if bar else 1) for top, bar, bottom in items)
        if all(map(math.isfinite, numbers)):
            return numbers
    except (ValueError, ZeroDivisionError):
        pass
    raise ConversionError(f"{key} is '{text}', not numbers separated by commas")


def _check_choice(keys: Mapping[str, str], key: str, choices: tuple[str, ...]) -> None:
    if key in keys and keys[key] not in choices:
        raise ConversionError(f"{key} is '{keys[key]}', not one of {', '.join(choices)}")


def _with_names(model: dict[str, str], folder: Path) -> dict[str, str]:
    """Inlines a labels file, so that the result needs no third file."""
    if "labels" in model:
        model["names"] = modelinfo.join_list(modelinfo.read_labels(folder / model.pop("labels")))
    return model


def _from_file(path: Path, input_name: str) -> Description:
    sections = modelinfo.read(path)
    model = sections.pop("modelinfo", {})
    if model.keys() >= {"names", "labels"}:
        raise ConversionError(f"{path} has both names and labels; keep one")
    for group, family in _GROUP_FAMILIES.items():
        if modelinfo.same_name(model.get("group-id", ""), group):
            model.setdefault("family", family)
    inputs = [
        keys
        for name, keys in sections.items()
        if keys.get("dir", "input" if modelinfo.same_name(name, input_name) else "") == "input"
    ]
    if len(inputs) > 1:
        raise ConversionError(f"{path} describes the input in several sections; keep one")
    for name, keys in sections.items():
        if keys not in inputs and "dir" not in keys and keys.keys() & INPUT_KEYS:
            say(f"[{name}] of {path} is not named after the input, so its preprocessing is ignored")
    return Description(
        _with_names(model, path.parent),
        {key: value for keys in inputs for key, value in keys.items() if key in INPUT_KEYS},
        {name: keys["role"] for name, keys in sections.items() if "role" in keys},
    )


def _from_ultralytics(metadata: Mapping[str, str]) -> Description:
    description = Description()
    if "names" in metadata:
        try:
            names = ast.literal_eval(metadata["names"])
            labels = [str(names[index]) for index in range(len(names))]
            description.model["names"] = modelinfo.join_list(labels)
        except (ValueError, SyntaxError, LookupError, TypeError):
            return description  # Another exporter's key of the same name.
        description.input = {"color-order": "rgb", "ranges": "0,1", "resize": "letterbox"}
    if metadata.get("task") == "obb":
        description.model["task"] = "obb"
    if "kpt_shape" in metadata:
        description.model["keypoints"] = "x".join(re.findall(r"\d+", metadata["kpt_shape"]))
    if metadata.get("task") == "classify":
        description.model |= {"family": "classifier", "scores": "probabilities"}
        description.input["resize"] = "crop"
    return description
