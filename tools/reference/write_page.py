#!/usr/bin/env python3
"""Writes docs/reference.md from the dumps in tests/elements/interface and `gst-npu settings`.

Usage: write_page.py GST-NPU PAGE
"""

import json
import re
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

DUMPS = Path(__file__).resolve().parents[2] / "tests/elements/interface"
LARGEST_INT = "2147483647"
BIN = "npudetect"
BIN_PARTS = ("npupreprocess", "npuinfer", "npudecode")

# The elements in the page's order, each with the page that explains it.
GROUPS = {
    "Running a model": {
        "npudetect": "elements.md",
        "npupreprocess": "elements.md#npupreprocess",
        "npuinfer": "elements.md#npuinfer",
        "npudecode": "elements.md#decoders",
        "npuyolodecode": "detectors.md",
        "npuclassdecode": "elements.md#decoders",
        "npuembeddecode": "elements.md#decoders",
        "npusegdecode": "segmentation.md",
        "npumotion": "live.md#resting-while-nothing-moves",
    },
    "Adding to the results": {
        "nputrack": "tracking.md#nputrack",
        "npuzones": "tracking.md#npuzones",
        "npumatch": "matching.md",
        "npucolordetect": "classic-vision.md#colour-blobs",
        "npuhistogram": "classic-vision.md#histograms",
        "npuimport": "interop.md#importing",
    },
    "Using the results": {
        "npuoverlay": "overlay.md",
        "npupublish": "publishing.md",
        "npuclips": "recording.md#clips-of-events",
        "npuexport": "interop.md",
    },
    "Board hardware": {
        "npuvpsssrc": "board-hardware.md#the-camera",
        "npuh264enc": "board-hardware.md#the-encoders",
        "npuh265enc": "board-hardware.md#the-encoders",
        "npujpegenc": "board-hardware.md#the-encoders",
        "npuvosink": "board-hardware.md#the-display",
    },
}

# What a dump does not record.
NOTES = {
    BIN: "It is a bin of [`npupreprocess`](#npupreprocess), [`npuinfer`](#npuinfer) and "
    "[`npudecode`](#npudecode), and has all their properties.",
    "npuinfer": "Setting `model` while playing [loads another model](live.md#changing-the-model), "
    "with the present values of `labels`, `family` and the model's other "
    "[settings](settings.md). When it has taken over, the element posts the bus message "
    "`npu-model`, with the path in the string field `model`.",
    "npudecode": "The defaults are those for YOLO. Until you set a threshold, each model or "
    "[decoder](settings.md) uses its own.",
    "npupublish": "With no `location` and no `broker`, or with `post-messages`, it posts the bus "
    "message `npu-results` for each frame, with the JSON in the string field `json`.",
    "npuimport": "`meta=analytics` needs a build against gst-plugins-bad 1.24 or later.",
    "npuexport": "`meta=analytics` needs a build against gst-plugins-bad 1.24 or later.",
}

OPENING = """# Element reference

This page lists every element with its pads and properties. [How a pipeline works](elements.md)
explains how they fit together. Set a property after the element's name, or ask GStreamer for the
same list:

    ... ! npudetect model=yolox_nano.onnx score-threshold=0.4 ! nputrack max-age=5000 ! ...
    gst-inspect-1.0 nputrack

A property marked *yes* under "While playing" takes effect at once. The others are read when the
pipeline starts. Properties that an element inherits from GStreamer, such as `name` or a sink's
`sync`, are left out. No element has signals of its own; `npuinfer` and `npupublish` post messages
on the bus.

`tools/reference/write_page.py` generates this page, so do not edit it.
"""


@dataclass
class Property:
    name: str
    kind: str
    default: str
    is_live: bool
    help: str


@dataclass
class Element:
    name: str
    summary: str
    pads: dict[str, str]
    properties: list[Property]


def read_element(dump: Path) -> Element:
    text = dump.read_text()
    rows = re.findall(r"^  (\S+): (.*), default (.*), applies (.*)\n +(.*)$", text, re.MULTILINE)
    if len(rows) != text.count(", applies "):
        sys.exit(f"{dump} has a property in an unknown form.")
    return Element(
        name=dump.stem,
        summary=text.splitlines()[0].split("): ", 1)[1],
        pads=dict(re.findall(r"^  (\w+) pad: (.*)$", text, re.MULTILINE)),
        properties=[
            Property(name, kind, default, applies == "at once", help)
            for name, kind, default, applies, help in rows
        ],
    )


