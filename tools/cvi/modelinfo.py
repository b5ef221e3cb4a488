"""Reads and writes a .modelinfo, which is a GLib key file."""

import re
from collections.abc import Iterable
from pathlib import Path

from errors import ConversionError

# Values keep their escapes, so that keys which the converter does not know pass through.
Sections = dict[str, dict[str, str]]

_CHOICES = ("family", "scores", "task", "dir", "role", "color-order", "resize")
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
        line = line.strip()
        if not line or line.startswith("#"):
            continue
        if line.startswith("[") and line.endswith("]"):
            name = line[1:-1]
            section = sections.setdefault("modelinfo" if name.lower() == "modelinfo" else name, {})
        elif section is not None and "=" in line:
            key, _, value = line.partition("=")
            key = _plain(key)
            value = value.strip() if key == "names" else _bare(value.strip())
            section[key] = _plain(value) if key in _CHOICES else value
        else:
            raise ConversionError(f"{path}, line {number}: expected [section] or key=value")
    return sections


def _bare(value: str) -> str:
    """Without a comment or quotation marks."""
    found = re.fullmatch(r'(?:"(.*)"|(.*?))(?:\s+#(?!\d).*)?', value)
    return (found[1] or found[2] or "") if found else value


def _plain(name: str) -> str:
    return re.sub(r"[_ ]", "-", name.strip().lower())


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
