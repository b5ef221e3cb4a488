"""Reads and writes a .modelinfo, which is a GLib key file."""

import re
from collections.abc import Iterable
from pathlib import Path

from errors import ConversionError

# Values keep their escapes, so that keys which the converter does not know pass through.
Sections = dict[str, dict[str, str]]

_CHOICES = ("family", "scores", "task", "dir", "role", "color-order", "resize")
_KEYS = (*_CHOICES, "group-id", "pad-value")
_SPACES = " \t\f\v\u00a0\u200b\ufeff"
_QUOTATION_MARKS = ('""', "''", "\u201c\u201d", "\u2018\u2019", "\u201e\u201c")
_ESCAPES = {"\\": "\\\\", ";": "\\;", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_UNESCAPES = {"s": " ", "n": "\n", "r": "\r", "t": "\t"}


def path_for(model: Path) -> Path:
    return model.with_name(model.name + ".modelinfo")


def find(model: Path) -> Path | None:
    return next(filter(Path.exists, [path_for(model), model.with_suffix(".modelinfo")]), None)


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ConversionError(f"{path} is not UTF-8 text") from None


def read(path: Path) -> Sections:
    sections: Sections = {}
    section = None
    for number, line in enumerate(read_text(path).split("\n"), 1):
        bare = line.strip(_SPACES)
        if not bare or bare.startswith(("#", ";")):
            continue
        if bare.startswith("[") and bare.endswith("]"):
            name = bare[1:-1]
            section = sections.setdefault("modelinfo" if same_name(name, "modelinfo") else name, {})
        elif section is not None and "=" in line:
            key, _, value = line.partition("=")
            key = _plain(key)
            key = next((known for known in _KEYS if same_name(key, known)), key)
            section[key] = _value_of(key, value, path.parent)
        else:
            raise ConversionError(f"{path}, line {number}: expected [section] or key=value")
    return sections


def read_labels(path: Path) -> list[str]:
    """Refuses the forms that the elements would read otherwise than these lines under `names`."""
    text = read_text(path)
    lines = [line.strip(" \t\f") for line in text.split("\n")]
    lines = [line.strip(_SPACES) or line for line in lines if line]
    names = [line for line in lines if not line.startswith("# ")]
    key = r"^names *:" if path.suffix.lower() in (".yaml", ".yml") else r"^names *: \["
    is_yaml = re.search(key, text, re.IGNORECASE | re.MULTILINE)
    is_list = re.fullmatch(r"[\[{][^]}\n]*\n(?=.*[,'\"]).*[]}]", "\n".join(names), re.DOTALL)
    has_separators = len(names) > 1 and all(name[-1] in ",;" for name in names[:-1])
    if is_yaml or is_list or (has_separators and len(names[0]) > 1):
        raise ConversionError(f"{path} must have one name a line, and nothing else")
    return lines


def same_name(a: str, b: str) -> bool:
    return _plain(a).replace("-", "") == _plain(b).replace("-", "")


def _value_of(key: str, text: str, folder: Path) -> str:
    if key == "names":
        return text.strip(" \t")
    text = text.strip(_SPACES)
    # What looks like a comment may be part of a file's name.
    if _unquote(text) == text and not (key == "labels" and (folder / text).is_file()):
        found = re.match(r"""((?:".*?"|'.*?')?.*?)[ \t]#(?![0-9])""", text)
        text = found[1].strip(_SPACES) if found else text
    return _plain(_unquote(text)) if key in _CHOICES else _unquote(text)


def _unquote(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] + text[-1] in _QUOTATION_MARKS else text


def _plain(name: str) -> str:
    return re.sub(r"[_ \u00a0]", "-", name.strip(_SPACES).lower())


def render(sections: Sections) -> str:
    return "\n".join(
        f"[{name}]\n" + "".join(f"{key}={value}\n" for key, value in keys.items())
        for name, keys in sections.items()
    )


def split_list(value: str) -> list[str]:
    items = re.findall(r"((?:\\.|[^;\\])*);", value + ";")
    if not items[-1]:
        items.pop()
    return [re.sub(r"\\(.)", lambda m: _UNESCAPES.get(m[1], m[1]), item) for item in items]


def join_list(items: Iterable[str]) -> str:
    escaped = ("".join(_ESCAPES.get(c, c) for c in item) for item in items)
    value = ";".join(re.sub(r"^ | $", r"\\s", item) for item in escaped)
    # A key file drops one trailing separator, which would lose an empty last item.
    return value + ";" if value.endswith(";") else value