def values_of_settings(command: str) -> dict[str, str]:
    """A model's settings are string properties, whose choices only the command lists."""
    listed = subprocess.run([command, "settings", "--json"], capture_output=True, check=True)
    groups = json.loads(listed.stdout)["groups"]
    return {key["name"]: key["values"] for group in groups for key in group["settings"]}


def code_list(words: list[str]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def type_cell(kind: str, setting_values: str) -> str:
    if bounds := re.fullmatch(r"(float )?(\S+)\.\.(\S+)", kind):
        span = f"{bounds[2]} or more" if bounds[3] == LARGEST_INT else f"{bounds[2]} to {bounds[3]}"
        return f"{'float' if bounds[1] else 'integer'}, {span}"
    if "|" in kind:
        return f"enum: {code_list(kind.split('|'))}"
    if kind == "string" and ", " in setting_values:
        return f"string: {code_list(setting_values.split(', '))}"
    if kind == "string" and setting_values == "numbers":
        return "string of numbers"
    return "boolean" if kind == "gboolean" else kind


def default_cell(default: str) -> str:
    return "" if default == "unset" else code_list([default.strip('"').replace("\\", "")])


def caps_text(caps: str, usual_caps: str) -> str:
    if caps == usual_caps:
        return "[raw video in the usual formats](#the-usual-formats)"
    if caps == "video/x-raw(ANY)":
        return "any raw video, in any kind of memory"
    unbounded = rf", \w+=\(\w+\)\[ [\d/]+, {LARGEST_INT}(/1)? \]"
    caps = re.sub(r"=\(\w+\)", "=", re.sub(unbounded, "", caps))
    return code_list([re.sub(r"\[.*?\]", lambda span: span[0].replace(" ", ""), caps)])


def paragraph(text: str) -> list[str]:
    return [textwrap.fill(text, 108, break_long_words=False, break_on_hyphens=False), ""]


def section(element: Element, guide: str, usual_caps: str, settings: dict[str, str]) -> list[str]:
    lines = [f"### {element.name}", ""]
    lines += paragraph(f"{element.summary} ([guide]({guide})). {NOTES.get(element.name, '')}")
    pads = {name: caps_text(caps, usual_caps) for name, caps in element.pads.items()}
    if pads.get("sink") == pads.get("src"):
        lines += [f"- Pads `sink` and `src`: {pads['sink']}", ""]
    else:
        lines += [*(f"- Pad `{name}`: {caps}" for name, caps in pads.items()), ""]
    if not element.properties:
        return lines
    lines += ["| Property | Type | Default | While playing | Meaning |", "|---|---|---|---|---|"]
    for each in element.properties:
        cells = (
            f"`{each.name}`",
            type_cell(each.kind, settings.get(each.name, "")),
            default_cell(each.default),
            "yes" if each.is_live else "no",
            each.help.replace("*", r"\*"),
        )
        lines.append(f"| {' | '.join(cells)} |")
    return [*lines, ""]


def page(command: str) -> str:
    elements = {dump.stem: read_element(dump) for dump in DUMPS.glob("*.txt")}
    if odd := set(elements) ^ {name for group in GROUPS.values() for name in group}:
        sys.exit(f"GROUPS in {__file__} and the dumps differ in {', '.join(sorted(odd))}.")
    of_parts = [each for part in BIN_PARTS for each in elements[part].properties]
    elements[BIN].properties = [each for each in elements[BIN].properties if each not in of_parts]
    usual_caps = elements["npupreprocess"].pads["sink"]
    settings = values_of_settings(command)

    lines = [OPENING, "| Element | What it does |", "|---|---|"]
    for group in GROUPS.values():
        lines += [f"| [`{name}`](#{name}) | {elements[name].summary} |" for name in group]
    lines.append("")
    for title, group in GROUPS.items():
        lines += [f"## {title}", ""]
        for name, guide in group.items():
            lines += section(elements[name], guide, usual_caps, settings)
    lines += ["## The usual formats", ""]
    lines += paragraph(
        f"Elements that read or draw pixels take {caps_text(usual_caps, '')}. "
        "For any other format, put `videoconvert` first."
    )
    return "\n".join(lines)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    Path(sys.argv[2]).write_text(page(sys.argv[1]))
